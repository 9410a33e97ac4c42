//! The handle through which a person changes the library.

use skills_core::{Catalog, Change, Speaker};
use skills_registry::{Action, Call, Outcome, Registry, Undone};

use crate::{Result, Skillbook};

/// Changes a [`Skillbook`]'s library for a person: edits, answers to proposals, and undo.
///
/// [`Skillbook::changes`] gives it. A model's changes go through
/// [`Session::call`](crate::Session::call) instead. Both take the same path: a change is
/// validated, applied all or nothing, and recorded so that it can be undone.
#[derive(Clone, Copy, Debug)]
pub struct Changes<'a> {
    pub(crate) book: &'a Skillbook,
}

impl Skillbook {
    /// Changes its library for a person: edits, answers to proposals, and undo.
    pub fn changes(&self) -> Changes<'_> {
        Changes { book: self }
    }
}

impl<'a> Changes<'a> {
    /// Imports, deletes, pins, disables or links a skill, or changes an agent or a group.
    pub async fn perform(self, speaker: &Speaker, action: Action) -> Result<Outcome> {
        let catalog = self.book.load_catalog().await.catalog;
        #[cfg(feature = "supply")]
        let action = crate::supply::with_lock(self.book, &catalog, action).await?;
        let outcome = self.registry().perform(self.request(speaker, &catalog), action).await?;
        self.note_new_skills(&outcome).await;
        Ok(outcome)
    }

    /// Submits edits of skills. A change that needs consent waits as a proposal.
    pub async fn submit(self, speaker: &Speaker, change: Change) -> Result<Outcome> {
        let catalog = self.book.load_catalog().await.catalog;
        let outcome = self.registry().submit(self.request(speaker, &catalog), change).await?;
        self.note_new_skills(&outcome).await;
        Ok(outcome)
    }

    /// Applies exactly what a proposal showed, unless that has become stale.
    pub async fn approve(self, speaker: &Speaker, id: i64) -> Result<Outcome> {
        let catalog = self.book.load_catalog().await.catalog;
        let outcome = self.registry().approve(self.request(speaker, &catalog), id).await?;
        self.note_new_skills(&outcome).await;
        Ok(outcome)
    }

    /// Turns a proposal down.
    pub async fn reject(self, speaker: &Speaker, id: i64, reason: Option<&str>) -> Result<()> {
        Ok(self.registry().reject(self.request(speaker, &Catalog::default()), id, reason).await?)
    }

    /// Reverts change `id`, or else the latest one. The changes of one dream count as one.
    pub async fn undo(self, speaker: &Speaker, id: Option<i64>) -> Result<Undone> {
        Ok(self.registry().undo(self.request(speaker, &Catalog::default()), id).await?)
    }

    /// The registry itself, which lists the proposals, the history, the agents and the groups.
    pub fn registry(self) -> &'a Registry {
        &self.book.0.registry
    }

    /// What the [registry](Self::registry) needs to know of a request that is made now.
    pub fn request(self, speaker: &'a Speaker, catalog: &'a Catalog) -> Call<'a> {
        let mut call = Call::new(speaker, catalog, self.book.now());
        call.agent = self.book.agent();
        call
    }

    /// A new skill's age starts now, and not when somebody next lists it.
    async fn note_new_skills(self, outcome: &Outcome) {
        if matches!(outcome, Outcome::Applied { .. }) {
            self.book.catalog().await;
        }
    }
}
