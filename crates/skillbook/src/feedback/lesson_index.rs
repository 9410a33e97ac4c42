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

/// The index that was last used, and the version of the lessons that it holds.
#[derive(Default)]
pub(crate) struct LessonIndex(Mutex<Option<(Arc<Lessons>, Digest)>>);

impl Skillbook {
    /// The lessons as they are now. A few new ones are embedded in passing.
    pub(crate) async fn lesson_index(&self) -> Result<Arc<Lessons>> {
        let version = self.in_time(self.lessons_version()).await?;
        let book = self.clone();
        match blocking(move || book.kept_lessons()).await? {
            Some((lessons, kept)) if kept == version => Ok(lessons),
            _ => {
                let one_step = |done, _| match done {
                    0 => ControlFlow::Continue(()),
                    _ => ControlFlow::Break(()),
                };
                // A model that fails here fails for the message too, which is where it is told.
                Ok(self.update_lessons(one_step).await?.0)
            }
        }
    }

    /// Indexes the lessons, and embeds those without a vector for as long as `progress` lets it.
    /// The second value is whether the model worked.
    pub(crate) async fn update_lessons(
        &self,
        progress: impl FnMut(usize, usize) -> ControlFlow<()> + Send + 'static,
    ) -> Result<(Arc<Lessons>, Result<()>)> {
        // Read first: if a lesson comes between the two, the next turn sees another version.
        let version = self.in_time(self.lessons_version()).await?;
        let stored = self.in_time(self.lessons()).await?;
        let book = self.clone();
        blocking(move || {
            let examples: Vec<Example> = stored.into_iter().map(example).collect();
            let earlier = book.kept_lessons().map(|(lessons, _)| lessons).unwrap_or_default();
            let mut lessons = earlier.synced(&examples);
            let mut embedded = Ok(());
            if let Some(embedder) = book.embedder().filter(|_| !lessons.is_empty()) {
                embedded = lessons.embed(&examples, &*embedder, progress);
            }
            let lessons = book.keep_lessons(lessons, version);
            (lessons, embedded.map_err(|error| model_failed(error).into()))
        })
        .await
    }

    /// This blocks.
    fn kept_lessons(&self) -> Option<(Arc<Lessons>, Digest)> {
        let mut latest = self.latest_lessons();
        if latest.is_none() {
            let (lessons, version) = Lessons::open(&self.lessons_file()?)?;
            *latest = Some((Arc::new(lessons), version));
        }
        latest.clone()
    }

    /// This blocks.
    fn keep_lessons(&self, lessons: Lessons, version: Digest) -> Arc<Lessons> {
        if let Some(file) = self.lessons_file() {
            // A cache that cannot be written costs only time.
            let _ = lessons.save(&file, version);
        }
        let lessons = Arc::new(lessons);
        *self.latest_lessons() = Some((Arc::clone(&lessons), version));
        lessons
    }

    fn latest_lessons(&self) -> MutexGuard<'_, Option<(Arc<Lessons>, Digest)>> {
        self.0.lesson_index.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn lessons_file(&self) -> Option<PathBuf> {
        Some(self.cache_dir()?.join("lessons").join("index"))
    }
}

fn example(lesson: Lesson) -> Example {
    let mut example = Example::new(lesson.text.as_str(), lesson.skills, lesson.scope);
    example.is_sampled = lesson.origin == Origin::Example;
    example
}
