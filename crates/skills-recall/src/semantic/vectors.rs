//! Embeds each version of a skill once.

use std::{
    fmt,
    ops::ControlFlow,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use skills_core::{BoxError, Catalog, Digest, Embedder, Entry};

use super::{
    Meanings,
    file::{Key, Store},
    passages,
    vector::{self, Vector},
};

/// Part of the file's name. Raise it when the passages or the records change.
const VERSION: u32 = 1;

/// Skills that are embedded, saved and reported together.
const STEP: usize = 8;

/// Vectors kept for other libraries and older versions before they are dropped: 20 MB for MiniLM.
const SPARE: usize = 50_000;

/// The vectors that one model gave for skills, by their content. Its methods block, though none
/// waits for a [`fill`](Self::fill) on another thread to finish.
pub struct Vectors {
    embedder: Arc<dyn Embedder>,
    store: Mutex<Store>,
}

impl Vectors {
    /// Keeps vectors in a file in `folder`, or else only in memory. Libraries, models and
    /// processes can share a folder. A file that is damaged or cannot be written costs only time.
    pub fn open(embedder: Arc<dyn Embedder>, folder: Option<&Path>) -> Self {
        let name = format!("{VERSION}-{}", Digest::of(embedder.id()));
        Self { embedder, store: Store::at(folder.map(|folder| folder.join(name))).into() }
    }

    /// The model.
    #[doc(hidden)]
    pub fn embedder(&self) -> &Arc<dyn Embedder> {
        &self.embedder
    }

    /// How many of the catalog's skills have no vector yet.
    pub fn missing(&self, catalog: &Catalog) -> usize {
        self.lacking(catalog.entries()).len()
    }

    /// Embeds the skills that have no vector yet, and saves them a few at a time, so that a run
    /// that is stopped or killed keeps its work.
    ///
    /// Before each step and after the last, `progress` is told how many are done and how many
    /// there are, and may stop the run. With nothing to do, it is not called.
    pub fn fill(
        &self,
        catalog: &Catalog,
        mut progress: impl FnMut(usize, usize) -> ControlFlow<()>,
    ) -> Result<(), BoxError> {
        let lacking = self.lacking(catalog.entries());
        if lacking.is_empty() {
            return Ok(());
        }
        if self.store().vectors.len() > catalog.entries().len() + SPARE {
            self.store().keep_only(&Vec::from_iter(catalog.entries().iter().map(key)));
        }
        for (step, entries) in lacking.chunks(STEP).enumerate() {
            if progress(step * STEP, lacking.len()).is_break() {
                return Ok(());
            }
            // Another thread or process may have done these meanwhile.
            let vectors = self.embed(&self.lacking(entries.iter().copied()))?;
            self.store().add(vectors);
        }
        let _ = progress(lacking.len(), lacking.len());
        Ok(())
    }

    /// The catalog's vectors, if every skill has one. With fewer, some would rank unfairly low.
    pub fn meanings(&self, catalog: &Catalog) -> Option<Meanings> {
        let mut store = self.store();
        store.refresh();
        let vectors = catalog.entries().iter().map(|entry| store.vectors.get(&key(entry)).cloned());
        Some(Meanings { embedder: self.embedder.clone(), vectors: vectors.collect::<Option<_>>()? })
    }

    fn lacking<'c>(&self, entries: impl IntoIterator<Item = &'c Entry>) -> Vec<&'c Entry> {
        let mut store = self.store();
        store.refresh();
        entries.into_iter().filter(|entry| !store.vectors.contains_key(&key(entry))).collect()
    }

    /// Leaves out a skill whose file has changed since the scan. The next catalog has it.
    fn embed(&self, entries: &[&Entry]) -> Result<Vec<(Key, Vector)>, BoxError> {
        let skills = entries.iter().filter_map(|entry| Some((key(entry), passages::of(entry)?)));
        let skills: Vec<_> = skills.collect();
        let texts: Vec<_> = skills.iter().flat_map(|skill| &skill.1).map(String::as_str).collect();
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let mut vectors = vector::embed(&*self.embedder, &texts)?.into_iter();
        let mut next = |count| Vector::mean(&Vec::from_iter(vectors.by_ref().take(count)));
        Ok(skills.iter().map(|(key, passages)| (*key, next(passages.len()))).collect())
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Vectors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vectors").field("model", &self.embedder.id()).finish_non_exhaustive()
    }
}

/// The name is embedded too, and comes from the folder rather than from the file.
fn key(entry: &Entry) -> Key {
    Digest::of([&entry.digest().to_bytes(), entry.name().as_str().as_bytes()].concat()).to_bytes()
}
