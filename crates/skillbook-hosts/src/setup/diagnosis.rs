//! What a host's settings hold of Skillbook, and what is wrong with that.

use std::path::{Path, PathBuf};

use serde_json::Value;
use skillbook::Environment;
use skills_core::{Problem, platform::Platform};

use super::{
    copy::OwnCopy,
    hook_entry,
    hooks::{self, Hooks},
    quoting::Shell,
    server, transience,
};
use crate::{Host, View, settings};

/// What a host's settings hold of Skillbook, and what is wrong with that.
#[derive(Debug)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The host's program is on `PATH`, or its settings exist.
    pub is_installed: bool,
    /// The hook is registered, for at least one event.
    pub has_hook: bool,
    /// The MCP server is registered.
    pub has_server: bool,
    /// Each with its remedy.
    pub problems: Vec<Problem>,
    /// The root of the project, whose files may register Skillbook too.
    pub project: PathBuf,
    host: &'static dyn Host,
    environment: Environment,
    /// Each program that was looked for, and the file that names it.
    checked: Vec<(String, PathBuf)>,
}

impl Diagnosis {
    /// Starts with what holds for any host: whether its program is there and its settings parse.
    pub fn new(host: &'static dyn Host, environment: &Environment) -> Self {
        let view = View::new(host, environment);
        Self {
            project: view.root().to_owned(),
            is_installed: environment.which(host.id()).is_some(),
            has_hook: false,
            has_server: false,
            problems: view.problems,
            host,
            environment: environment.clone(),
            checked: Vec::new(),
        }
    }

    /// Whether the hook or the MCP server is registered.
    pub fn is_set_up(&self) -> bool {
        self.has_hook || self.has_server
    }

    /// A settings file. One that is missing is null, and so is a broken one, which is noted.
    pub fn settings(&mut self, path: &Path) -> Value {
        // A project's files may be those of somebody else's host.
        self.is_installed |= path.exists() && !self.is_projects(path);
        settings::read_or_note(path, &mut self.problems)
    }

    /// Notes that `file` registers the hook, and checks that its program is there.
    pub fn found_hook(&mut self, program: &str, file: &Path) {
        self.has_hook = true;
        self.check_program(program, file);
    }

    /// Notes that `file` registers the MCP server, and checks that its program is there.
    pub fn found_server(&mut self, program: &str, file: &Path) {
        self.has_server = true;
        self.check_program(program, file);
    }

    /// Notes that the host's settings keep it from running any hook.
    pub fn found_hooks_off(&mut self) {
        if self.has_hook {
            let name = self.host.name();
            let cause = format!("hooks are switched off in {name}, so nothing is recalled");
            let help = "switch them on in its settings";
            self.problems.push(Problem::warning("hooks-off", cause, help));
        }
    }

    /// Looks for the `expected` hooks in the `settings` of `file`.
    pub(crate) fn check_hooks(&mut self, expected: &Hooks, settings: &Value, file: &Path) {
        let windows_shell = (expected.windows_shell)(&self.environment);
        let mut missing = Vec::new();
        for &(event, _) in expected.events {
            match hooks::find(settings, event).first() {
                Some(hook) => self.check_hook(&hook.hook, windows_shell, file),
                None => missing.push(event),
            }
        }
        if !missing.is_empty() && missing.len() < expected.events.len() {
            let cause = format!("{} has no hook for {}", self.host.name(), missing.join(" or "));
            self.problems
                .push(Problem::warning("hook-incomplete", cause, self.remedy(file)).at(file));
        }
    }

    /// Notes that `file` has this hook of ours, and checks that the host's shell can run it.
    pub(super) fn check_hook(&mut self, hook: &Value, windows_shell: Shell, file: &Path) {
        if let Some(program) = hook_entry::program(hook, Platform::CURRENT, windows_shell) {
            return self.found_hook(&program, file);
        }
        self.has_hook = true;
        let name = self.host.name();
        let cause =
            format!("the hook is written for another shell than {name} uses, and cannot run");
        self.problems.push(Problem::error("hook-cannot-run", cause, self.remedy(file)).at(file));
    }

    /// Looks for the server in the table `servers` of the `settings` of `file`.
    pub(crate) fn check_server(&mut self, servers: &str, settings: &Value, file: &Path) {
        if let Some(program) = server::program(settings, servers) {
            self.found_server(program, file);
        }
    }

    fn check_program(&mut self, program: &str, file: &Path) {
        let named = (program.to_owned(), file.to_owned());
        // What starts with the home or with a variable is known only to the shell.
        if self.checked.contains(&named) || program.starts_with(['~', '$', '%']) {
            return;
        }
        self.checked.push(named);
        if transience::find_program(program, &self.environment).is_none() {
            let cause = format!("{} is set to run {program}, which is not there", self.host.name());
            self.problems
                .push(Problem::error("program-missing", cause, self.remedy(file)).at(file));
        } else if let Some(copy) = OwnCopy::new(&self.environment).filter(|copy| copy.is(program)) {
            self.problems.extend(copy.problem());
        }
    }

    pub(super) fn remedy(&self, file: &Path) -> String {
        let option = if self.is_projects(file) { " --project" } else { "" };
        format!("run `skillbook setup {}{option}`", self.host.id())
    }

    fn is_projects(&self, file: &Path) -> bool {
        let home = self.environment.home();
        file.starts_with(&self.project) && !home.is_some_and(|home| home.starts_with(&self.project))
    }
}
