//! Keeps a session's prompt the same, byte for byte, so that providers can cache it.

use std::sync::Arc;

use skills_context::{Prompt, Roster};
use skills_core::{Catalog, Speaker, StoreError, journal::Event};

use crate::{Result, Session, error::blocking};

impl Session {
    /// The system prompt. Every call gives the same bytes, and turns tell of later changes.
    ///
    /// While the state cannot be reached, it is rendered afresh.
    pub async fn prompt(&self) -> Result<Prompt> {
        self.stable_prompt(None).await
    }

    /// Like [`prompt`](Self::prompt), where one speaker has the conversation to themselves.
    pub async fn prompt_for(&self, speaker: &Speaker) -> Result<Prompt> {
        self.stable_prompt(Some(speaker)).await
    }

    async fn stable_prompt(&self, speaker: Option<&Speaker>) -> Result<Prompt> {
        loop {
            let revision = match self.kept_prompt().await {
                Ok((_, Some(prompt))) => return Ok(prompt),
                Ok((revision, None)) => Some(revision),
                Err(_) => None,
            };
            let catalog = self.book.catalog().await;
            let (prompt, _) = self.book.prompt(&catalog, speaker).await?;
            let Some(revision) = revision else { return Ok(prompt) };
            // If another process stored its prompt first, both must use that one.
            let lost_race =
                matches!(self.keep(&prompt, Arc::new(catalog), revision).await, Ok(false));
            if !lost_race {
                return Ok(prompt);
            }
        }
    }

    /// The session's revision, and its prompt if it has one.
    pub(super) async fn kept_prompt(&self) -> Result<(u64, Option<Prompt>), StoreError> {
        let log = self.log().await?;
        let Some(digest) = log.prompt() else { return Ok((log.revision, None)) };
        let json = self.journal().snapshot(digest).await?;
        Ok((log.revision, json.and_then(|json| serde_json::from_str(&json).ok())))
    }

    /// Stores the prompt. `false` if the session is no longer at `revision`.
    async fn keep(&self, prompt: &Prompt, catalog: Arc<Catalog>, revision: u64) -> Result<bool> {
        let journal = self.journal();
        let now = self.book.now();
        let json = serde_json::to_string(prompt).map_err(StoreError::new)?;
        let roster = roster_of(&catalog).await?;
        let prompted = Event::Prompted {
            prompt: journal.keep_snapshot(&json, now).await?,
            roster: journal.keep_snapshot(roster.as_str(), now).await?,
        };
        let held = prompt.always_on.iter().filter_map(|name| catalog.get(name));
        let bodies = held.map(|entry| (entry.name().clone(), entry.digest())).collect();
        let always_on = Event::AlwaysOn { bodies, is_in_prompt: true };
        Ok(journal.append(&self.key, Some(revision), &[prompted, always_on], now).await?)
    }
}

/// The skills that a prompt for `catalog` offers. It takes a pass over the whole library.
pub(super) async fn roster_of(catalog: &Arc<Catalog>) -> Result<Roster> {
    let catalog = Arc::clone(catalog);
    blocking(move || Roster::of(&catalog)).await
}
