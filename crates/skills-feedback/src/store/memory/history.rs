//! What a [`MemoryStore`] keeps of transcripts.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::{Timestamp, civil::Date, tz::TimeZone};
use skills_core::{Digest, Scope, SkillKey, StoreError, async_trait};

use super::MemoryStore;
use crate::history::{HistoryStore, MAX_BOOKMARKS, MAX_PAST_USES, PastUsage, PastUse};

#[derive(Debug, Default)]
pub(super) struct History {
    uses: HashMap<Digest, PastUse>,
    corrections: HashMap<Digest, (Scope, u64)>,
    bookmarks: HashMap<Digest, (String, Timestamp)>,
    sources: HashSet<Digest>,
}

impl History {
    fn uses_in(&self, scopes: &[Scope]) -> impl Iterator<Item = &PastUse> {
        self.uses.values().filter(|found| scopes.contains(&found.skill.scope))
    }
}

#[async_trait]
impl HistoryStore for MemoryStore {
    async fn keep_past_uses(&self, uses: &[PastUse]) -> Result<(), StoreError> {
        let kept = &mut self.tables().history.uses;
        for found in uses {
            kept.entry(found.id).or_insert_with(|| found.clone());
        }
        keep_latest(kept, MAX_PAST_USES, |found| found.at);
        Ok(())
    }

    async fn past_usage(
        &self,
        scopes: &[Scope],
    ) -> Result<HashMap<SkillKey, PastUsage>, StoreError> {
        let mut totals = HashMap::<_, PastUsage>::new();
        for found in self.tables().history.uses_in(scopes) {
            let usage = totals.entry(found.skill.clone()).or_default();
            usage.uses += 1;
            usage.followed_pointers += u64::from(found.follows_pointer);
            usage.last_used = usage.last_used.max(Some(found.at));
        }
        Ok(totals)
    }

    async fn past_uses_by_day(&self, scopes: &[Scope]) -> Result<BTreeMap<Date, u64>, StoreError> {
        let mut days = BTreeMap::new();
        for found in self.tables().history.uses_in(scopes) {
            *days.entry(TimeZone::UTC.to_datetime(found.at).date()).or_default() += 1;
        }
        Ok(days)
    }

    async fn note_correction(
        &self,
        turn: Digest,
        scope: &Scope,
        feedback: u64,
    ) -> Result<(), StoreError> {
        self.tables().history.corrections.insert(turn, (scope.clone(), feedback));
        Ok(())
    }

    async fn past_corrections(&self) -> Result<HashMap<Digest, (Scope, u64)>, StoreError> {
        Ok(self.tables().history.corrections.clone())
    }

    async fn set_bookmarks(
        &self,
        bookmarks: &[(Digest, String)],
        at: Timestamp,
    ) -> Result<(), StoreError> {
        let kept = &mut self.tables().history.bookmarks;
        kept.extend(bookmarks.iter().map(|(key, text)| (*key, (text.clone(), at))));
        keep_latest(kept, MAX_BOOKMARKS, |(_, at)| *at);
        Ok(())
    }

    async fn bookmarks(&self) -> Result<HashMap<Digest, String>, StoreError> {
        let kept = &self.tables().history.bookmarks;
        Ok(kept.iter().map(|(key, (text, _))| (*key, text.clone())).collect())
    }

    async fn allow_sources(&self, sources: &[Digest]) -> Result<(), StoreError> {
        self.tables().history.sources.extend(sources);
        Ok(())
    }

    async fn allowed_sources(&self) -> Result<Vec<Digest>, StoreError> {
        Ok(self.tables().history.sources.iter().copied().collect())
    }

    async fn clear_history(&self) -> Result<u64, StoreError> {
        Ok(std::mem::take(&mut self.tables().history).uses.len() as u64)
    }
}

fn keep_latest<T>(rows: &mut HashMap<Digest, T>, limit: usize, time: impl Fn(&T) -> Timestamp) {
    let mut by_age: Vec<_> = rows.iter().map(|(key, row)| (time(row), *key)).collect();
    by_age.sort_unstable();
    for (_, key) in &by_age[..by_age.len().saturating_sub(limit)] {
        rows.remove(key);
    }
}
