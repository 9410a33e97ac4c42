//! Where facts are kept.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use jiff::{Timestamp, civil::Date};
use skills_core::{StoreError, async_trait};

use crate::{Fact, Record};

/// What adding a fact did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Added {
    /// It is new.
    New,
    /// It was there already.
    Known,
    /// It was there as a note and is now core, or the reverse.
    Reclassified,
}

/// Storage for each speaker's facts. Every operation is all or nothing, and reaches one speaker's
/// facts alone. Times are kept to the millisecond.
#[async_trait]
pub trait FactStore: Send + Sync {
    /// Stores a fact. If one with its [identity](Fact::identity) is there, it is replaced only
    /// if its kind differs, and keeps its number and time.
    async fn add(&self, speaker: &str, fact: &Fact, at: Timestamp) -> Result<Added, StoreError>;

    /// All of a speaker's facts, oldest first.
    async fn facts(&self, speaker: &str) -> Result<Vec<Record>, StoreError>;

    /// Those that are [current](crate::Kind::is_current), oldest first.
    async fn current(&self, speaker: &str, today: Date) -> Result<Vec<Record>, StoreError> {
        let mut records = self.facts(speaker).await?;
        records.retain(|record| record.fact.kind().is_current(today));
        Ok(records)
    }

    /// Removes those of these facts that are the speaker's.
    async fn remove(&self, speaker: &str, ids: &[i64]) -> Result<(), StoreError>;

    /// Removes all of a speaker's facts, and says how many there were.
    async fn erase(&self, speaker: &str) -> Result<u64, StoreError>;
}

/// A [`FactStore`] that lasts as long as the process.
#[derive(Debug, Default)]
pub struct MemoryFactStore(Mutex<Table>);

#[derive(Debug, Default)]
struct Table {
    last_id: i64,
    speakers: HashMap<String, Vec<Record>>,
}

impl MemoryFactStore {
    fn table(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl FactStore for MemoryFactStore {
    async fn add(&self, speaker: &str, fact: &Fact, at: Timestamp) -> Result<Added, StoreError> {
        let Table { last_id, speakers } = &mut *self.table();
        let records = speakers.entry(speaker.to_owned()).or_default();
        let identity = fact.identity();
        Ok(match records.iter_mut().find(|record| record.fact.identity() == identity) {
            Some(known) if known.fact.kind() == fact.kind() => Added::Known,
            Some(known) => {
                known.fact = fact.clone();
                Added::Reclassified
            }
            None => {
                *last_id += 1;
                records.push(Record::new(*last_id, fact.clone(), at));
                Added::New
            }
        })
    }

    async fn facts(&self, speaker: &str) -> Result<Vec<Record>, StoreError> {
        Ok(self.table().speakers.get(speaker).cloned().unwrap_or_default())
    }

    async fn remove(&self, speaker: &str, ids: &[i64]) -> Result<(), StoreError> {
        if let Some(records) = self.table().speakers.get_mut(speaker) {
            records.retain(|record| !ids.contains(&record.id));
        }
        Ok(())
    }

    async fn erase(&self, speaker: &str) -> Result<u64, StoreError> {
        Ok(self.table().speakers.remove(speaker).map_or(0, |records| records.len() as u64))
    }
}
