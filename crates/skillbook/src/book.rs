//! The handle on one agent's skills.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use jiff::{Timestamp, tz::TimeZone};
use skills_core::{Journal, Layer, Model, Scope, SessionKey, Tool, journal::TurnRecord};
use skills_loader::Environment;

use crate::{
    Builder, Config, Result, Session, library::Library, semantic::Semantic, sources::Sources,
    state::Stores,
};

pub(crate) type Clock = Arc<dyn Fn() -> Timestamp + Send + Sync>;

/// One agent's skills, and what is known of their use. Clones are cheap, and share everything.
///
/// It holds no stale view: each prompt, turn and tool call sees the files and the state as they
/// are then.
#[derive(Clone)]
pub struct Skillbook(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) config: Config,
    pub(crate) environment: Environment,
    pub(crate) sources: Sources,
    pub(crate) library: Library,
    pub(crate) stores: Stores,
    #[cfg(feature = "registry")]
    pub(crate) registry: skills_registry::Registry,
    pub(crate) cache_dir: Option<PathBuf>,
    pub(crate) scope: Scope,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) agent: Option<String>,
    pub(crate) host: crate::HostOptions,
    pub(crate) host_tools: Vec<Arc<dyn Tool>>,
    pub(crate) model: Option<Arc<dyn Model>>,
    pub(crate) semantic: Semantic,
    pub(crate) ranking: crate::recall::Ranking,
    #[cfg(feature = "feedback")]
    pub(crate) lesson_index: crate::feedback::LessonIndex,
    pub(crate) clock: Clock,
    pub(crate) time_zone: Option<TimeZone>,
}

impl Skillbook {
    /// Starts to describe one.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The conversation that the host calls `id`, whether it is new or began in another process.
    pub async fn session(&self, id: impl Into<String>) -> Result<Session> {
        Ok(Session::new(self.clone(), SessionKey { scope: self.0.scope.clone(), id: id.into() }))
    }

    /// Its settings.
    pub fn config(&self) -> &Config {
        &self.0.config
    }

    /// Its working directory, home and variables.
    pub fn environment(&self) -> &Environment {
        &self.0.environment
    }

    /// The folders that it looks in, each with its layer. They need not exist.
    pub fn folders(&self) -> impl Iterator<Item = (&Path, Layer)> {
        self.0.sources.shelves.iter().map(|shelf| (shelf.folder.path(), shelf.layer))
    }

    /// The folder that new skills are written to.
    pub fn write_folder(&self) -> &Path {
        self.0.sources.write_to.folder.path()
    }

    /// The folder of its disposable files.
    pub fn cache_dir(&self) -> Option<&Path> {
        self.0.cache_dir.as_deref()
    }

    /// The scope of its sessions, and of other records that belong to no folder.
    pub fn scope(&self) -> &Scope {
        &self.0.scope
    }

    /// Every scope whose records it sees: the user's, its own, and those of its folders.
    pub fn scopes(&self) -> &[Scope] {
        &self.0.scopes
    }

    /// The agent that it acts as, unless that is the default one.
    pub fn agent(&self) -> Option<&str> {
        self.0.agent.as_deref()
    }

    /// The record of sessions and usage.
    pub fn journal(&self) -> &dyn Journal {
        &*self.0.stores.journal
    }

    /// What the latest `limit` turns in its scope were given, or those of one session, newest first.
    pub async fn recent_turns(
        &self,
        session: Option<&str>,
        limit: usize,
    ) -> Result<Vec<TurnRecord>> {
        Ok(self.journal().turns(self.scope(), session, limit).await?)
    }

    /// The database that holds its state.
    #[cfg(feature = "sqlite")]
    pub fn database(&self) -> &skills_sql::Database {
        &self.0.stores.database
    }

    /// The time by its clock.
    pub fn now(&self) -> Timestamp {
        (self.0.clock)()
    }

    /// The configured time zone, or else the system's.
    pub fn time_zone(&self) -> TimeZone {
        self.0.time_zone.clone().unwrap_or_else(TimeZone::system)
    }
}

impl fmt::Debug for Skillbook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Skillbook")
            .field("folders", &Vec::from_iter(self.folders()))
            .field("scope", self.scope())
            .field("agent", &self.agent())
            .finish_non_exhaustive()
    }
}
