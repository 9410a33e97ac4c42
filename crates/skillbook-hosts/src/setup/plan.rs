//! The edits of one set-up, before any is written.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use skills_core::Problem;

use super::{Setup, command};
use crate::{
    Host,
    settings::{self, SettingsFile},
};

/// The edits that set one host up, which [`apply`](Self::apply) writes.
#[derive(Debug)]
pub struct Plan {
    host: &'static dyn Host,
    setup: Setup,
    files: Vec<SettingsFile>,
    steps: Vec<Step>,
}

/// One part of Skillbook, in one of the host's files.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// What is put there, or taken out.
    pub part: Part,
    /// The file.
    pub path: PathBuf,
    /// Whether the file was not yet as it should be.
    pub is_change: bool,
}

/// What a host's settings hold of Skillbook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The hook, which recalls skills and counts their use.
    Hook,
    /// The MCP server, which has the tools.
    Server,
}

impl Plan {
    pub(super) fn new(host: &'static dyn Host, setup: Setup) -> Self {
        Self { host, setup, files: Vec::new(), steps: Vec::new() }
    }

    /// What the user has asked for.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The host's [folder](Host::folder).
    pub fn host_folder(&self) -> Result<PathBuf, Problem> {
        let no_home = || Problem::error("no-home", "there is no home directory", "set HOME");
        self.host.folder(&self.setup.environment).ok_or_else(no_home)
    }

    /// The program and the arguments that run a part, or `None` if it is being removed.
    pub fn command(&self, part: Part) -> Option<Vec<String>> {
        if self.setup.remove {
            return None;
        }
        let subcommand = match part {
            Part::Hook => "hook",
            Part::Server => "mcp",
        };
        let start = [&self.setup.program, subcommand, "--host", self.host.id()];
        let profile = (part == Part::Server).then_some("--compact");
        let words = start.into_iter().chain(profile).map(str::to_owned);
        Some(words.chain(self.setup.options.clone()).collect())
    }

    /// The hook's [command](Self::command), as one line for a shell.
    pub fn hook_line(&self) -> Result<Option<String>, Problem> {
        self.command(Part::Hook).map(|words| command::line(&words)).transpose()
    }

    /// Adds a step. `edit` gets the file as the earlier steps have left it.
    pub fn edit(
        &mut self,
        part: Part,
        path: &Path,
        edit: impl FnOnce(&mut SettingsFile) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let file = self.file(path)?;
        let before = file.text().to_owned();
        edit(file)?;
        let is_change = file.text() != before;
        self.steps.push(Step { part, path: path.to_owned(), is_change });
        Ok(())
    }

    /// What it does, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Writes the edits. No file is replaced until all can be. This blocks.
    pub fn apply(&self) -> Result<(), Problem> {
        settings::save_all(&self.files)
    }

    fn file(&mut self, path: &Path) -> Result<&mut SettingsFile, Problem> {
        let known = self.files.iter().position(|file| file.path() == path);
        let position = known.unwrap_or(self.files.len());
        if known.is_none() {
            self.files.push(SettingsFile::open(path)?);
        }
        Ok(&mut self.files[position])
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Hook => "hook",
            Self::Server => "MCP server",
        })
    }
}
