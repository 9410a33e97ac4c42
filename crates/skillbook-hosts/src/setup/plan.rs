//! The edits of one set-up, before any is written.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use skills_core::{Problem, platform::Platform};

use super::{Setup, ledger::Ledger, quoting};
use crate::{
    Host,
    settings::{self, SettingsFile},
};

/// The edits that set one host up, which [`apply`](Self::apply) writes.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) host: &'static dyn Host,
    pub(super) setup: Setup,
    pub(super) ledger: Ledger,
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
    /// The part is taken out, and not put in.
    pub is_removal: bool,
}

/// What a host's settings hold of Skillbook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The hook, which recalls skills and counts their use.
    Hook,
    /// The MCP server, which has the tools.
    Server,
    /// The settings that shrink the host's own listing of skills.
    Lean,
    /// The settings that hide disabled skills.
    Hidden,
}

impl Plan {
    pub(super) fn new(host: &'static dyn Host, setup: Setup) -> Result<Self, Problem> {
        let ledger = Ledger::default();
        let mut plan = Self { host, setup, ledger, files: Vec::new(), steps: Vec::new() };
        // As the first file it is saved first, so no setting is ever changed without its note.
        plan.ledger = Ledger::read(plan.ledger_file()?)?;
        Ok(plan)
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

    /// The program and the arguments that run a part, or `None` if it is being removed or is no program.
    pub fn command(&self, part: Part) -> Option<Vec<String>> {
        if self.setup.remove {
            return None;
        }
        let subcommand = match part {
            Part::Hook => "hook",
            Part::Server => "mcp",
            Part::Lean | Part::Hidden => return None,
        };
        let start = [&self.setup.program, subcommand, "--host", self.host.id()];
        let mut words = start.map(str::to_owned).to_vec();
        if part == Part::Hook && self.setup.project.is_some() {
            words.push("--project".into());
        }
        if part == Part::Server {
            words.push("--compact".into());
        }
        words.extend(self.setup.options.clone());
        Some(words)
    }

    /// The hook's [command](Self::command), as one line for a shell.
    pub fn hook_line(&self) -> Result<Option<String>, Problem> {
        self.command(Part::Hook).map(|words| self.line(&words)).transpose()
    }

    /// These words as one line, quoted for the shells that the host may run it in.
    pub fn line(&self, words: &[String]) -> Result<String, Problem> {
        // A team's file is read on every platform, and a line for Windows is right on the others.
        if self.setup.project.is_some()
            && let Ok(line) = quoting::line(words, Platform::Windows)
        {
            return Ok(line);
        }
        quoting::line(words, Platform::CURRENT)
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
        self.add_step(part, path, is_change, self.setup.remove);
        Ok(())
    }

    /// One step stands for all that is done to a part in a file.
    pub(super) fn add_step(&mut self, part: Part, path: &Path, is_change: bool, is_removal: bool) {
        let is_same = |step: &&mut Step| {
            step.part == part && step.path == path && step.is_removal == is_removal
        };
        match self.steps.iter_mut().find(is_same) {
            Some(step) => step.is_change |= is_change,
            None => self.steps.push(Step { part, path: path.to_owned(), is_change, is_removal }),
        }
    }

    /// What it does, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Writes the edits. No file is replaced until all can be. This blocks.
    pub fn apply(&self) -> Result<(), Problem> {
        self.setup.with_copy(self.host_folder()?, || settings::save_all(&self.files))
    }

    pub(super) fn write_ledger(&mut self) -> Result<(), Problem> {
        let ledger = self.ledger.clone();
        ledger.write(self.ledger_file()?)
    }

    fn ledger_file(&mut self) -> Result<&mut SettingsFile, Problem> {
        self.file(&Ledger::path(&self.host_folder()?))
    }

    pub(super) fn file(&mut self, path: &Path) -> Result<&mut SettingsFile, Problem> {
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
            Self::Lean => "lean listing",
            Self::Hidden => "hiding of disabled skills",
        })
    }
}
