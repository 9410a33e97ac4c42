//! OpenCode.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{ALWAYS_ON, Call, Driver, Home, INVOICES, Trial};

const CONFIG: &str = "home/.config/opencode/opencode.json";

pub(super) struct OpenCode;

impl Driver for OpenCode {
    fn id(&self) -> &'static str {
        "opencode"
    }

    fn name(&self) -> &'static str {
        "OpenCode"
    }

    fn configure(&self, home: &mut Home) -> Result<()> {
        home.run(Path::new("rg"), &["--version"]).context("its tool for skills needs ripgrep")?;
        for part in ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE"] {
            home.set(&format!("OPENCODE_DISABLE_{part}"), "true");
        }
        // It would wait to download its plugins' types into each of its folders.
        let lock = json!({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}});
        for folder in ["home/.config/opencode", "project/.opencode"] {
            fs::create_dir_all(home.path(folder).join("node_modules"))?;
            home.write(&format!("{folder}/package-lock.json"), &lock.to_string())?;
        }
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": home.api.url()},
            "models": {"mock": {}},
        });
        let config = json!({"model": "mock/mock", "provider": {"mock": provider}});
        home.write(CONFIG, &config.to_string())
    }

    fn arguments<'a>(&self, message: &'a str) -> Vec<&'a str> {
        // It puts an argument that has a space in quotes.
        ["run"].into_iter().chain(message.split(' ')).collect()
    }

    fn resume(&self) -> &'static [&'static str] {
        &["--continue"]
    }

    fn pointer(&self, name: &str, _: &Path) -> (String, Call) {
        ("Load it with the skill tool.".to_owned(), ("skill".to_owned(), json!({"name": name})))
    }

    fn tool_prefix(&self) -> &'static str {
        "skillbook_"
    }

    fn switch_off(&self, name: &str) -> (&'static str, Value) {
        (CONFIG, json!({"permission": {"skill": {name: "deny"}}}))
    }

    /// What a subagent loads is counted, and is still new to the main conversation.
    fn check_more(&self, trial: &Trial) -> Result<()> {
        let task = json!({"description": "Look", "prompt": "look", "subagent_type": "general"});
        trial.script.send(("task".to_owned(), task))?;
        let pointer = trial.follow_pointer(&INVOICES)?;
        trial.say("yes, go on")?;
        trial.expect_uses(&INVOICES, 2)?;
        trial.say_next(INVOICES.message)?;
        trial.expect_times(&pointer, 1)?;
        trial.expect_times(ALWAYS_ON, 1)
    }
}
