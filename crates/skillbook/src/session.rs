//! One conversation.

mod call;
mod opening;
mod prompt;
mod recalling;
mod turn;

use std::fmt;

use skills_core::{Entry, SessionKey, journal::Event};

pub use self::turn::{Turn, TurnOptions};
use crate::{Result, Skillbook, tools::Asker};

/// One conversation. All that it knows is in the state, so any process can take it up.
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
        #[cfg(feature = "feedback")]
        self.hear_load(entry).await?;
        self.record(Event::Loaded { skill: entry.key(), digest: entry.digest() }).await
    }

    async fn record(&self, event: Event) -> Result<()> {
        self.book.journal().append(&self.key, None, &[event], self.book.now()).await?;
        Ok(())
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("key", &self.key).finish_non_exhaustive()
    }
}
