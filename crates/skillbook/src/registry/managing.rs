//! A person's own commands, which need no further consent.

use skills_core::{Catalog, Change, Speaker};
use skills_registry::{Action, Outcome, Undone};

use crate::{Result, Skillbook};

impl Skillbook {
    /// Imports, deletes, pins, disables or links a skill, or changes an agent or a group.
    pub async fn perform(&self, speaker: &Speaker, action: Action) -> Result<Outcome> {
        let catalog = self.load().await.catalog;
        let outcome = self.registry().perform(self.request(speaker, &catalog), action).await?;
        Ok(self.sighted(outcome).await)
    }

    /// Sends edits of skills down the write path. One that needs a yes waits as a proposal.
    pub async fn submit(&self, speaker: &Speaker, change: Change) -> Result<Outcome> {
        let catalog = self.load().await.catalog;
        let outcome = self.registry().submit(self.request(speaker, &catalog), change).await?;
        Ok(self.sighted(outcome).await)
    }

    /// Applies exactly what a proposal showed, unless that has become stale.
    pub async fn approve(&self, speaker: &Speaker, id: i64) -> Result<Outcome> {
        let catalog = self.load().await.catalog;
        let outcome = self.registry().approve(self.request(speaker, &catalog), id).await?;
        Ok(self.sighted(outcome).await)
    }

    /// Turns a proposal down.
    pub async fn reject(&self, speaker: &Speaker, id: i64, reason: Option<&str>) -> Result<()> {
        Ok(self.registry().reject(self.request(speaker, &Catalog::default()), id, reason).await?)
    }

    /// Reverts change `id`, or else the latest one. The changes of one dream count as one.
    pub async fn undo(&self, speaker: &Speaker, id: Option<i64>) -> Result<Undone> {
        Ok(self.registry().undo(self.request(speaker, &Catalog::default()), id).await?)
    }

    /// A new skill's age starts now, and not when somebody next lists it.
    async fn sighted(&self, outcome: Outcome) -> Outcome {
        if matches!(outcome, Outcome::Applied { .. }) {
            self.catalog().await;
        }
        outcome
    }
}
