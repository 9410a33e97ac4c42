//! One conversation.

mod call;
mod opening;
mod prepare;
mod prompt;
mod recalling;
mod replay;
mod turn;

use std::fmt;

use skills_core::{
    Entry, Journal, SessionKey, StoreError,
    journal::{Event, SessionLog},
};

pub use self::{
    prepare::Prepared,
    replay::Replay,
    turn::{Turn, TurnOptions},
};
use crate::{Result, Skillbook, feedback, registry::Asker};

/// One conversation. All that it knows is in the state, so any process can take it up.
///
/// Call [`prompt`](Self::prompt) once and [`turn`](Self::turn) for each message. Offer the model
/// the [`tools`](Self::tools), and pass its calls to [`call`](Self::call).
#[derive(Clone)]
pub struct Session {
    pub(crate) book: Skillbook,
    pub(crate) key: SessionKey,
    pub(crate) asker: Asker,
}

impl Session {
    pub(crate) fn new(book: Skillbook, key: SessionKey) -> Self {
        Self { book, key, asker: Asker::default() }
    }

    /// The skills that it draws on.
    pub fn book(&self) -> &Skillbook {
        &self.book
    }

    /// What its records are stored under.
    pub fn key(&self) -> &SessionKey {
        &self.key
    }

    /// Notes that the host shortened or cleared the conversation, so skills may be given again.
    pub async fn compacted(&self) -> Result<()> {
        self.record(Event::Compacted).await
    }

    /// Notes that the host loaded a skill by its own means. It counts as a use, and as given.
    pub async fn loaded(&self, entry: &Entry) -> Result<()> {
        feedback::learn_from_load(self, entry).await?;
        self.record(Event::Loaded { skill: entry.key(), digest: entry.digest() }).await
    }

    /// What has happened in this conversation so far.
    pub(crate) async fn log(&self) -> Result<SessionLog, StoreError> {
        self.journal().session(&self.key).await
    }

    fn journal(&self) -> &dyn Journal {
        self.book.records().journal()
    }

    async fn record(&self, event: Event) -> Result<()> {
        self.journal().append(&self.key, None, &[event], self.book.now()).await?;
        Ok(())
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("key", &self.key).finish_non_exhaustive()
    }
}
