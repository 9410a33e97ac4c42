//! The store of each part: the one that the host gave, or else the default.

use std::sync::Arc;

use skills_core::Journal;
use skills_loader::Environment;

use crate::{Result, State};

/// The stores that were given to the [`Builder`](crate::Builder).
#[derive(Clone, Default)]
pub(crate) struct GivenStores {
    pub(crate) journal: Option<Arc<dyn Journal>>,
    #[cfg(feature = "registry")]
    pub(crate) registry: Option<Arc<dyn skills_registry::Store>>,
    #[cfg(feature = "memory")]
    pub(crate) facts: Option<Arc<dyn skills_memory::FactStore>>,
    #[cfg(feature = "feedback")]
    pub(crate) feedback: Option<Arc<dyn skills_feedback::LessonStore>>,
    #[cfg(feature = "feedback")]
    pub(crate) history: Option<Arc<dyn skills_feedback::history::HistoryStore>>,
}

/// The stores in use. None is opened until it is first needed.
pub(crate) struct Stores {
    pub(crate) journal: Arc<dyn Journal>,
    #[cfg(feature = "registry")]
    pub(crate) registry: Arc<dyn skills_registry::Store>,
    #[cfg(feature = "memory")]
    pub(crate) facts: Arc<dyn skills_memory::FactStore>,
    #[cfg(feature = "feedback")]
    pub(crate) feedback: Arc<dyn skills_feedback::LessonStore>,
    #[cfg(feature = "feedback")]
    pub(crate) history: Arc<dyn skills_feedback::history::HistoryStore>,
    #[cfg(feature = "sqlite")]
    pub(crate) database: skills_sql::Database,
}

impl Stores {
    /// One database serves every part that was given no store.
    #[cfg(feature = "sqlite")]
    pub(crate) fn open(given: GivenStores, state: &State, env: &Environment) -> Result<Self> {
        let database = crate::maintenance::database_at(state, env)?;
        Ok(Self {
            journal: given.journal.unwrap_or_else(|| Arc::new(database.clone())),
            #[cfg(feature = "registry")]
            registry: given.registry.unwrap_or_else(|| Arc::new(database.clone())),
            #[cfg(feature = "memory")]
            facts: given.facts.unwrap_or_else(|| Arc::new(database.clone())),
            #[cfg(feature = "feedback")]
            feedback: given.feedback.unwrap_or_else(|| Arc::new(database.clone())),
            #[cfg(feature = "feedback")]
            history: given.history.unwrap_or_else(|| Arc::new(database.clone())),
            database,
        })
    }

    /// Without a database, a part that was given no store keeps its records in memory.
    #[cfg(not(feature = "sqlite"))]
    pub(crate) fn open(given: GivenStores, state: &State, _: &Environment) -> Result<Self> {
        fn empty<T: Default>() -> Arc<T> {
            Arc::default()
        }

        if !matches!(state, State::Default | State::Memory) {
            return Err(crate::state::no_state("this build lacks the feature `sqlite`").into());
        }
        Ok(Self {
            journal: given.journal.unwrap_or(empty::<skills_core::journal::MemoryJournal>()),
            #[cfg(feature = "registry")]
            registry: given.registry.unwrap_or(empty::<skills_registry::store::MemoryStore>()),
            #[cfg(feature = "memory")]
            facts: given.facts.unwrap_or(empty::<skills_memory::MemoryFactStore>()),
            #[cfg(feature = "feedback")]
            feedback: given.feedback.unwrap_or(empty::<skills_feedback::MemoryStore>()),
            #[cfg(feature = "feedback")]
            history: given.history.unwrap_or(empty::<skills_feedback::MemoryStore>()),
        })
    }
}
