//! `skillbook doctor`

use std::path::Path;

use serde::Serialize;
use skillbook::{Config, Environment, Skillbook, StrandedProject};
use skillbook_hosts::Host;
use skills_core::{Layer, Problem, Severity, text::counted};

use crate::{app::App, exit::Outcome, output};

/// How the codes start of the problems that concern the machine, and not one skill.
const OWN_CODES: [&str; 7] =
    ["hook", "program-", "semantic", "state-", "cache-", "change-", "project-moved"];

#[derive(Debug, clap::Args)]
pub(crate) struct Doctor {}

#[derive(Default, Serialize)]
struct Findings {
    version: &'static str,
    config: Vec<String>,
    state: Option<String>,
    cache: Option<String>,
    model: Option<String>,
    /// Semantic recall is switched on.
    semantic: bool,
    write_folder: Option<String>,
    skills: usize,
    proposals: usize,
    folders: Vec<FolderFinding>,
    hosts: Vec<HostFinding>,
    stranded_projects: Vec<StrandedProject>,
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct FolderFinding {
    path: String,
    source: Layer,
    exists: bool,
    skills: usize,
}

#[derive(Serialize)]
struct HostFinding {
    name: &'static str,
    /// Its program is on `PATH`, or its settings exist.
    installed: bool,
    hook: bool,
    mcp: bool,
}

impl Doctor {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let environment = Environment::current();
        let mut found = Findings { version: env!("CARGO_PKG_VERSION"), ..Findings::default() };
        match app.open().await {
            Ok(book) => found.library(&book).await,
            Err(error) => found.problems.push(match error.downcast::<Problem>() {
                Ok(problem) => problem,
                Err(error) => {
                    Problem::error("cannot-open", format!("{error:#}"), "correct the setting")
                }
            }),
        }
        for host in skillbook_hosts::ALL {
            found.host(*host, &environment);
        }
        let notes = super::hook::notes(app.state.as_deref());
        found.problems.extend(notes.and_then(|notes| notes.recent_failure()));
        if app.json {
            output::json(&found)?;
        } else {
            found.print(&environment)?;
        }
        Ok(found.problems.iter().all(|problem| problem.severity != Severity::Error).into())
    }
}

impl Findings {
    async fn library(&mut self, book: &Skillbook) {
        let shown = |path: &Path| path.display().to_string();
        self.config = book.config().files.iter().map(|file| shown(file)).collect();
        self.state = Some(book.maintenance().database().to_string());
        self.cache = book.library().cache_dir().map(shown);
        self.model.clone_from(&book.config().model.name);
        if let Some(command) = book.model_command() {
            self.model = Some(format!("the program `{}`", command.as_str()));
        }
        self.write_folder = Some(shown(book.library().write_folder()));

        let catalog = book.catalog().await;
        self.skills = catalog.entries().len();
        for (path, source) in book.library().folders() {
            let files = catalog.entries().iter().filter_map(|entry| entry.path());
            let skills = files.filter(|file| file.starts_with(path)).count();
            self.folders.push(FolderFinding {
                path: shown(path),
                source,
                exists: path.is_dir(),
                skills,
            });
        }
        self.semantic = book.embeddings().is_on();
        self.problems.extend(super::embed::obstacle(book).await);
        let checkup = book.maintenance().checkup().await;
        let is_known = |problem: &Problem| checkup.iter().any(|other| other.code == problem.code);
        for problem in catalog.problems().iter().filter(|problem| !is_known(problem)) {
            let mut problem = problem.clone();
            if problem.code == "state-unavailable" {
                problem.severity = Severity::Error;
            }
            self.problems.push(problem);
        }
        self.problems.extend(checkup);
        for entry in catalog.entries() {
            if let Some(missing) = entry.availability.missing() {
                let cause = format!("the skill `{}` needs {missing}", entry.label());
                let problem =
                    Problem::warning("unavailable", cause, "provide that, or it is never recalled");
                self.problems.push(problem.at(entry.path().unwrap_or(Path::new(""))));
            }
        }
        if self.problems.iter().all(|problem| problem.code != "state-unavailable") {
            self.proposals =
                book.changes().registry().proposals().await.map_or(0, |waiting| waiting.len());
            self.stranded_projects =
                book.maintenance().stranded_projects().await.unwrap_or_default();
        }
    }

    fn host(&mut self, host: &dyn Host, environment: &Environment) {
        let diagnosis = host.diagnose(environment);
        self.hosts.push(HostFinding {
            name: host.id(),
            installed: diagnosis.is_installed,
            hook: diagnosis.has_hook,
            mcp: diagnosis.has_server,
        });
        // One broken file is met once for each thing that it holds.
        for problem in diagnosis.problems {
            if !self.problems.contains(&problem) {
                self.problems.push(problem);
            }
        }
    }

    fn print(&self, environment: &Environment) -> std::io::Result<()> {
        let mut rows = Vec::new();
        let mut row = |label: &str, value: String| rows.push(format!("{label:<13}{value}"));
        row("version", self.version.to_owned());
        self.config.iter().for_each(|file| row("config", file.clone()));
        if let Some(state) = &self.state {
            if let Some(file) = Config::user_file(environment).filter(|_| self.config.is_empty()) {
                row("config", format!("none; yours would be {}", file.display()));
            }
            row("state", state.clone());
            row("cache", self.cache.clone().unwrap_or("none".into()));
            row("model", self.model.clone().unwrap_or("none".into()));
            row("embeddings", if self.semantic { "on" } else { "off" }.to_owned());
            row(
                "skills",
                format!("{}, and {} to review", self.skills, counted(self.proposals, "proposal")),
            );
        }
        self.write_folder.iter().for_each(|folder| row("writes to", folder.clone()));
        for FolderFinding { path, source, exists, skills } in &self.folders {
            let holds = if *exists { counted(*skills, "skill") } else { "absent".to_owned() };
            row("folder", format!("{path} ({source}, {holds})"));
        }
        for StrandedProject { path, records, .. } in &self.stranded_projects {
            let records = counted(*records as usize, "record");
            row("gone", format!("{path} ({records}; see `skillbook state adopt`)"));
        }
        for HostFinding { name, installed, hook, mcp } in &self.hosts {
            let state = match (hook, mcp) {
                (true, true) => "hook and MCP server registered".to_owned(),
                (true, false) => "hook registered, but no MCP server".to_owned(),
                (false, true) => "MCP server registered, but no hook".to_owned(),
                _ if *installed => format!("not set up; run `skillbook setup {name}`"),
                _ => "not found".to_owned(),
            };
            row(name, state);
        }
        output::text(&rows.join("\n"))?;
        // A library's many warnings must not crowd out those that no other command shows.
        let (own, of_skills): (Vec<_>, Vec<_>) = self
            .problems
            .iter()
            .partition(|p| OWN_CODES.iter().any(|start| p.code.starts_with(start)));
        output::asides(of_skills);
        own.into_iter().for_each(output::problem);
        if self.problems.is_empty() { output::text("\nNothing is wrong.") } else { Ok(()) }
    }
}
