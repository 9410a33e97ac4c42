//! What a host does with memory.

use std::sync::Arc;

use jiff::{Timestamp, civil::Date, tz::TimeZone};
use skills_core::StoreError;

use crate::{
    Added, Block, Fact, FactStore, Record,
    quote::{self, Quoted},
    search,
};

const DEFAULT_BUDGET: usize = 1000;

/// Every speaker's memory. A speaker is named by the host's [id](skills_core::Speaker::id).
#[derive(Clone)]
pub struct Memory {
    store: Arc<dyn FactStore>,
    zone: TimeZone,
    budget: usize,
}

impl Memory {
    /// Memory in this store, with days in UTC and a block of at most 1,000 tokens.
    pub fn new(store: Arc<dyn FactStore>) -> Self {
        Self { store, zone: TimeZone::UTC, budget: DEFAULT_BUDGET }
    }

    /// Sets the time zone that decides which day it is.
    pub fn time_zone(self, zone: TimeZone) -> Self {
        Self { zone, ..self }
    }

    /// Sets the most [tokens](skills_core::text::tokens) that a block may have. The date, and the
    /// word that facts were left out, are there whatever the budget.
    pub fn budget(self, tokens: usize) -> Self {
        Self { budget: tokens, ..self }
    }

    /// What a model is told with each of this speaker's messages.
    pub async fn block(&self, speaker: &str, now: Timestamp) -> Result<Block, StoreError> {
        let now = now.to_zoned_datetime(self.zone.clone());
        let records = self.store.current(speaker, now.date()).await?;
        Ok(Block::render(&records, &now, self.budget))
    }

    /// Stores a fact, once.
    pub async fn add(
        &self,
        speaker: &str,
        fact: &Fact,
        now: Timestamp,
    ) -> Result<Added, StoreError> {
        self.store.add(speaker, fact, now).await
    }

    /// All of a speaker's facts, oldest first.
    pub async fn list(&self, speaker: &str) -> Result<Vec<Record>, StoreError> {
        self.store.facts(speaker).await
    }

    /// The facts that match any keyword of the query, best first.
    pub async fn search(&self, speaker: &str, query: &str) -> Result<Vec<Record>, StoreError> {
        Ok(search::rank(self.list(speaker).await?, query))
    }

    /// Removes all of a speaker's facts, and says how many there were.
    pub async fn erase(&self, speaker: &str) -> Result<u64, StoreError> {
        self.store.erase(speaker).await
    }

    /// Removes the facts that a text quotes.
    pub(crate) async fn remove(&self, speaker: &str, text: &str) -> Result<Quoted, StoreError> {
        let quoted = quote::find(self.list(speaker).await?, text);
        if let Quoted::Facts(records) = &quoted {
            let ids: Vec<_> = records.iter().map(|record| record.id).collect();
            self.store.remove(speaker, &ids).await?;
        }
        Ok(quoted)
    }

    pub(crate) fn today(&self, now: Timestamp) -> Date {
        self.zone.to_datetime(now).date()
    }
}
