//! One agent's skills: the front door of this crate.

use std::{fmt, path::PathBuf, sync::Arc};

use jiff::{Timestamp, tz::TimeZone};
use skills_core::{Model, Scope, SessionKey};
use skills_loader::{Environment, Loader};

use crate::{
    Builder, Config, HostOptions, Result, Session, feedback::LessonIndex, indexing::Indexer,
    recall::Ranking, registry::Registry, semantic::Semantic, sources::Sources, stores::Stores,
    tools::HostTools,
};

pub(crate) type Clock = Arc<dyn Fn() -> Timestamp + Send + Sync>;

/// One agent's skills, and what is known of their use. Clones are cheap, and share everything.
///
/// Each prompt, turn and tool call sees the files and the state as they are at that moment.
/// Most hosts only call [`session`](Self::session).
///
/// # Handles
///
/// The rest is grouped by subject. A handle borrows the `Skillbook` and costs nothing to make, so
/// write `book.changes().undo(…)` wherever you need it.
///
/// | Method | Subject | Feature |
/// |---|---|---|
/// | [`library`](Self::library) | the folders that are read, and trials of their skills | |
/// | [`records`](Self::records) | what sessions recorded, and erasing a speaker | |
/// | [`embeddings`](Self::embeddings) | the first run of semantic recall | |
/// | `changes` | editing skills, proposals, history and undo | `registry` |
/// | `learning` | feedback, teaching recall, and the dream | `feedback` |
/// | `supply` | adding and updating other people's skills | `supply` |
/// | `memory` | the facts about each speaker | `memory` |
/// | `maintenance` | the database: checkups, import, and projects that moved | `sqlite` |
#[derive(Clone)]
pub struct Skillbook(pub(crate) Arc<Shared>);

/// What all clones of a [`Skillbook`] share. `builder/open.rs` fills it in.
pub(crate) struct Shared {
    // What the host chose.
    pub(crate) config: Config,
    pub(crate) environment: Environment,
    pub(crate) agent: Option<String>,
    pub(crate) host: HostOptions,
    pub(crate) host_tools: HostTools,
    pub(crate) model: Option<Arc<dyn Model>>,
    pub(crate) clock: Clock,
    pub(crate) time_zone: Option<TimeZone>,

    // Where skills come from.
    pub(crate) sources: Sources,
    pub(crate) loader: Loader,
    pub(crate) registry: Registry,

    // Where records go.
    pub(crate) stores: Stores,
    pub(crate) scope: Scope,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) cache_dir: Option<PathBuf>,

    // What recall keeps from one turn to the next.
    pub(crate) indexer: Indexer,
    pub(crate) lesson_index: LessonIndex,
    pub(crate) semantic: Semantic,
    pub(crate) ranking: Ranking,
}

impl Skillbook {
    /// A builder with the default choices.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The conversation that the host calls `id`, whether it is new or began in another process.
    pub async fn session(&self, id: impl Into<String>) -> Result<Session> {
        let key = SessionKey { scope: self.0.scope.clone(), id: id.into() };
        Ok(Session::new(self.clone(), key))
    }

    /// Its settings.
    pub fn config(&self) -> &Config {
        &self.0.config
    }

    /// Its working directory, home and variables.
    pub fn environment(&self) -> &Environment {
        &self.0.environment
    }

    /// The agent that it acts as, unless that is the default one.
    pub fn agent(&self) -> Option<&str> {
        self.0.agent.as_deref()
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
            .field("folders", &Vec::from_iter(self.library().folders()))
            .field("scope", &self.0.scope)
            .field("agent", &self.agent())
            .finish_non_exhaustive()
    }
}
