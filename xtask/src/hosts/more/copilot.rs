//! Copilot CLI.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::{ALWAYS_ON, Call, Driver, Home, INVOICES, Trial};

pub(super) struct Copilot;

impl Driver for Copilot {
    fn id(&self) -> &'static str {
        "copilot"
    }

    fn name(&self) -> &'static str {
        "Copilot CLI"
    }

    fn configure(&self, home: &mut Home) -> Result<()> {
        home.set("COPILOT_OFFLINE", "true");
        home.set("COPILOT_AUTO_UPDATE", "false");
        home.set("COPILOT_PROVIDER_BASE_URL", home.api.url());
        home.set("COPILOT_MODEL", "mock");
        // This also trusts the project's hooks and servers.
        home.set("COPILOT_ALLOW_ALL", "true");
        Ok(())
    }

    fn arguments<'a>(&self, message: &'a str) -> Vec<&'a str> {
        vec!["--prompt", message]
    }

    fn resume(&self) -> &'static [&'static str] {
        &["--continue"]
    }

    fn pointer(&self, name: &str, _: &Path) -> (String, Call) {
        ("Load it with the skill tool.".to_owned(), ("skill".to_owned(), json!({"skill": name})))
    }

    fn tool_prefix(&self) -> &'static str {
        "skillbook-"
    }

    fn switch_off(&self, name: &str) -> (&'static str, Value) {
        ("home/.copilot/settings.json", json!({"disabledSkills": [name]}))
    }

    fn finish_lean(&self, home: &mut Home) -> bool {
        home.set("SKILL_CHAR_BUDGET", "1");
        true
    }

    /// It runs a repository's hooks for Claude Code too, which must add nothing.
    fn check_more(&self, trial: &Trial) -> Result<()> {
        let line = format!("'{}' hook --host claude", trial.home.skillbook.display());
        let groups = json!([{"hooks": [{"type": "command", "command": line}]}]);
        let hooks =
            json!({"SessionStart": groups, "UserPromptSubmit": groups, "PostToolUse": groups});
        trial.home.write("project/.claude/settings.json", &json!({"hooks": hooks}).to_string())?;

        let pointer = trial.follow_pointer(&INVOICES)?;
        trial.say(INVOICES.message)?;
        trial.expect_times(&pointer, 1)?;
        trial.expect_times(ALWAYS_ON, 1)?;
        trial.expect_uses(&INVOICES, 2)?;
        Ok(std::fs::remove_dir_all(trial.home.path("project/.claude"))?)
    }
}
