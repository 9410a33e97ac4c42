//! Where records and caches are kept.

use std::{fmt, path::PathBuf, sync::Arc};

use skills_core::{Journal, Problem};
use skills_loader::Environment;
#[cfg(feature = "sqlite")]
use skills_sql::Database;

use crate::Result;

/// Where a [`Skillbook`](crate::Skillbook) keeps sessions, usage and all else that is no file.
#[derive(Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// The configured place, or else the platform's state and cache directories.
    #[default]
    Default,
    /// This folder, caches included.
    Folder(PathBuf),
    /// A PostgreSQL server. Caches stay on this machine.
    Url(String),
    /// Nowhere: it ends with the process, and no cache is written.
    Memory,
}

impl State {
    /// A URL, or else a folder.
    pub fn at(place: &str) -> Self {
        if Self::is_url(place) { Self::Url(place.to_owned()) } else { Self::Folder(place.into()) }
    }

    /// A mistyped URL counts too. As a folder, it would part this host from its fleet unnoticed,
    /// and put the password in a path.
    pub(crate) fn is_url(place: &str) -> bool {
        ["://", "password=", "dbname="].iter().any(|sign| place.contains(sign))
            || ["postgres:", "postgresql:"].iter().any(|scheme| place.starts_with(scheme))
    }

    /// The folder for disposable files.
    pub(crate) fn cache_dir(&self, environment: &Environment) -> Option<PathBuf> {
        match self {
            Self::Memory => None,
            Self::Folder(folder) => Some(environment.resolve(folder).join("cache")),
            Self::Default | Self::Url(_) => Some(environment.cache_dir()?.join("skillbook")),
        }
    }
}

/// A URL may hold a password.
impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Default => f.write_str("Default"),
            Self::Folder(folder) => f.debug_tuple("Folder").field(folder).finish(),
            Self::Url(_) => f.write_str("Url(..)"),
            Self::Memory => f.write_str("Memory"),
        }
    }
}

/// The store of each part. Nothing is opened until it is used.
#[derive(Clone)]
pub(crate) struct Stores {
    pub(crate) journal: Arc<dyn Journal>,
    #[cfg(feature = "registry")]
    pub(crate) registry: Arc<dyn skills_registry::Store>,
    #[cfg(feature = "memory")]
    pub(crate) facts: Arc<dyn skills_memory::FactStore>,
    #[cfg(feature = "feedback")]
    pub(crate) feedback: Arc<dyn skills_feedback::LessonStore>,
    #[cfg(feature = "sqlite")]
    pub(crate) database: Database,
}

impl Stores {
    #[cfg(feature = "sqlite")]
    pub(crate) fn at(state: &State, environment: &Environment) -> Result<Self> {
        let database = match state {
            State::Memory => Database::in_memory(),
            State::Url(url) => Database::postgres(url)?,
            State::Folder(folder) => Database::sqlite(environment.resolve(folder)),
            State::Default => {
                let no_home = || no_state("there is no home directory to keep the state in");
                Database::sqlite(environment.state_dir().ok_or_else(no_home)?.join("skillbook"))
            }
        };
        Ok(Self {
            journal: Arc::new(database.clone()),
            #[cfg(feature = "feedback")]
            feedback: Arc::new(database.clone()),
            #[cfg(feature = "registry")]
            registry: Arc::new(database.clone()),
            #[cfg(feature = "memory")]
            facts: Arc::new(database.clone()),
            database,
        })
    }

    #[cfg(not(feature = "sqlite"))]
    pub(crate) fn at(state: &State, _: &Environment) -> Result<Self> {
        if !matches!(state, State::Default | State::Memory) {
            return Err(no_state("this build lacks the feature `sqlite`").into());
        }
        Ok(Self {
            journal: Arc::new(skills_core::journal::MemoryJournal::default()),
            #[cfg(feature = "feedback")]
            feedback: Arc::new(skills_feedback::MemoryStore::default()),
            #[cfg(feature = "registry")]
            registry: Arc::new(skills_registry::store::MemoryStore::default()),
            #[cfg(feature = "memory")]
            facts: Arc::new(skills_memory::MemoryFactStore::default()),
        })
    }
}

fn no_state(cause: &str) -> Problem {
    Problem::error("no-state", cause, "name another place for the state")
}

pub(crate) const UNAVAILABLE: &str = "state-unavailable";

/// The warning with which reading goes on when the state fails.
pub(crate) fn unavailable(error: &impl fmt::Display) -> Problem {
    let help =
        "skills in folders still load, even disabled ones, but nothing stored is read or recorded";
    Problem::warning(UNAVAILABLE, error.to_string(), help)
}

impl crate::Skillbook {
    /// Becomes ready once a write of this process waits for a writer that seems to be stuck.
    pub(crate) async fn writer_is_stuck(&self) {
        loop {
            tokio::time::sleep(std::time::Duration::from_millis(250)).await;
            #[cfg(feature = "sqlite")]
            if self.database().waiting_for().is_some() {
                return;
            }
        }
    }
}
