//! Gemini CLI.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Call, Driver, Home};

const SETTINGS: &str = "home/.gemini/settings.json";

pub(super) struct Gemini;

impl Driver for Gemini {
    fn id(&self) -> &'static str {
        "gemini"
    }

    fn name(&self) -> &'static str {
        "Gemini CLI"
    }

    fn configure(&self, home: &mut Home) -> Result<()> {
        let url = home.api.url();
        home.set("GOOGLE_GEMINI_BASE_URL", url.trim_end_matches("/v1"));
        home.set("GEMINI_API_KEY", "dummy");
        home.set("GEMINI_CLI_TRUST_WORKSPACE", "true");
        // Otherwise it starts a second process, only to have a larger heap.
        home.set("GEMINI_CLI_NO_RELAUNCH", "true");
        let settings = json!({
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": false},
            "general": {"enableAutoUpdate": false},
        });
        home.write(SETTINGS, &settings.to_string())
    }

    fn arguments<'a>(&self, message: &'a str) -> Vec<&'a str> {
        vec!["--yolo", "--model", "gemini-2.5-pro", "--prompt", message]
    }

    fn resume(&self) -> &'static [&'static str] {
        &["--resume", "latest"]
    }

    fn pointer(&self, name: &str, _: &Path) -> (String, Call) {
        let call = ("activate_skill".to_owned(), json!({"name": name}));
        ("Load it with the activate_skill tool.".to_owned(), call)
    }

    fn tool_prefix(&self) -> &'static str {
        "mcp_skillbook_"
    }

    fn switch_off(&self, name: &str) -> (&'static str, Value) {
        (SETTINGS, json!({"skills": {"disabled": [name]}}))
    }

    fn finish_lean(&self, _: &mut Home) -> bool {
        false
    }
}
