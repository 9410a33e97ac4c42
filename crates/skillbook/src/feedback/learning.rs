//! The handle on what is learned from use.

use skills_core::Speaker;
use skills_feedback::{
    Feedback, Lesson, LessonStore,
    store::{Forget, Forgotten},
};

use super::only_writers;
use crate::{Result, Skillbook};

/// What a [`Skillbook`] learns from use: feedback, the lessons that recall is taught, and the
/// dream, which improves the library while the agent is idle.
///
/// [`Skillbook::learning`] gives it. To record a thumb, call
/// [`Session::rate`](crate::Session::rate).
#[derive(Clone, Copy, Debug)]
pub struct Learning<'a> {
    pub(super) book: &'a Skillbook,
}

impl Skillbook {
    /// What it learns from use: feedback, lessons and the dream.
    pub fn learning(&self) -> Learning<'_> {
        Learning { book: self }
    }
}

impl<'a> Learning<'a> {
    /// The thumbs and corrections of this scope's sessions, oldest first. A member sees their own.
    pub async fn feedback(self, speaker: &Speaker) -> Result<Vec<Feedback>> {
        let mut all = self.store().list(std::slice::from_ref(&self.book.0.scope)).await?;
        if !speaker.may_write() {
            all.retain(|feedback| feedback.speaker.id == speaker.id);
            for feedback in &mut all {
                feedback.exchange.take_if(|exchange| exchange.speaker.id != speaker.id);
            }
        }
        Ok(all)
    }

    /// The lessons that a skill cites by these [ids](Lesson::id), as far as they are still kept.
    /// They are people's words, so only an owner or admin may read them.
    pub async fn cited_lessons(self, speaker: &Speaker, ids: &[String]) -> Result<Vec<Lesson>> {
        only_writers(speaker, "read the lessons")?;
        let mut lessons = self.lessons().await?;
        lessons.retain(|lesson| lesson.scope == self.book.0.scope && ids.contains(&lesson.id()));
        Ok(lessons)
    }

    /// Erases feedback, kept prompts, latest messages and the lessons that came of them. A member
    /// may erase only their own.
    pub async fn forget(self, speaker: &Speaker, what: &Forget) -> Result<Forgotten> {
        let is_own = match what {
            Forget::Speaker(id) => *id == speaker.id,
            Forget::One(_, id) => self.feedback(speaker).await?.iter().any(|own| own.id == *id),
            _ => false,
        };
        if !is_own {
            only_writers(speaker, "erase what others said")?;
        }
        let (forgotten, _) = self.erase(what).await?;
        Ok(forgotten)
    }

    /// Erases people's words wherever they are kept. The number is that of the lessons.
    pub(super) async fn erase(self, what: &Forget) -> Result<(Forgotten, u64)> {
        let lessons = self.store().forget_lessons(what).await?;
        let forgotten = self.store().forget(what).await?;
        self.book.records().remove_lesson_index().await?;
        Ok((forgotten, lessons))
    }

    pub(super) fn store(self) -> &'a dyn LessonStore {
        &*self.book.0.stores.feedback
    }
}
