//! What leaves the state: raw events after 90 days, and a speaker's records when they ask.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use skills_core::StoreError;
#[cfg(feature = "feedback")]
use skills_feedback::store::{Forget, Forgotten};
#[cfg(feature = "sqlite")]
use skills_sql::{Existing, TransferError};

use crate::{Result, Skillbook};

const DAY: i64 = 86_400;
const KEPT_FOR: SignedDuration = SignedDuration::from_secs(90 * DAY);

/// How much of a speaker's was erased.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Erased {
    /// Remembered facts.
    pub facts: u64,
    /// Thumbs and corrections.
    pub feedback: u64,
    /// Prompts that were kept because they led to a skill's use.
    pub prompts: u64,
    /// Lessons, examples included.
    pub lessons: u64,
}

impl Skillbook {
    /// Erases all that the speaker with this id said, in every scope and whichever addons are on.
    /// If it fails, some of it may be left: call it again.
    #[cfg_attr(not(any(feature = "memory", feature = "feedback")), expect(unused))]
    pub async fn erase_speaker(&self, id: &str) -> Result<Erased> {
        let mut erased = Erased::default();
        #[cfg(feature = "memory")]
        {
            erased.facts = self.memory().erase(id).await?;
        }
        #[cfg(feature = "feedback")]
        {
            let (gone, lessons) = self.erase_words(&Forget::Speaker(id.to_owned())).await?;
            erased.feedback = gone.feedback;
            erased.prompts = gone.prompts;
            erased.lessons = lessons;
        }
        Ok(erased)
    }

    /// Like [`Database::import`](skills_sql::Database::import), and also removes what this machine
    /// has cached of the lessons that it replaces.
    #[cfg(feature = "sqlite")]
    pub async fn import_state(
        &self,
        file: impl tokio::io::AsyncRead + Unpin,
        existing: Existing,
    ) -> Result<u64, TransferError> {
        // First, so that a failure leaves the database as it was.
        self.remove_lesson_index().await?;
        self.database().import(file, existing).await
    }

    /// Erases people's words wherever they are kept. The number is that of the lessons.
    #[cfg(feature = "feedback")]
    pub(crate) async fn erase_words(&self, what: &Forget) -> Result<(Forgotten, u64)> {
        let lessons = self.lesson_store().forget_lessons(what).await?;
        let forgotten = self.feedback_store().forget(what).await?;
        self.remove_lesson_index().await?;
        Ok((forgotten, lessons))
    }

    /// The index of lessons holds hashes of their words, so it must not outlive one that is erased.
    #[cfg(any(feature = "feedback", feature = "sqlite"))]
    pub(crate) async fn remove_lesson_index(&self) -> Result<(), StoreError> {
        let Some(folder) = self.cache_dir().map(|cache| cache.join("lessons")) else {
            return Ok(());
        };
        let removal = crate::error::blocking(move || match std::fs::remove_dir_all(&folder) {
            Err(error) if folder.exists() => {
                let place = folder.display();
                let message = format!(
                    "cannot remove the cached lessons in {place}: {error}; delete that folder"
                );
                Err(StoreError::new(message))
            }
            _ => Ok(()),
        });
        removal.await.map_err(StoreError::new)?
    }

    /// Drops old events and idle sessions, and keeps their totals. Every turn calls this, but the
    /// cutoff moves only at midnight UTC, so that one turn a day has anything to do.
    pub(crate) async fn fold(&self) -> Result<(), StoreError> {
        let midnight = Timestamp::from_second(self.now().as_second().div_euclid(DAY) * DAY);
        let Ok(cutoff) = midnight.and_then(|midnight| midnight.checked_sub(KEPT_FOR)) else {
            return Ok(());
        };
        #[cfg(feature = "feedback")]
        self.feedback_store().fold(cutoff).await?;
        self.journal().fold(cutoff).await
    }
}
