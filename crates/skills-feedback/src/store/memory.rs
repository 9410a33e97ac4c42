//! A store that lasts as long as the process.

mod history;
mod lessons;

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use jiff::Timestamp;
use skills_core::{Digest, Scope, SessionKey, SkillKey, StoreError, async_trait};

use super::{
    FeedbackStore, Forget, Forgotten, Learned, MAX_FEEDBACK, MAX_LEASE, MAX_SUMMARIES, Mark,
};
use crate::{Exchange, Feedback, Lesson, Prompt};

/// A [`FeedbackStore`] and [`LessonStore`](crate::LessonStore) in memory.
#[derive(Debug, Default)]
pub struct MemoryStore(Mutex<Tables>);

#[derive(Debug, Default)]
struct Tables {
    last_id: u64,
    feedback: Vec<Feedback>,
    exchanges: HashMap<SessionKey, (Exchange, Timestamp)>,
    prompts: Vec<Prompt>,
    lessons: Vec<Lesson>,
    history: history::History,
    summaries: HashMap<SkillKey, Vec<(Digest, String)>>,
    marks: HashMap<Scope, HashMap<Digest, Mark>>,
    leases: HashMap<Scope, (String, Timestamp)>,
}

impl MemoryStore {
    fn tables(&self) -> MutexGuard<'_, Tables> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_same(a: &Prompt, b: &Prompt) -> bool {
    a.skill == b.skill && a.text == b.text
}

#[async_trait]
impl FeedbackStore for MemoryStore {
    async fn record(&self, feedback: &Feedback) -> Result<u64, StoreError> {
        let Tables { last_id, feedback: all, .. } = &mut *self.tables();
        *last_id += 1;
        all.push(Feedback { id: *last_id, ..feedback.clone() });
        let mut in_scope =
            (0..all.len()).filter(|&i| all[i].session.scope == feedback.session.scope);
        if let Some(oldest) = in_scope.nth_back(MAX_FEEDBACK) {
            all.remove(oldest);
        }
        Ok(*last_id)
    }

    async fn list(&self, scopes: &[Scope]) -> Result<Vec<Feedback>, StoreError> {
        let tables = self.tables();
        Ok(tables.feedback.iter().filter(|f| scopes.contains(&f.session.scope)).cloned().collect())
    }

    async fn set_exchange(
        &self,
        session: &SessionKey,
        exchange: &Exchange,
        at: Timestamp,
    ) -> Result<(), StoreError> {
        self.tables().exchanges.insert(session.clone(), (exchange.clone(), at));
        Ok(())
    }

    async fn exchange(&self, session: &SessionKey) -> Result<Option<Exchange>, StoreError> {
        Ok(self.tables().exchanges.get(session).map(|(exchange, _)| exchange.clone()))
    }

    async fn keep_prompts(&self, prompts: &[Prompt]) -> Result<(), StoreError> {
        let all = &mut self.tables().prompts;
        for new in prompts {
            if all.iter().any(|old| is_same(old, new) && old.teaches && !new.teaches) {
                continue;
            }
            all.retain(|old| !is_same(old, new));
            all.push(new.clone());
            let mut own: Vec<_> = (0..all.len()).filter(|&i| all[i].skill == new.skill).collect();
            own.sort_by_key(|&i| all[i].teaches);
            if own.len() > Prompt::MAX_PER_SKILL {
                all.remove(own[0]);
            }
        }
        Ok(())
    }

    async fn drop_prompts(&self, prompts: &[Prompt]) -> Result<(), StoreError> {
        self.tables().prompts.retain(|kept| !prompts.iter().any(|gone| is_same(kept, gone)));
        Ok(())
    }

    async fn prompts(&self, scopes: &[Scope]) -> Result<Vec<Prompt>, StoreError> {
        let tables = self.tables();
        Ok(tables.prompts.iter().filter(|p| scopes.contains(&p.skill.scope)).cloned().collect())
    }

    async fn keep_summary(
        &self,
        skill: &SkillKey,
        version: Digest,
        summary: &str,
    ) -> Result<(), StoreError> {
        let mut tables = self.tables();
        let versions = tables.summaries.entry(skill.clone()).or_default();
        versions.retain(|(digest, _)| *digest != version);
        versions.insert(0, (version, summary.to_owned()));
        versions.truncate(MAX_SUMMARIES);
        Ok(())
    }

    async fn learned(&self, scopes: &[Scope]) -> Result<Learned, StoreError> {
        let tables = self.tables();
        let mut learned = Learned::default();
        for kept in tables.prompts.iter().filter(|p| p.teaches && scopes.contains(&p.skill.scope)) {
            learned.prompts.entry(kept.skill.clone()).or_default().push(kept.text.to_string());
        }
        let in_scope = tables.summaries.iter().filter(|(skill, _)| scopes.contains(&skill.scope));
        learned.summaries.extend(in_scope.flat_map(|(_, versions)| versions.clone()));
        Ok(learned)
    }

    async fn forget(&self, what: &Forget) -> Result<Forgotten, StoreError> {
        let covers = |session: &SessionKey, speaker: &str, id: Option<u64>| match what {
            Forget::One(scopes, one) => id == Some(*one) && scopes.contains(&session.scope),
            Forget::Session(one) => session == one,
            Forget::Scopes(scopes) => scopes.contains(&session.scope),
            Forget::Speaker(one) => speaker == one,
        };
        let Tables { feedback, prompts, exchanges, .. } = &mut *self.tables();
        exchanges.retain(|session, (exchange, _)| !covers(session, &exchange.speaker.id, None));
        for Feedback { session, exchange, .. } in feedback.iter_mut() {
            exchange.take_if(|exchange| covers(session, &exchange.speaker.id, None));
        }
        let feedback = feedback.extract_if(.., |f| covers(&f.session, &f.speaker.id, Some(f.id)));
        let prompts = prompts.extract_if(.., |p| covers(&p.session, &p.speaker, None));
        Ok(Forgotten { feedback: feedback.count() as u64, prompts: prompts.count() as u64 })
    }

    async fn fold(&self, cutoff: Timestamp) -> Result<(), StoreError> {
        let mut tables = self.tables();
        tables.exchanges.retain(|_, (_, at)| *at >= cutoff);
        for marks in tables.marks.values_mut() {
            marks.retain(|_, mark| !matches!(mark, Mark::Failed(at) if *at < cutoff));
        }
        Ok(())
    }

    async fn mark(&self, library: &Scope, topics: &[Digest], mark: Mark) -> Result<(), StoreError> {
        let marks = topics.iter().map(|topic| (*topic, mark));
        self.tables().marks.entry(library.clone()).or_default().extend(marks);
        Ok(())
    }

    async fn marks(&self, library: &Scope) -> Result<HashMap<Digest, Mark>, StoreError> {
        Ok(self.tables().marks.get(library).cloned().unwrap_or_default())
    }

    async fn lease(
        &self,
        library: &Scope,
        holder: &str,
        now: Timestamp,
        until: Timestamp,
    ) -> Result<bool, StoreError> {
        let leases = &mut self.tables().leases;
        let is_over = |end: Timestamp| end <= now || end.duration_since(until) > MAX_LEASE;
        let is_free = leases.get(library).is_none_or(|(who, end)| who == holder || is_over(*end));
        if is_free {
            leases.insert(library.clone(), (holder.to_owned(), until));
        }
        Ok(is_free)
    }

    async fn release(&self, library: &Scope, holder: &str) -> Result<(), StoreError> {
        self.tables().leases.retain(|scope, (who, _)| scope != library || who != holder);
        Ok(())
    }
}
