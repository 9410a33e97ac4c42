//! Semantic recall: the first run, and what a snapshot does without waiting for one.

#[cfg(feature = "semantic")]
mod hugging_face;
#[cfg_attr(not(feature = "semantic"), path = "left_out/embedding_model.rs")]
mod model;

use std::{
    ops::ControlFlow,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use skills_core::{Catalog, Embedder, Problem, text::counted};
use skills_recall::semantic::{Meanings, Vectors};

use crate::{Result, Skillbook, error::blocking};

/// A snapshot embeds a few skills in passing, which keeps up with edits and installs. More than
/// this many without a vector is a first run, which is left to [`Embeddings::embed`].
const SMALL_BACKLOG: usize = 64;

/// How far [`Embeddings::embed`] has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// The model is being downloaded.
    Downloading {
        /// Bytes so far.
        done: u64,
        /// Bytes in all, if the hub says.
        total: Option<u64>,
    },
    /// Skills are being embedded.
    Embedding {
        /// Skills so far.
        done: usize,
        /// Skills that had no vector.
        total: usize,
    },
    /// Lessons are being embedded.
    EmbeddingLessons {
        /// Lessons so far.
        done: usize,
        /// Lessons that had no vector.
        total: usize,
    },
}

#[derive(Default)]
pub(crate) struct Semantic {
    given: Option<Arc<dyn Embedder>>,
    vectors: OnceLock<Vectors>,
    /// Why the last download failed, which says more than that there is no model.
    failure: Mutex<Option<Problem>>,
    /// Set while the next snapshot is to wait for a first run, and told how that goes.
    waiting: Mutex<Option<Watcher>>,
}

type Watcher = Box<dyn FnMut(Progress) + Send>;

impl Semantic {
    pub(crate) fn new(given: Option<Arc<dyn Embedder>>) -> Self {
        Self { given, ..Self::default() }
    }
}

/// The vectors that semantic recall needs, and the first run that makes them.
///
/// [`Skillbook::embeddings`] gives it. The model is the one that
/// [`Builder::embedder`](crate::Builder::embedder) was given, or else, with the feature
/// `semantic`, the one that the settings name.
#[derive(Clone, Copy, Debug)]
pub struct Embeddings<'a> {
    book: &'a Skillbook,
}

impl Skillbook {
    /// The vectors that semantic recall needs.
    pub fn embeddings(&self) -> Embeddings<'_> {
        Embeddings { book: self }
    }
}

impl<'a> Embeddings<'a> {
    /// Whether recall is to use embeddings, by the settings or because an embedder was given.
    pub fn is_on(self) -> bool {
        self.book.config().recall.semantic || self.book.0.semantic.given.is_some()
    }

    /// Does the first run of semantic recall: gets the model, embeds every skill and lesson that
    /// has no vector, and returns how many skills those were.
    ///
    /// That can take minutes, and no turn waits for it: until it is done they rank by words alone,
    /// and say so among their problems. Await it at start-up, or spawn it. Dropping the future
    /// stops the embedding, and what was done is kept.
    pub async fn embed(self, mut progress: impl FnMut(Progress) + Send + 'static) -> Result<usize> {
        if !self.is_on() {
            let help = "set `semantic = true` under [recall] in your own configuration";
            return Err(Problem::error("semantic-off", "semantic recall is off", help).into());
        }
        let book = self.book.clone();
        let catalog = book.load_catalog().await.catalog;
        // A blocking task outlives the future that waits for it, so it must look for itself
        // whether that is still there.
        let this_future = Arc::new(());
        let awaited = Arc::downgrade(&this_future);
        let is_wanted = move || awaited.upgrade().is_some();

        let (embedded, mut progress, is_wanted) = blocking(move || {
            let embedded = book.embeddings().first_run(&catalog, &mut progress, &is_wanted);
            (embedded, progress, is_wanted)
        })
        .await?;
        let embedded = embedded?;

        let report = move |done, total| {
            progress(Progress::EmbeddingLessons { done, total });
            if is_wanted() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        self.book.0.lesson_index.embed(self.book, report).await?;
        Ok(embedded)
    }

    /// Has the next turn or snapshot do what [`embed`](Self::embed) does, and wait for it.
    ///
    /// That suits a process that makes one turn, since the skills are then scanned only once. A
    /// failure comes back among the turn's problems. With semantic recall off, this does nothing.
    pub fn embed_when_needed(self, progress: impl FnMut(Progress) + Send + 'static) {
        *self.waiting() = Some(Box::new(progress));
    }

    /// Blocks until all is embedded, or until that is no longer wanted.
    fn first_run(
        self,
        catalog: &Catalog,
        progress: &mut dyn FnMut(Progress),
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<usize, Problem> {
        if self.book.0.semantic.given.is_none() {
            let fetched = model::download(self.book, progress);
            *self.download_failure() = fetched.clone().err();
            fetched?;
        }
        let mut embedded = 0;
        let report = |done, total| {
            embedded = done;
            progress(Progress::Embedding { done, total });
            if is_wanted() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        self.vectors()?.fill(catalog, report).map_err(model_failed)?;
        Ok(embedded)
    }

    /// The catalog's vectors if semantic recall is on, or why it cannot be used yet. This blocks,
    /// but unless asked to, neither for a download nor for more than a few skills.
    pub(crate) fn meanings(self, catalog: &Catalog) -> Result<Option<Meanings>, Problem> {
        if !self.is_on() {
            return Ok(None);
        }
        let waiting = self.waiting().take();
        if let Some(mut progress) = waiting {
            self.first_run(catalog, &mut progress, &|| true)?;
        }
        let vectors = self.vectors()?;
        let one_step = |done, total| match (done, total) {
            (0, ..=SMALL_BACKLOG) => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        };
        vectors.fill(catalog, one_step).map_err(model_failed)?;
        vectors.meanings(catalog).map(Some).ok_or_else(|| {
            let missing = counted(vectors.missing(catalog), "skill");
            unavailable(format!("there is no vector yet for {missing}"), FIRST_RUN)
        })
    }

    /// The model, if semantic recall is on and the model is here. This blocks.
    #[cfg_attr(not(feature = "feedback"), expect(dead_code))]
    pub(crate) fn embedder(self) -> Option<Arc<dyn Embedder>> {
        let vectors = self.is_on().then(|| self.vectors().ok())??;
        Some(Arc::clone(vectors.embedder()))
    }

    fn vectors(self) -> Result<&'a Vectors, Problem> {
        let semantic = &self.book.0.semantic;
        if let Some(vectors) = semantic.vectors.get() {
            return Ok(vectors);
        }
        let embedder = match semantic.given.clone().map_or_else(|| model::open(self.book), Ok) {
            Ok(embedder) => embedder,
            Err(problem) => return Err(self.download_failure().clone().unwrap_or(problem)),
        };
        let folder = self.book.library().cache_dir().map(|cache| cache.join("vectors"));
        Ok(semantic.vectors.get_or_init(|| Vectors::open(embedder, folder.as_deref())))
    }

    fn waiting(self) -> MutexGuard<'a, Option<Watcher>> {
        self.book.0.semantic.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn download_failure(self) -> MutexGuard<'a, Option<Problem>> {
        self.book.0.semantic.failure.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

const FIRST_RUN: &str = "run `skillbook embed`, or call `Embeddings::embed`";

pub(crate) fn model_failed(error: impl ToString) -> Problem {
    unavailable(error.to_string(), "see `model` and `semantic` under [recall] in the configuration")
}

fn unavailable(cause: String, help: &str) -> Problem {
    Problem::warning("semantic-unavailable", format!("recall goes by words alone: {cause}"), help)
}
