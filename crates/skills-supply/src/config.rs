//! Where skills go, and what is used to fetch them.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{Monitor, lock};

/// The places and programs that a [`plan`](crate::plan()) is made with.
#[derive(Clone)]
#[non_exhaustive]
pub struct Config {
    /// The folder that skills are installed in. It need not exist.
    pub folder: PathBuf,
    /// Their lock file. It need not exist.
    pub lock_file: PathBuf,
    /// Where a source's relative path starts.
    pub working_dir: PathBuf,
    /// A folder for fetches under way, and for copies of the installed versions. Without one, local
    /// edits can be merged only with what a repository's history holds.
    pub cache_dir: Option<PathBuf>,
    /// The `git` program.
    pub git: PathBuf,
    /// Who follows the fetches.
    pub monitor: Arc<dyn Monitor>,
}

impl Config {
    /// Installs in `folder`. If that is a project's `.agents/skills` or the like, the lock file is
    /// at the project's top. If it is in the user's `home`, the lock file lies beside it, and for
    /// any other folder inside it.
    pub fn new(folder: impl Into<PathBuf>, home: Option<&Path>) -> Self {
        let folder = folder.into();
        Self {
            lock_file: lock::path_for(&folder, home),
            folder,
            working_dir: PathBuf::from("."),
            cache_dir: None,
            git: PathBuf::from("git"),
            monitor: Arc::new(()),
        }
    }
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Config")
            .field("folder", &self.folder)
            .field("lock_file", &self.lock_file)
            .finish_non_exhaustive()
    }
}
