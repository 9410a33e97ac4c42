//! Runs `skillbook chat` against a real model. It proves the wiring, and only reports on quality.

use std::env::consts::EXE_SUFFIX;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use xshell::{Shell, cmd};

use crate::workspace;

const SKILL: &str = "rollback-release";
const MESSAGES: [&str; 3] = [
    "The deploy broke production and I must roll it back. What is the first step? One sentence.",
    "/down Say it in fewer words.",
    "Call the tool skill_list, and tell me in one sentence how many skills there are.",
];

#[derive(Debug, clap::Args)]
pub(crate) struct Smoke {
    /// An OpenAI-compatible endpoint, such as `http://127.0.0.1:8080/v1`
    #[arg(long)]
    url: String,
    /// The model's name, for a server that has several
    #[arg(long, value_name = "NAME", default_value = "default")]
    model: String,
    /// The variable that holds the key, for a server that needs one
    #[arg(long, value_name = "VARIABLE")]
    api_key_env: Option<String>,
    /// How many seconds one answer may take
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    timeout: u64,
}

impl Smoke {
    pub(crate) fn run(self, shell: &Shell) -> Result<()> {
        let chat = self.chat(shell)?;
        let turns = chat["turns"].as_array().with_context(|| format!("no chat began: {chat}"))?;
        for turn in turns {
            let outcome = turn.get("error").unwrap_or(&turn["answer"]);
            println!("> {}\n{outcome}\n", turn["message"]);
        }

        let [first, second, third] = [0, 1, 2].map(|turn| &chat["turns"][turn]);
        let says = |turn: &Value| turn["answer"].as_str().is_some_and(|it| !it.trim().is_empty());
        let wiring = [
            ("recall gave the model the skill", first["skills"][0] == SKILL),
            ("the model answered", says(first)),
            ("it answered again after a thumbs down", says(second)),
            ("every request succeeded", chat["ok"] == true),
        ];
        let knows_step = |answer: &str| answer.to_lowercase().contains("last good");
        let quality = [
            (
                "its answer has the skill's first step",
                first["answer"].as_str().is_some_and(knows_step),
            ),
            ("it called the tool that it was asked to", third["calls"][0]["tool"] == "skill_list"),
        ];
        for (kind, checks) in [("wiring", &wiring[..]), ("quality", &quality[..])] {
            for (check, holds) in checks {
                println!("{kind:<8}{:<4}{check}", if *holds { "yes" } else { "no" });
            }
        }
        ensure!(wiring.iter().all(|(_, holds)| *holds), "the wiring failed");
        Ok(())
    }

    /// The JSON of one chat over the example skills, in an empty home folder.
    fn chat(&self, shell: &Shell) -> Result<Value> {
        cmd!(shell, "cargo build --package skillbook-cli").run()?;
        let metadata = workspace::metadata(shell)?;
        let program =
            metadata.target_directory.join("debug").join(format!("skillbook{EXE_SUFFIX}"));
        let examples = metadata.workspace_root.join("examples").join("skills");

        let home = shell.create_temp_dir()?;
        let _inside = shell.push_dir(home.path());
        // A JSON string is a TOML string too.
        let name = json!(self.model);
        let url = json!(self.url);
        let timeout = self.timeout;
        let key = self.api_key_env.as_ref().map(|name| format!("api_key_env = {}", json!(name)));
        let model = format!("name = {name}\nbase_url = {url}\ntimeout_seconds = {timeout}");
        let config = format!("[model]\n{model}\n{}\n", key.unwrap_or_default());
        shell.write_file("smoke.toml", config)?;

        // The last folder is the one that a model could write to.
        let folders = ["--skills", examples.as_str(), "--skills", "."];
        let chat =
            cmd!(shell, "{program} chat --json --config smoke.toml --state .state {folders...}")
                .envs(
                    ["HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME"]
                        .map(|it| (it, home.path())),
                )
                .stdin(MESSAGES.join("\n"));
        serde_json::from_str(&chat.ignore_status().read()?).context("`chat` printed no JSON")
    }
}
