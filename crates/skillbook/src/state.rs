//! Where records and caches are kept.

use std::{fmt, path::PathBuf};

use skills_core::Problem;
use skills_loader::Environment;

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
    #[doc(hidden)]
    pub fn cache_dir(&self, environment: &Environment) -> Option<PathBuf> {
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

pub(crate) fn no_state(cause: &str) -> Problem {
    Problem::error("no-state", cause, "name another place for the state")
}

pub(crate) const UNAVAILABLE: &str = "state-unavailable";

/// The warning with which reading goes on when the state fails.
pub(crate) fn unavailable(error: &impl fmt::Display) -> Problem {
    let help =
        "skills in folders still load, even disabled ones, but nothing stored is read or recorded";
    Problem::warning(UNAVAILABLE, error.to_string(), help)
}
