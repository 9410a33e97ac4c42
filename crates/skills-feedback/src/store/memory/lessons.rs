//! The lessons of a [`MemoryStore`].

use std::collections::{HashMap, HashSet};

use skills_core::{Digest, StoreError, async_trait};

use super::MemoryStore;
use crate::{Lesson, LessonStore, Prompt, lesson::surplus, store::Forget};

#[async_trait]
impl LessonStore for MemoryStore {
    async fn keep_lessons(&self, lessons: &[Lesson]) -> Result<u64, StoreError> {
        let mut tables = self.tables();
        let mut all = std::mem::take(&mut tables.lessons);
        all.extend_from_slice(lessons);
        let mut winners = HashMap::new();
        for (position, lesson) in all.iter().enumerate() {
            let winner = winners.entry(lesson.key()).or_insert(position);
            if lesson.origin.replaces(all[*winner].origin) {
                *winner = position;
            }
        }
        let winners: HashSet<_> = winners.into_values().collect();
        let all = keep_positions(all, |position| winners.contains(&position));

        let gone = surplus(all.iter().map(|lesson| (&lesson.scope, &lesson.skills[..])));
        let gone = HashSet::<_>::from_iter(gone);
        tables.lessons = keep_positions(all, |position| !gone.contains(&position));
        Ok(gone.len() as u64)
    }

    async fn lessons(&self) -> Result<Vec<Lesson>, StoreError> {
        Ok(self.tables().lessons.clone())
    }

    async fn teaching_prompts(&self) -> Result<Vec<Prompt>, StoreError> {
        Ok(self.tables().prompts.iter().filter(|prompt| prompt.teaches).cloned().collect())
    }

    async fn lessons_version(&self) -> Result<Digest, StoreError> {
        let prompts = self.teaching_prompts().await?;
        Ok(Digest::of(format!("{:?}{prompts:?}", self.tables().lessons)))
    }

    async fn drop_lessons(&self, keys: &[Digest]) -> Result<(), StoreError> {
        self.tables().lessons.retain(|lesson| !keys.contains(&lesson.key()));
        Ok(())
    }

    async fn forget_lessons(&self, what: &Forget) -> Result<u64, StoreError> {
        let mut tables = self.tables();
        Ok(tables.lessons.extract_if(.., |lesson| covers(what, lesson)).count() as u64)
    }

    async fn clear_lessons(&self) -> Result<(), StoreError> {
        let mut tables = self.tables();
        tables.lessons.clear();
        tables.prompts.clear();
        Ok(())
    }
}

fn keep_positions(lessons: Vec<Lesson>, keep: impl Fn(usize) -> bool) -> Vec<Lesson> {
    let kept = lessons.into_iter().enumerate().filter(|(position, _)| keep(*position));
    kept.map(|(_, lesson)| lesson).collect()
}

fn covers(what: &Forget, lesson: &Lesson) -> bool {
    match what {
        Forget::One(scopes, id) => scopes.contains(&lesson.scope) && lesson.feedback == Some(*id),
        Forget::Session(key) => {
            key.scope == lesson.scope && lesson.session.as_ref() == Some(&key.id)
        }
        Forget::Scopes(scopes) => scopes.contains(&lesson.scope) && lesson.session.is_some(),
        Forget::Speaker(id) => lesson.speaker == *id,
    }
}
