//! pi.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Call, Driver, Home, INVOICES, ROLLBACK, Trial};

const SETTINGS: &str = "home/.pi/agent/settings.json";

pub(super) struct Pi;

impl Driver for Pi {
    fn id(&self) -> &'static str {
        "pi"
    }

    fn name(&self) -> &'static str {
        "pi"
    }

    fn configure(&self, home: &mut Home) -> Result<()> {
        home.set("PI_OFFLINE", "1");
        home.set("PI_TELEMETRY", "0");
        let provider = json!({
            "baseUrl": home.api.url(),
            "api": "openai-completions",
            "apiKey": "dummy",
            "models": [{"id": "mock"}],
        });
        let models = json!({"providers": {"mock": provider}});
        home.write("home/.pi/agent/models.json", &models.to_string())?;
        home.write(SETTINGS, &json!({"defaultProjectTrust": "always"}).to_string())
    }

    fn arguments<'a>(&self, message: &'a str) -> Vec<&'a str> {
        vec!["--model", "mock/mock", "--print", message]
    }

    fn resume(&self) -> &'static [&'static str] {
        &["--continue"]
    }

    fn pointer(&self, _: &str, file: &Path) -> (String, Call) {
        (format!("Read it at {}", file.display()), ("read".to_owned(), json!({"path": file})))
    }

    fn tool_prefix(&self) -> &'static str {
        "mcp__skillbook__"
    }

    fn switch_off(&self, name: &str) -> (&'static str, Value) {
        ("project/.pi/settings.json", json!({"skills": [format!("!{name}")]}))
    }

    /// A skill's command counts as a use, and an untrusted project's skills are not served.
    fn check_more(&self, trial: &Trial) -> Result<()> {
        trial.say("/skill:invoices for March")?;
        trial.expect_times(INVOICES.body, 1)?;
        trial.expect_uses(&INVOICES, 2)?;
        trial.run(&[&self.arguments(ROLLBACK.message)[..], &["--no-approve"]].concat())?;
        trial.home.expect_sent(&[ROLLBACK.message], &[ROLLBACK.body])
    }
}
