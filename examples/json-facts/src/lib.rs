//! Keeps each speaker's facts in one JSON file, in place of Skillbook's database.
//!
//! Give it to `Builder::fact_store`, as `tests/store.rs` does.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skills_core::{BoxError, StoreError, async_trait};
use skills_memory::{Added, Fact, FactStore, Kind, Record};
use tempfile::NamedTempFile;

/// The store. Several processes may share one.
pub struct JsonFacts {
    folder: PathBuf,
}

impl JsonFacts {
    /// A store whose file is `facts.json` in this folder, which must exist.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// Runs `work` on the file's contents, off the runtime's threads.
    async fn transaction<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Contents) -> Result<T, BoxError> + Send + 'static,
    ) -> Result<T, StoreError> {
        let folder = self.folder.clone();
        let task = tokio::task::spawn_blocking(move || edit_file(&folder, work));
        task.await.map_err(StoreError::new)?.map_err(|error| {
            StoreError::new(format!("cannot use the facts in {}: {error}", self.folder.display()))
        })
    }
}

#[async_trait]
impl FactStore for JsonFacts {
    async fn add(&self, speaker: &str, fact: &Fact, at: Timestamp) -> Result<Added, StoreError> {
        let speaker = speaker.to_owned();
        let fact = fact.clone();
        self.transaction(move |contents| contents.add(speaker, &fact, at)).await
    }

    async fn facts(&self, speaker: &str) -> Result<Vec<Record>, StoreError> {
        let speaker = speaker.to_owned();
        self.transaction(move |contents| {
            let rows = contents.speakers.get(&speaker).into_iter().flatten();
            rows.map(Row::to_record).collect()
        })
        .await
    }

    async fn remove(&self, speaker: &str, ids: &[i64]) -> Result<(), StoreError> {
        let speaker = speaker.to_owned();
        let ids = ids.to_vec();
        self.transaction(move |contents| {
            if let Some(rows) = contents.speakers.get_mut(&speaker) {
                rows.retain(|row| !ids.contains(&row.id));
            }
            Ok(())
        })
        .await
    }

    async fn erase(&self, speaker: &str) -> Result<u64, StoreError> {
        let speaker = speaker.to_owned();
        self.transaction(move |contents| {
            let rows = contents.speakers.remove(&speaker).unwrap_or_default();
            Ok(rows.len() as u64)
        })
        .await
    }
}

/// Reads the file, lets `work` change the contents, and saves them: all or nothing.
fn edit_file<T>(
    folder: &Path,
    work: impl FnOnce(&mut Contents) -> Result<T, BoxError>,
) -> Result<T, BoxError> {
    // Saving replaces the file itself, so the lock is on another. It lasts until this returns.
    let lock = File::create(folder.join("facts.lock"))?;
    lock.lock()?;

    let path = folder.join("facts.json");
    let before: Contents = match fs::read(&path) {
        Ok(bytes) => serde_json::from_slice(&bytes)?,
        Err(error) if error.kind() == ErrorKind::NotFound => Contents::default(),
        Err(error) => return Err(error.into()),
    };
    let mut after = before.clone();
    let answer = work(&mut after)?;

    if after != before {
        let mut draft = NamedTempFile::new_in(folder)?;
        draft.write_all(&serde_json::to_vec_pretty(&after)?)?;
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
    }
    Ok(answer)
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Contents {
    /// Kept apart from the rows, since the number of a removed fact must not be given out again.
    last_id: i64,
    speakers: BTreeMap<String, Vec<Row>>,
}

impl Contents {
    fn add(&mut self, speaker: String, fact: &Fact, at: Timestamp) -> Result<Added, BoxError> {
        let rows = self.speakers.entry(speaker).or_default();
        for row in rows.iter_mut() {
            let known = row.to_record()?.fact;
            if known.identity() != fact.identity() {
                continue;
            }
            if known.kind() == fact.kind() {
                return Ok(Added::Known);
            }
            *row = Row::new(row.id, fact, row.added_at);
            return Ok(Added::Reclassified);
        }
        self.last_id += 1;
        rows.push(Row::new(self.last_id, fact, at));
        Ok(Added::New)
    }
}

/// One fact, as the file spells it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Row {
    id: i64,
    text: String,
    kind: String,
    date: Option<String>,
    added_at: Timestamp,
}

impl Row {
    fn new(id: i64, fact: &Fact, added_at: Timestamp) -> Self {
        Self {
            id,
            text: fact.text().to_owned(),
            kind: fact.kind().name().to_owned(),
            date: fact.kind().date().map(|date| date.to_string()),
            added_at,
        }
    }

    fn to_record(&self) -> Result<Record, BoxError> {
        let kind = Kind::parse(&self.kind, self.date.as_deref())?;
        Ok(Record::new(self.id, Fact::new(&self.text, kind)?, self.added_at))
    }
}
