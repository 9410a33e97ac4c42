//! Keeps the index of the lessons in step with the state, so that a turn need not read them all.

use std::{
    ops::ControlFlow,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use skills_core::Digest;
use skills_feedback::{Lesson, lesson::Origin};
use skills_recall::{Example, Lessons};

use crate::{Result, Skillbook, error::blocking, semantic::model_failed};

/// The index that was last used in this process.
#[derive(Default)]
pub(crate) struct LessonIndex(Mutex<Option<Indexed>>);

#[derive(Clone)]
struct Indexed {
    lessons: Arc<Lessons>,
    /// The version of the stored lessons that it was made from.
    version: Digest,
}

impl LessonIndex {
    /// The lessons as they are now. A few new ones are embedded in passing.
    pub(crate) async fn current(&self, book: &Skillbook) -> Result<Arc<Lessons>> {
        let version = book.in_time(book.learning().lessons_version()).await?;
        let owned = book.clone();
        if let Some(kept) = blocking(move || kept(&owned)).await?
            && kept.version == version
        {
            return Ok(kept.lessons);
        }
        let one_step = |done, _| match done {
            0 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        };
        // A model that fails here fails for the message too, which is where it is reported.
        let (lessons, _) = update(book, one_step).await?;
        Ok(lessons)
    }

    /// Embeds the lessons that have no vector, for as long as `progress` lets it.
    pub(crate) async fn embed(
        &self,
        book: &Skillbook,
        progress: impl FnMut(usize, usize) -> ControlFlow<()> + Send + 'static,
    ) -> Result<()> {
        match update(book, progress).await {
            Ok((_, embedded)) => embedded,
            // While the state is out there are no lessons, and the skills are ready all the same.
            Err(_) => Ok(()),
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Indexed>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Indexes the lessons, and embeds those without a vector for as long as `progress` lets it. The
/// second value is whether the model worked.
async fn update(
    book: &Skillbook,
    progress: impl FnMut(usize, usize) -> ControlFlow<()> + Send + 'static,
) -> Result<(Arc<Lessons>, Result<()>)> {
    // Read first: if a lesson comes between the two, the next turn sees another version.
    let version = book.in_time(book.learning().lessons_version()).await?;
    let stored = book.in_time(book.learning().lessons()).await?;
    let book = book.clone();
    blocking(move || {
        let examples: Vec<Example> = stored.into_iter().map(example).collect();
        let earlier = kept(&book).map(|kept| kept.lessons).unwrap_or_default();
        let mut lessons = earlier.synced(&examples);
        let mut embedded = Ok(());
        if let Some(embedder) = book.embeddings().embedder().filter(|_| !lessons.is_empty()) {
            embedded = lessons.embed(&examples, &*embedder, progress);
        }
        let lessons = keep(&book, lessons, version);
        (lessons, embedded.map_err(|error| model_failed(error).into()))
    })
    .await
}

/// The index in memory, or else the one in the cache. This blocks.
fn kept(book: &Skillbook) -> Option<Indexed> {
    let mut latest = book.0.lesson_index.lock();
    if latest.is_none() {
        let (lessons, version) = Lessons::open(&cache_file(book)?)?;
        *latest = Some(Indexed { lessons: Arc::new(lessons), version });
    }
    latest.clone()
}

/// This blocks.
fn keep(book: &Skillbook, lessons: Lessons, version: Digest) -> Arc<Lessons> {
    if let Some(file) = cache_file(book) {
        // A cache that cannot be written costs only time.
        let _ = lessons.save(&file, version);
    }
    let lessons = Arc::new(lessons);
    *book.0.lesson_index.lock() = Some(Indexed { lessons: Arc::clone(&lessons), version });
    lessons
}

fn cache_file(book: &Skillbook) -> Option<PathBuf> {
    Some(book.library().cache_dir()?.join("lessons").join("index"))
}

fn example(lesson: Lesson) -> Example {
    let mut example = Example::new(lesson.text.as_str(), lesson.skills, lesson.scope);
    example.is_sampled = matches!(lesson.origin, Origin::Example | Origin::ModelLabelled);
    example.is_made_up = lesson.origin == Origin::ModelWritten;
    example
}
