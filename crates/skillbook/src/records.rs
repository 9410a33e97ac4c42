//! The handle on what sessions record, and on what leaves the state again.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp, civil::Date};
use serde::Serialize;
use skills_core::{Journal, Scope, StoreError, journal::TurnRecord};

use crate::{Result, Skillbook, error::blocking, feedback, memory};

const SECONDS_IN_A_DAY: i64 = 86_400;
/// After this long, raw events and idle sessions are folded into totals.
const KEPT_FOR: SignedDuration = SignedDuration::from_secs(90 * SECONDS_IN_A_DAY);

/// What a [`Skillbook`]'s sessions have recorded, in whichever stores it has.
///
/// [`Skillbook::records`] gives it. Every record has a *scope*, which is the user's or one
/// project's, so that two projects' skills of one name share no usage or history.
#[derive(Clone, Copy, Debug)]
pub struct Records<'a> {
    book: &'a Skillbook,
}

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
    /// What its sessions have recorded.
    pub fn records(&self) -> Records<'_> {
        Records { book: self }
    }
}

impl<'a> Records<'a> {
    /// The scope of new sessions, and of other records that belong to no folder.
    pub fn scope(self) -> &'a Scope {
        &self.book.0.scope
    }

    /// Every scope whose records are seen: the user's, [its own](Self::scope), and its folders'.
    pub fn scopes(self) -> &'a [Scope] {
        &self.book.0.scopes
    }

    /// The store of sessions and usage.
    pub fn journal(self) -> &'a dyn Journal {
        &*self.book.0.stores.journal
    }

    /// What the latest `limit` turns in its scope were given, or those of one session, newest first.
    pub async fn recent_turns(
        self,
        session: Option<&str>,
        limit: usize,
    ) -> Result<Vec<TurnRecord>> {
        Ok(self.journal().turns(self.scope(), session, limit).await?)
    }

    /// The uses of these scopes' skills on each UTC day that had any, with those found in transcripts.
    pub async fn uses_by_day(self, scopes: &[Scope]) -> Result<BTreeMap<Date, u64>> {
        let mut days = self.journal().uses_by_day(scopes).await?;
        for (day, uses) in feedback::past_uses_by_day(self.book, scopes).await? {
            *days.entry(day).or_default() += uses;
        }
        Ok(days)
    }

    /// Erases all that the speaker with this id said, in every scope and whichever addons are on.
    /// If it fails, some of it may be left: call it again.
    pub async fn erase_speaker(self, id: &str) -> Result<Erased> {
        let facts = memory::erase_speaker(self.book, id).await?;
        let words = feedback::erase_speaker(self.book, id).await?;
        Ok(Erased { facts, ..words })
    }

    /// The index of lessons holds hashes of their words, so it must not outlive one that is erased.
    #[cfg_attr(not(any(feature = "feedback", feature = "sqlite")), expect(dead_code))]
    pub(crate) async fn remove_lesson_index(self) -> Result<(), StoreError> {
        let Some(cache) = self.book.library().cache_dir() else { return Ok(()) };
        let folder = cache.join("lessons");
        let removal = blocking(move || match std::fs::remove_dir_all(&folder) {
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
    pub(crate) async fn fold_old_events(self) -> Result<(), StoreError> {
        let Some(cutoff) = self.fold_cutoff() else { return Ok(()) };
        feedback::fold(self.book, cutoff).await?;
        self.journal().fold(cutoff).await
    }

    /// The time before which only totals are kept. There is none at the start of time.
    pub(crate) fn fold_cutoff(self) -> Option<Timestamp> {
        let days = self.book.now().as_second().div_euclid(SECONDS_IN_A_DAY);
        Timestamp::from_second(days * SECONDS_IN_A_DAY).ok()?.checked_sub(KEPT_FOR).ok()
    }
}
