//! Where lessons are kept.

use skills_core::{Digest, StoreError, async_trait};

use super::Lesson;
use crate::{FeedbackStore, Prompt, store::Forget};

/// Storage for lessons, beside the kept prompts that count as lessons too.
#[async_trait]
pub trait LessonStore: FeedbackStore {
    /// Keeps each lesson as the newest, all or none. One with the [key](Lesson::key) of an
    /// earlier one takes its place if it [replaces](super::Origin::replaces) it, and is otherwise
    /// left out. Then the [`surplus`](super::surplus) goes; the answer is its number.
    async fn keep_lessons(&self, lessons: &[Lesson]) -> Result<u64, StoreError>;

    /// The stored lessons of every scope, oldest first.
    async fn lessons(&self) -> Result<Vec<Lesson>, StoreError>;

    /// The prompts that [teach](Prompt::teaches), of every scope, oldest first.
    async fn teaching_prompts(&self) -> Result<Vec<Prompt>, StoreError>;

    /// A fingerprint of the stored lessons and the prompts that teach. Every turn calls this.
    /// Two stores that differ in those differ in this, so a cache can be keyed by it alone.
    async fn lessons_version(&self) -> Result<Digest, StoreError>;

    /// Drops the lessons with these [keys](Lesson::key).
    async fn drop_lessons(&self, keys: &[Digest]) -> Result<(), StoreError>;

    /// Erases the lessons that came of what is named, and counts them. Examples came of no
    /// conversation, so they go only with their speaker.
    async fn forget_lessons(&self, what: &Forget) -> Result<u64, StoreError>;

    /// Erases every lesson and every kept prompt, in every scope.
    async fn clear_lessons(&self) -> Result<(), StoreError>;
}
