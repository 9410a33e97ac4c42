//! An empty home folder and a project, from which nothing but a mock model API can be reached.

use std::{
    ffi::OsString,
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use scripted_model::Server;
use serde_json::Value;
use tempfile::TempDir;

const TIMEOUT: Duration = Duration::from_secs(90);

pub(super) struct Skill {
    pub(super) name: &'static str,
    pub(super) description: &'static str,
    pub(super) body: &'static str,
    /// A message that recalls it.
    pub(super) message: &'static str,
}

pub(super) const ROLLBACK: Skill = Skill {
    name: "rollback",
    description: "Use when a failed production deploy must be rolled back",
    body: "Promote the last good tag.",
    message: "roll back the failed production deploy",
};

pub(super) const INVOICES: Skill = Skill {
    name: "invoices",
    description: "Use when reconciling supplier invoices against the ledger",
    body: "Match by order number first.",
    message: "reconcile the supplier invoices against the ledger",
};

pub(super) const DEBUGGING: Skill = Skill {
    name: "systematic-debugging",
    description: "Use for any bug or unexpected behaviour, to find its root cause",
    body: "Reproduce it before you change anything.",
    message: "I click save and nothing happens, still getting a 500",
};

pub(super) const ALWAYS_ON: &str = "Keep every answer short.";

pub(super) struct Home {
    root: TempDir,
    hosts: PathBuf,
    /// What one host needs, besides the variables that all get.
    variables: Vec<(String, OsString)>,
    pub(super) skillbook: PathBuf,
    pub(super) api: Server,
}

impl Home {
    pub(super) fn new(target: &Path, api: Server) -> Result<Self> {
        let home = Self {
            root: tempfile::tempdir()?,
            hosts: target.join("hosts").join("node_modules").join(".bin"),
            skillbook: target.join("debug").join("skillbook"),
            variables: Vec::new(),
            api,
        };
        for folder in ["home", "tmp", "project"] {
            fs::create_dir(home.path(folder))?;
        }
        home.run(Path::new("git"), &["init", "--quiet"])?;
        let style = format!("---\ndescription: House style\nalways: true\n---\n{ALWAYS_ON}\n");
        home.write("project/skills/style/SKILL.md", &style)?;
        Ok(home)
    }

    pub(super) fn path(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    pub(super) fn host(&self, name: &str) -> PathBuf {
        self.hosts.join(name)
    }

    /// Sets a variable for every program that is run from now on.
    pub(super) fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.variables.push((name.to_owned(), value.into()));
    }

    pub(super) fn write(&self, path: &str, text: &str) -> Result<()> {
        let path = self.path(path);
        path.parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::write(path, text)?)
    }

    pub(super) fn skill(&self, folder: &str, skill: &Skill) -> Result<()> {
        let Skill { name, description, body, .. } = skill;
        let text = format!("---\nname: {name}\ndescription: {description}\n---\n{body}\n");
        self.write(&format!("{folder}/{name}/SKILL.md"), &text)
    }

    /// Runs Skillbook, and reads its JSON.
    pub(super) fn ask(&self, arguments: &[&str]) -> Result<Value> {
        Ok(serde_json::from_str(&self.run(&self.skillbook, &[arguments, &["--json"]].concat())?)?)
    }

    pub(super) fn command(&self, program: &Path) -> Command {
        let url = self.api.url();
        let origin = url.trim_end_matches("/v1");
        let mut command = Command::new(program);
        command.current_dir(self.path("project")).env_clear().env("HOME", self.path("home"));
        // A project's set-up names Skillbook without a path.
        let path = std::env::var_os("PATH").unwrap_or_default();
        let ours = self.skillbook.parent().map(Path::to_owned);
        let folders = ours.into_iter().chain(std::env::split_paths(&path));
        command.env("PATH", std::env::join_paths(folders).unwrap_or(path.clone()));
        command.envs(["TMPDIR", "CLAUDE_CODE_TMPDIR"].map(|name| (name, self.path("tmp"))));
        // Whatever a host would fetch despite its switches ends at the mock.
        command.envs(
            ["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"].map(|name| (name, origin)),
        );
        command.envs([
            ("NO_PROXY", "127.0.0.1"),
            ("ANTHROPIC_BASE_URL", origin),
            ("ANTHROPIC_API_KEY", "dummy"),
            ("MOCK_API_KEY", "dummy"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("DISABLE_AUTOUPDATER", "1"),
            ("DISABLE_TELEMETRY", "1"),
        ]);
        command.envs(self.variables.clone());
        command
    }

    /// The output of a program that must succeed, and in time.
    pub(super) fn run(&self, program: &Path, arguments: &[&str]) -> Result<String> {
        let name = format!("`{} {}`", program.display(), arguments.join(" "));
        let (stdout, stderr) = (self.path("stdout"), self.path("stderr"));
        let mut command = self.command(program);
        command.args(arguments).stdin(Stdio::null());
        command.stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let mut child = command.spawn().with_context(|| format!("cannot run {name}"))?;
        let start = Instant::now();
        while child.try_wait()?.is_none() && start.elapsed() < TIMEOUT {
            thread::sleep(Duration::from_millis(20));
        }
        child.kill()?;
        let (status, stdout) = (child.wait()?, fs::read_to_string(stdout)?);
        ensure!(status.success(), "{name}: {status}\n{stdout}{}", fs::read_to_string(stderr)?);
        Ok(stdout)
    }

    /// How often Skillbook has seen the skill used.
    pub(super) fn uses(&self, name: &str) -> Result<u64> {
        self.ask(&["show", name])?["uses"].as_u64().context("the skill has no count")
    }

    /// Checks the last request to the model for texts that it must have, and must not.
    pub(super) fn expect_sent(&self, present: &[&str], absent: &[&str]) -> Result<()> {
        let requests = self.api.requests();
        let last = requests.iter().rfind(|request| request.body["tools"].is_array());
        let sent = last.context("the model was never asked")?.body.to_string();
        let end = &sent[sent.floor_char_boundary(
            sent.find("\"tools\":").unwrap_or(sent.len()).saturating_sub(3000),
        )..];
        let end = &end[..end.floor_char_boundary(3000)];
        for text in present {
            ensure!(sent.contains(text), "the model was not sent {text:?}: …{end}");
        }
        for text in absent {
            ensure!(!sent.contains(text), "the model was sent {text:?}");
        }
        Ok(())
    }
}

/// The arguments of a `skill_change` that needs consent.
pub(super) fn new_skill() -> Value {
    serde_json::json!({
        "action": "create", "name": "release", "description": "Use when tagging", "body": "Sign it.",
    })
}
