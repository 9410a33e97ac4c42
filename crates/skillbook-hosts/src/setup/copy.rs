//! Skillbook's own copy of its program, which is kept for as long as a host is set to run it.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use skillbook::Environment;
use skills_core::Problem;

use super::{Setup, Transience, command};
use crate::{Host, draft, settings::SettingsFile};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What a set-up does to the copy of the program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CopyStep {
    /// The copy.
    pub path: PathBuf,
    /// Why the hosts need it, or `None` if none does any more, and it is removed if it can be.
    pub reason: Option<Transience>,
    /// Whether it was not yet as it should be.
    pub is_change: bool,
}

/// The place of the copy, which need not exist.
#[derive(Clone, Debug)]
pub(super) struct OwnCopy {
    path: PathBuf,
}

/// What is kept beside a copy that `setup` made.
#[derive(Default, Deserialize, Serialize)]
struct Notes {
    /// The folders of the hosts that were set to run it. A variable may give one host several
    /// folders, of which a run sees only one, so the hosts cannot simply be asked.
    users: BTreeSet<PathBuf>,
    /// The copy is never run to learn this: it may be of any program that links this crate.
    made: Option<Made>,
}

/// The program that was last copied.
#[derive(Deserialize, Serialize)]
struct Made {
    version: String,
    size: u64,
}

impl Setup {
    /// What becomes of the copy of the program once all of `hosts` are set up. This blocks.
    ///
    /// There is a copy only where the running program [may vanish](Transience).
    pub fn copy_step(&self, hosts: &[&dyn Host]) -> Option<CopyStep> {
        let copy = self.own_copy()?;
        let path = copy.path.clone();
        if self.registers(&copy) {
            let reason = Some(self.own.transience?);
            return Some(CopyStep { path, reason, is_change: !copy.equals(&self.own.running) });
        }
        let mut users = copy.notes().users;
        for folder in hosts.iter().filter_map(|host| host.folder(&self.environment)) {
            users.remove(&folder);
        }
        let is_removed = users.is_empty() && copy.was_made();
        is_removed.then_some(CopyStep { path, reason: None, is_change: true })
    }

    /// Runs `save`, which writes the settings of the host in `folder`. The copy is there before
    /// they name it, and goes only once no host's do.
    pub(super) fn with_copy(
        &self,
        folder: PathBuf,
        save: impl FnOnce() -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let Some(copy) = self.own_copy() else { return save() };
        let mut notes = copy.notes();
        if self.registers(&copy) {
            // The notes come first, so that a copy is never taken for the user's own.
            notes.users.insert(folder);
            copy.keep(&notes)?;
            copy.update(&self.own.running)?;
            notes.made = size(&copy.path).map(|size| Made { version: VERSION.to_owned(), size });
            copy.keep(&notes)?;
            return save();
        }
        save()?;
        if !copy.was_made() {
            return Ok(());
        }
        notes.users.remove(&folder);
        if notes.users.is_empty() && copy.remove().is_ok() {
            return Ok(());
        }
        // Windows does not delete a program that is running. With its notes, a later run can.
        copy.keep(&notes)
    }

    /// A project's files never name it.
    fn own_copy(&self) -> Option<OwnCopy> {
        OwnCopy::new(&self.environment).filter(|_| self.project.is_none())
    }

    fn registers(&self, copy: &OwnCopy) -> bool {
        let is_users_own = self.own.transience.is_none() && !copy.was_made();
        !self.remove && copy.is(&self.program) && !is_users_own
    }
}

impl OwnCopy {
    pub(super) fn new(environment: &Environment) -> Option<Self> {
        let own = std::env::current_exe().and_then(dunce::canonicalize).ok()?;
        Some(Self { path: environment.own_program_dir()?.join(own.file_name()?) })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Whether a host that runs `program` runs the copy.
    pub(super) fn is(&self, program: &str) -> bool {
        command::path_text(&self.path).is_ok_and(|own| own == program)
    }

    /// What is wrong with a copy that is there. All hosts share it, so this names none.
    pub(super) fn problem(&self) -> Option<Problem> {
        let made = self.notes().made?;
        let help = "run `skillbook setup` with the version that you want";
        let problem = if size(&self.path) != Some(made.size) {
            Problem::error("program-broken", "this copy of the program has been altered", help)
        } else if made.version != VERSION {
            let cause = format!(
                "your agents run a copy of version {}, and this is {VERSION}",
                made.version
            );
            Problem::warning("program-outdated", cause, help)
        } else {
            return None;
        };
        Some(problem.at(&self.path))
    }

    fn equals(&self, program: &Path) -> bool {
        size(&self.path) == size(program) && fs::read(&self.path).ok() == fs::read(program).ok()
    }

    fn update(&self, program: &Path) -> Result<(), Problem> {
        if self.equals(program) {
            return Ok(());
        }
        self.replace_by(program).map_err(|error| {
            let cause = format!("cannot copy the program to a place that lasts: {error}");
            let help = "make this writable, or install Skillbook and run `setup` from there";
            Problem::error("program-copy", cause, help).at(&self.path)
        })
    }

    /// A hook that starts meanwhile gets the old program or the new one, never a part.
    fn replace_by(&self, program: &Path) -> io::Result<()> {
        let mut new = draft::create(self.folder())?;
        let mut source = File::open(program)?;
        io::copy(&mut source, new.as_file_mut())?;
        #[cfg(unix)]
        new.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        new.as_file().sync_all()?;
        // A file cannot be run while it is open for writing.
        let Err(refused) = new.into_temp_path().persist(&self.path) else { return Ok(()) };
        if !self.path.is_file() {
            return Err(refused.error);
        }
        // Windows does not replace a program that is running, but lets it be moved. Under a
        // draft's name, a later run clears it away.
        let aside = refused.path.with_added_extension("old");
        fs::rename(&self.path, &aside)?;
        refused.path.persist(&self.path).map_err(|failed| {
            let _ = fs::rename(&aside, &self.path);
            failed.error
        })
    }

    fn remove(&self) -> io::Result<()> {
        for file in [&self.path, &self.notes_file()] {
            if let Err(error) = fs::remove_file(file)
                && error.kind() != io::ErrorKind::NotFound
            {
                return Err(error);
            }
        }
        draft::remove_abandoned(self.folder());
        // Each goes only if it is empty.
        let _ = fs::remove_dir(self.folder());
        if let Some(parent) = self.folder().parent().filter(|it| it.ends_with(command::NAME)) {
            let _ = fs::remove_dir(parent);
        }
        Ok(())
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn notes_file(&self) -> PathBuf {
        self.path.with_extension("notes.json")
    }

    /// Whether `setup` put it there. A program that the user did is theirs to delete.
    fn was_made(&self) -> bool {
        self.notes_file().exists()
    }

    /// Its notes, without the hosts whose folders are gone.
    fn notes(&self) -> Notes {
        let bytes = fs::read(self.notes_file()).unwrap_or_default();
        let mut notes: Notes = serde_json::from_slice(&bytes).unwrap_or_default();
        notes.users.retain(|folder| folder.exists());
        notes
    }

    fn keep(&self, notes: &Notes) -> Result<(), Problem> {
        let mut file = SettingsFile::open(&self.notes_file())?;
        let text = serde_json::to_string_pretty(notes).map_err(|e| file.invalid(e.to_string()))?;
        file.replace(Some(text + "\n"));
        file.save()
    }
}

fn size(file: &Path) -> Option<u64> {
    fs::metadata(file).ok().map(|metadata| metadata.len())
}
