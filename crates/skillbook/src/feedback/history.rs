//! The handle on what is learned from other agents' transcripts.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde::Serialize;
use skills_core::{Digest, Speaker};
use skills_feedback::{
    Feedback, Lesson,
    history::{Findings, HistoryStore, PastUse, Study},
    store::Forget,
};

use super::{Learning, only_writers};
use crate::{Result, Skillbook};

/// Learns from conversations that Skillbook had no part in. [`Learning::history`] gives it.
///
/// Give their turns to a [`study`](Self::study), show the user what it found, and then
/// [`keep`](Self::keep) that. The crate `skillbook-hosts` does so for the hosts that it knows.
#[derive(Clone, Copy, Debug)]
pub struct History<'a> {
    pub(super) book: &'a Skillbook,
}

/// What [`History::keep`] stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kept {
    /// Lessons.
    pub lessons: usize,
    /// Corrections that were not among the feedback already.
    pub corrections: usize,
    /// How many of the oldest lessons went to make room.
    pub dropped: u64,
}

/// What [`History::forget`] erased.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Forgotten {
    /// Lessons, of every origin.
    pub lessons: usize,
    /// Uses that only a transcript knew of.
    pub uses: u64,
    /// Corrections that came from a transcript.
    pub corrections: u64,
}

impl<'a> Learning<'a> {
    /// What it learns from past conversations.
    pub fn history(self) -> History<'a> {
        History { book: self.book }
    }
}

impl<'a> History<'a> {
    /// A study of an owner's or admin's own conversations in this project. It stores nothing.
    pub async fn study(self, speaker: &Speaker) -> Result<Study> {
        only_writers(speaker, "learn from transcripts")?;
        let records = self.book.records();
        let counted = records.journal().used(records.scopes()).await?;
        let catalog = self.book.load_catalog().await.catalog;
        let study = Study::new(catalog, records.scope().clone(), speaker.clone())
            .keep_prompts(self.book.config().feedback.keep_prompts)
            .counted(counted, records.fold_cutoff().unwrap_or(Timestamp::MIN));
        Ok(study)
    }

    /// How far each transcript has been read, as it was given to [`keep`](Self::keep).
    pub async fn bookmarks(self) -> Result<HashMap<Digest, String>> {
        Ok(self.store().bookmarks().await?)
    }

    /// Stores what studies have found, in any project, and how far they read.
    ///
    /// Nothing is stored twice, and the bookmarks come last. So after a failure, read again.
    pub async fn keep(
        self,
        speaker: &Speaker,
        findings: &Findings,
        bookmarks: &[(Digest, String)],
    ) -> Result<Kept> {
        only_writers(speaker, "learn from transcripts")?;
        let uses: Vec<PastUse> = findings.past_uses().cloned().collect();
        self.store().keep_past_uses(&uses).await?;
        let corrections = self.keep_corrections(findings).await?;
        let lessons: Vec<Lesson> = findings.lessons().into_iter().cloned().collect();
        let dropped = self.book.learning().store().keep_lessons(&lessons).await?;
        self.store().set_bookmarks(bookmarks, self.book.now()).await?;
        Ok(Kept { lessons: lessons.len(), corrections, dropped })
    }

    /// Notes that the user lets these sources be read from now on, without being asked again.
    pub async fn allow(self, speaker: &Speaker, sources: &[Digest]) -> Result<()> {
        only_writers(speaker, "learn from transcripts")?;
        Ok(self.store().allow_sources(sources).await?)
    }

    /// The sources that were [allowed](Self::allow).
    pub async fn allowed(self) -> Result<Vec<Digest>> {
        Ok(self.store().allowed_sources().await?)
    }

    /// Erases all that came from transcripts, in every project, and the leave to read them. That
    /// takes [every lesson](Learning::forget_lessons).
    pub async fn forget(self, speaker: &Speaker) -> Result<Forgotten> {
        let learning = self.book.learning();
        let lessons = learning.forget_lessons(speaker).await?;
        let mut corrections = 0;
        for (scope, id) in self.store().past_corrections().await?.into_values() {
            corrections += learning.store().forget(&Forget::One(vec![scope], id)).await?.feedback;
        }
        let uses = self.store().clear_history().await?;
        Ok(Forgotten { lessons, uses, corrections })
    }

    async fn keep_corrections(self, findings: &Findings) -> Result<usize> {
        let feedback = self.book.learning().store();
        let known_turns = self.store().past_corrections().await?;
        // The hook may have recorded it, in a conversation that the journal has since folded away.
        let scopes: HashSet<_> =
            findings.corrections().map(|(_, it)| it.session.scope.clone()).collect();
        let recorded = feedback.list(&Vec::from_iter(scopes)).await?;
        let is_recorded = |new: &Feedback| {
            recorded.iter().any(|old| old.session == new.session && old.text == new.text)
        };

        let mut kept = 0;
        for (turn, correction) in findings.corrections() {
            if !known_turns.contains_key(&turn) && !is_recorded(correction) {
                let id = feedback.record(correction).await?;
                self.store().note_correction(turn, &correction.session.scope, id).await?;
                kept += 1;
            }
        }
        Ok(kept)
    }

    pub(super) fn store(self) -> &'a dyn HistoryStore {
        &*self.book.0.stores.history
    }
}
