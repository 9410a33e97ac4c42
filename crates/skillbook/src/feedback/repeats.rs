//! Remembers in how many past sessions the very same message was sent.

use std::collections::HashMap;

use skills_core::{Digest, Speaker};
use skills_feedback::Lesson;

use super::{History, only_writers};
use crate::Result;

impl History<'_> {
    /// Keeps the number of sessions for each of these [lesson keys](Lesson::key), for the dream to
    /// find the requests that recur. It is [erased](Self::forget) with the rest.
    #[doc(hidden)]
    pub async fn keep_repeats(
        self,
        speaker: &Speaker,
        repeats: &HashMap<Digest, usize>,
    ) -> Result<()> {
        only_writers(speaker, "learn from transcripts")?;
        let mark = |(key, sessions): (&Digest, &usize)| (bookmark(*key), sessions.to_string());
        let marks: Vec<_> = repeats.iter().map(mark).collect();
        Ok(self.store().set_bookmarks(&marks, self.book.now()).await?)
    }

    /// What was [kept](Self::keep_repeats) for these lessons, by their keys.
    pub(super) async fn repeats(self, lessons: &[Lesson]) -> Result<HashMap<Digest, usize>> {
        let marks = self.store().bookmarks().await?;
        let kept = |key| Some((key, marks.get(&bookmark(key))?.parse().ok()?));
        Ok(lessons.iter().map(Lesson::key).filter_map(kept).collect())
    }
}

fn bookmark(lesson: Digest) -> Digest {
    Digest::of(format!("repeats\0{lesson}"))
}
