//! Reads the sources and the state into one annotated catalog, and keeps its index in step.

mod index_files;

use std::{
    cmp::Reverse,
    sync::{Arc, Mutex, PoisonError},
};

use skills_core::{Catalog, Entry, HiddenBy, Layer, StoreError};
use skills_loader::Loader;
use skills_recall::Index;

pub(crate) use self::index_files::IndexFiles;
use crate::{Result, Skillbook, Snapshot, error::blocking, state};

pub(crate) struct Library {
    loader: Loader,
    index_files: Option<IndexFiles>,
    /// The index of the last snapshot, which the next one starts from.
    index: Mutex<Option<Index>>,
}

impl Library {
    pub(crate) fn new(loader: Loader, index_files: Option<IndexFiles>) -> Self {
        Self { loader, index_files, index: Mutex::default() }
    }

    /// This blocks.
    fn index(&self, catalog: Arc<Catalog>) -> Index {
        let mut latest = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        let index = match (&self.index_files, latest.as_ref()) {
            (Some(files), earlier) => {
                let files_before = files.count();
                let index = Index::split_among(|entry| files.of(entry), catalog, earlier);
                if files.count() > files_before {
                    files.remove_abandoned();
                }
                index
            }
            (None, Some(earlier)) => earlier.synced(catalog),
            (None, None) => Index::build(catalog),
        };
        latest.insert(index).clone()
    }
}

/// The skills, and whether the state answered. If not, nothing else waits for it in this turn.
pub(crate) struct Loaded {
    pub(crate) catalog: Catalog,
    pub(crate) has_state: bool,
}

impl Skillbook {
    /// The skills as they are now, with their usage. Those never seen before count as seen now.
    ///
    /// Whatever fails, the state included, is among the catalog's problems.
    pub async fn catalog(&self) -> Catalog {
        let Loaded { catalog, has_state } = self.load().await;
        if !has_state {
            return catalog;
        }
        match self.with_usage(&catalog).await {
            Ok(catalog) => catalog,
            Err(error) => catalog.with_problems([state::unavailable(&error)]),
        }
    }

    /// The skills as they are now, without their usage but ready to be ranked. Records nothing.
    pub async fn snapshot(&self) -> Result<Snapshot> {
        let Loaded { catalog, has_state } = self.load().await;
        self.index(catalog, has_state).await
    }

    /// Like [`snapshot`](Self::snapshot), as a colleague would see the project: without the skills
    /// of the user's own folders, and with those that they shadow.
    pub async fn project_snapshot(&self) -> Result<Snapshot> {
        let Loaded { catalog, has_state } = self.load().await;
        let shadowed = catalog.hidden().iter().filter(|hidden| hidden.by == HiddenBy::Shadowing);
        let mut shadowed: Vec<&Entry> = shadowed.map(|hidden| &hidden.entry).collect();
        // Of several with one name, a catalog keeps the first.
        shadowed.sort_by_key(|entry| Reverse(entry.layer));
        let entries = catalog.entries().iter().chain(shadowed);
        let shared: Catalog = entries.filter(|entry| entry.layer != Layer::User).cloned().collect();
        // Not through the index files, which are to go on holding the whole library.
        self.ranked(Arc::new(shared), has_state, |_, catalog| Index::build(catalog)).await
    }

    pub(crate) async fn load(&self) -> Loaded {
        let loader = &self.0.library.loader;
        match self.with_records(loader).await {
            Ok(catalog) => Loaded { catalog: self.switched(catalog).await, has_state: true },
            Err(error) => {
                let catalog = loader.load().await.with_problems([state::unavailable(&error)]);
                Loaded { catalog: self.switched(catalog).await, has_state: false }
            }
        }
    }

    #[cfg(not(feature = "registry"))]
    async fn with_records(&self, loader: &Loader) -> Result<Catalog> {
        Ok(loader.load().await)
    }

    /// The catalog, ready to be ranked. Without the state, that is without the lessons.
    pub(crate) async fn index(
        &self,
        catalog: impl Into<Arc<Catalog>>,
        has_state: bool,
    ) -> Result<Snapshot> {
        self.ranked(catalog.into(), has_state, Library::index).await
    }

    async fn ranked(
        &self,
        catalog: Arc<Catalog>,
        has_state: bool,
        index: fn(&Library, Arc<Catalog>) -> Index,
    ) -> Result<Snapshot> {
        let lessons = if has_state { self.lesson_index().await } else { Ok(Arc::default()) };
        let outage = lessons.as_ref().err().map(state::unavailable);
        let book = self.clone();
        blocking(move || {
            let meanings = book.meanings(&catalog);
            let index = index(&book.0.library, catalog);
            Snapshot::new(book.recaller(index, lessons.unwrap_or_default()), meanings, outage)
        })
        .await
    }

    #[cfg(not(feature = "feedback"))]
    async fn lesson_index(&self) -> Result<Arc<skills_recall::Lessons>> {
        Ok(Arc::default())
    }

    async fn with_usage(&self, catalog: &Catalog) -> Result<Catalog, StoreError> {
        let now = self.now();
        let mut usage = self.journal().usage(self.scopes()).await?;
        let keys = catalog.entries().iter().map(Entry::key);
        let new: Vec<_> = keys.filter(|key| !usage.contains_key(key)).collect();
        if !new.is_empty() {
            self.journal().sight(&new, now).await?;
            new.into_iter().for_each(|key| usage.entry(key).or_default().first_seen = Some(now));
        }
        let pushes = self.journal().pushes(self.scopes()).await?;
        Ok(catalog.clone().annotated(|entry, notes| {
            let key = entry.key();
            notes.usage = usage.get(&key).copied().unwrap_or_default();
            notes.pushes = pushes.get(&key).copied().unwrap_or_default();
        }))
    }
}
