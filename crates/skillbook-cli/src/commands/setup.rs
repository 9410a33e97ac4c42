//! `skillbook setup`

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;
use skillbook::{Environment, Role, State, skills_sql::Database};

use crate::{
    app::App,
    exit::{Answer, Outcome},
    host::{
        Host,
        registration::{Registration, edit_hooks, edit_server},
        settings_file::SettingsFile,
    },
    output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Setup {
    /// The agent to set up. It is given the global options that you give here
    host: Host,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take Skillbook's entries out again
    #[arg(long)]
    remove: bool,
    /// Give the agent Skillbook's memory too, beside its own
    #[arg(long, conflicts_with = "remove")]
    memory: bool,
    #[command(flatten)]
    offer: super::embed::Offer,
}

impl Setup {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let environment = Environment::current();
        if !self.remove {
            // The hook would swallow this mistake on every prompt.
            app.open().await?;
        }
        let Registration { hooks_file, server_file } = Registration::of(self.host, &environment)?;
        let (hooks, server) = (SettingsFile::open(&hooks_file)?, SettingsFile::open(&server_file)?);
        let (program, options) = (program(&environment)?, self.options(app, &environment)?);
        let line = |command: &str, options: &[String]| {
            let words = [&*program, command].into_iter().chain(options.iter().map(String::as_str));
            shlex::try_join(words)
        };
        let hook = line("hook", &options)?;
        let arguments = [&["mcp".to_owned()], &options[..]].concat();
        let adds = !self.remove;
        let edits = [
            ("hook", "hook", &hooks, edit_hooks(&hooks, self.host, adds.then_some(&hook))?),
            (
                "MCP server",
                "mcp",
                &server,
                edit_server(&server, self.host, adds.then_some((&program, &arguments)))?,
            ),
        ];

        let changed: Vec<_> = edits.iter().filter(|(.., file, text)| file.text != *text).collect();
        if !self.dry_run {
            hooks.remove_abandoned_drafts();
            server.remove_abandoned_drafts();
            // Neither file is replaced until both can be.
            let drafts = changed.iter().map(|(.., file, text)| file.draft(text));
            for draft in drafts.collect::<Result<Vec<_>, _>>()? {
                draft.keep()?;
            }
        }

        let shown: Vec<_> = options.iter().map(|option| without_password(option)).collect();
        let mut report = Vec::new();
        for (part, command, file, text) in &edits {
            let (is_changed, path) = (file.text != *text, file.path.display());
            let command = adds.then_some(line(command, &shown)?);
            if !app.json {
                output::text(&match (is_changed, self.remove, self.dry_run) {
                    (true, false, false) => format!("Registered the {part} in {path}"),
                    (true, false, true) => format!("Would register the {part} in {path}"),
                    (true, true, false) => format!("Removed the {part} from {path}"),
                    (true, true, true) => format!("Would remove the {part} from {path}"),
                    (false, false, _) => format!("The {part} is already in {path}"),
                    (false, true, _) => format!("The {part} is not in {path}"),
                })?;
                command.iter().try_for_each(|command| output::text(&format!("  {command}")))?;
            }
            report.push(json!({"part": part, "path": path.to_string(), "changed": is_changed, "command": command}));
        }
        if app.json {
            output::json(
                &json!({"host": self.host.id(), "dry_run": self.dry_run, "files": report}),
            )?;
        }
        if adds && !self.dry_run && !changed.is_empty() {
            if shown != options {
                output::warning("these files now hold the database's URL, with any password in it");
            }
            output::note(match self.host {
                Host::Claude => "Restart Claude Code to use them.",
                Host::Codex => "Restart Codex, and trust the two hooks under /hooks.",
            });
        }
        if adds {
            return self.offer.make(app, self.dry_run).await;
        }
        Ok(Answer::Yes)
    }

    /// The options of this run that the hook and the server need, wherever they are started.
    fn options(&self, app: &App, environment: &Environment) -> Result<Vec<String>> {
        let absolute = |path: &Path| text(&environment.resolve(path));
        let mut options = vec!["--host".to_owned(), self.host.id().to_owned()];
        options.extend(self.memory.then(|| "--memory".to_owned()));
        let mut add = |name: &str, value: String| options.extend([name.to_owned(), value]);
        for folder in &app.skills {
            add("--skills", absolute(folder)?);
        }
        match app.state.as_deref().map(State::at) {
            Some(State::Folder(folder)) => add("--state", absolute(&folder)?),
            Some(State::Url(url)) => add("--state", url),
            _ => {}
        }
        if let Some(file) = &app.config {
            add("--config", absolute(file)?);
        }
        let role = (app.role != Role::Owner).then(|| app.role.to_string());
        for (name, value) in
            [("--agent", &app.agent), ("--speaker", &app.speaker), ("--role", &role)]
        {
            value.iter().for_each(|value| add(name, value.clone()));
        }
        Ok(options)
    }
}

/// This program. Its place on `PATH` is often a link that outlasts an upgrade, so that is preferred.
fn program(environment: &Environment) -> Result<String> {
    let own = std::env::current_exe().and_then(dunce::canonicalize);
    let own = own.context("cannot find this program's path")?;
    let on_path = own.file_name().and_then(|name| environment.which(name.to_str()?));
    let on_path = on_path.filter(|path| dunce::canonicalize(path).is_ok_and(|path| path == own));
    text(&on_path.map_or(own, |path| environment.resolve(path)))
}

/// A path for a shell. Those of Windows take forward slashes too, which need no quoting.
fn text(path: &Path) -> Result<String> {
    let text =
        path.to_str().with_context(|| format!("the path {} is not UTF-8", path.display()))?;
    Ok(if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() })
}

fn without_password(option: &str) -> String {
    match State::at(option) {
        State::Url(url) => {
            Database::postgres(&url).map(|shown| shown.to_string()).unwrap_or_default()
        }
        _ => option.to_owned(),
    }
}
