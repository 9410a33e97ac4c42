//! Makes a catalog ready to be ranked: the second step of a turn.

mod index_files;

use std::sync::{Arc, Mutex, PoisonError};

use skills_core::Catalog;
use skills_recall::{Index, Lessons};

pub(crate) use self::index_files::IndexFiles;
use crate::{Result, Skillbook, Snapshot, catalog::Loaded, error::blocking, state};

/// Keeps the index of the skills' words in step with the catalog.
pub(crate) struct Indexer {
    /// Where it is kept between processes, if there is a cache folder.
    files: Option<IndexFiles>,
    /// The index of the last snapshot, which the next one starts from.
    latest: Mutex<Option<Index>>,
}

impl Indexer {
    pub(crate) fn new(files: Option<IndexFiles>) -> Self {
        Self { files, latest: Mutex::default() }
    }

    /// This blocks.
    fn update(&self, catalog: Arc<Catalog>) -> Index {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let index = match (&self.files, latest.as_ref()) {
            (Some(files), earlier) => {
                let files_before = files.count();
                let index = Index::split_among(|entry| files.of(entry), catalog, earlier);
                // The cache grows only when a file is added, so that is the time to tidy it.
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

impl Skillbook {
    /// The skills as they are now, without their usage but ready to be ranked. Records nothing.
    pub async fn snapshot(&self) -> Result<Snapshot> {
        let Loaded { catalog, has_state } = self.load_catalog().await;
        self.index(catalog, has_state).await
    }

    /// The catalog, ready to be ranked. Without the state, that is without the lessons.
    pub(crate) async fn index(
        &self,
        catalog: impl Into<Arc<Catalog>>,
        has_state: bool,
    ) -> Result<Snapshot> {
        self.index_with(catalog.into(), has_state, Indexer::update).await
    }

    /// Like [`index`](Self::index), for a catalog that is not the whole library, and so must not
    /// take its place in the index files.
    pub(crate) async fn index_apart(&self, catalog: Catalog, has_state: bool) -> Result<Snapshot> {
        self.index_with(Arc::new(catalog), has_state, |_, catalog| Index::build(catalog)).await
    }

    /// A snapshot of an index that was made elsewhere, such as an edited one.
    #[cfg(feature = "registry")]
    pub(crate) async fn snapshot_of(&self, index: Index) -> Result<Snapshot> {
        self.index_with(index.catalog().clone(), true, |_, _| index).await
    }

    async fn index_with(
        &self,
        catalog: Arc<Catalog>,
        has_state: bool,
        make_index: impl FnOnce(&Indexer, Arc<Catalog>) -> Index + Send + 'static,
    ) -> Result<Snapshot> {
        let mut lessons = Arc::<Lessons>::default();
        let mut outage = None;
        if has_state {
            match self.0.lesson_index.current(self).await {
                Ok(current) => lessons = current,
                Err(error) => outage = Some(state::unavailable(&error)),
            }
        }

        let book = self.clone();
        blocking(move || {
            let meanings = book.embeddings().meanings(&catalog);
            let index = make_index(&book.0.indexer, catalog);
            Snapshot::new(book.recaller(index, lessons), meanings, outage)
        })
        .await
    }
}
