//! A journal that lasts as long as the process.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    sync::{Mutex, MutexGuard, PoisonError},
};

use jiff::{Timestamp, civil::Date, tz::TimeZone};

use super::{
    Event, Journal, Pushes, SessionLog, TurnRecord, Usage, pushed_pointers, pushed_skills,
};
use crate::{Digest, Scope, SessionKey, SkillKey, StoreError, async_trait};

/// A [`Journal`] in memory.
#[derive(Debug, Default)]
pub struct MemoryJournal(Mutex<Tables>);

#[derive(Debug, Default)]
struct Tables {
    sessions: HashMap<SessionKey, Session>,
    usage: HashMap<SkillKey, Usage>,
    pushes: HashMap<SkillKey, Pushes>,
    days: HashMap<(Scope, Date), u64>,
    snapshots: HashMap<Digest, (String, Timestamp)>,
}

#[derive(Debug, Default)]
struct Session {
    revision: u64,
    events: Vec<(Event, Timestamp)>,
}

impl Session {
    fn log(&self) -> SessionLog {
        let events = self.events.iter().map(|(event, _)| event.clone());
        SessionLog { revision: self.revision, events: events.collect() }
    }

    /// Its turns, newest first.
    fn turns(&self, key: &SessionKey) -> Vec<TurnRecord> {
        let mut turns = Vec::new();
        // The events of one turn are appended together, so they share their time.
        for run in self.events.chunk_by(|(_, at), (next, then)| at == then && *next != Event::Turn)
        {
            if let [(Event::Turn, at), ..] = run {
                let events: Vec<_> = run.iter().map(|(event, _)| event.clone()).collect();
                turns.push(TurnRecord::new(key.clone(), *at, &events));
            }
        }
        turns.reverse();
        turns
    }
}

impl MemoryJournal {
    fn tables(&self) -> MutexGuard<'_, Tables> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Tables {
    fn sight(&mut self, skill: &SkillKey, at: Timestamp) -> &mut Usage {
        let usage = self.usage.entry(skill.clone()).or_default();
        usage.first_seen = Some(usage.first_seen.map_or(at, |first| first.min(at)));
        usage
    }

    fn count_use(&mut self, skill: &SkillKey, at: Timestamp) {
        let usage = self.sight(skill, at);
        usage.uses += 1;
        usage.last_used = usage.last_used.max(Some(at));
        let day = TimeZone::UTC.to_datetime(at).date();
        *self.days.entry((skill.scope.clone(), day)).or_default() += 1;
    }
}

#[async_trait]
impl Journal for MemoryJournal {
    async fn append(
        &self,
        session: &SessionKey,
        if_revision: Option<u64>,
        events: &[Event],
        at: Timestamp,
    ) -> Result<bool, StoreError> {
        let mut tables = self.tables();
        let session = tables.sessions.entry(session.clone()).or_default();
        if if_revision.is_some_and(|revision| revision != session.revision) {
            return Ok(false);
        }
        let followed = session.log().pointers_followed_by(events);
        session.revision += events.len() as u64;
        session.events.extend(events.iter().map(|event| (event.clone(), at)));
        for skill in events.iter().filter_map(Event::used_skill) {
            tables.count_use(skill, at);
        }
        for skill in pushed_skills(events) {
            let pushes = tables.pushes.entry(skill).or_default();
            pushes.count += 1;
            pushes.last = pushes.last.max(Some(at));
        }
        for skill in pushed_pointers(events) {
            tables.pushes.entry(skill).or_default().ignored += 1;
        }
        for skill in followed {
            tables.pushes.entry(skill).and_modify(|it| it.ignored = it.ignored.saturating_sub(1));
        }
        Ok(true)
    }

    async fn session(&self, session: &SessionKey) -> Result<SessionLog, StoreError> {
        Ok(self.tables().sessions.get(session).map(Session::log).unwrap_or_default())
    }

    async fn sight(&self, skills: &[SkillKey], at: Timestamp) -> Result<(), StoreError> {
        let mut tables = self.tables();
        for skill in skills {
            tables.sight(skill, at);
        }
        Ok(())
    }

    async fn usage(&self, scopes: &[Scope]) -> Result<HashMap<SkillKey, Usage>, StoreError> {
        let tables = self.tables();
        let in_scope = tables.usage.iter().filter(|(skill, _)| scopes.contains(&skill.scope));
        Ok(in_scope.map(|(skill, usage)| (skill.clone(), *usage)).collect())
    }

    async fn pushes(&self, scopes: &[Scope]) -> Result<HashMap<SkillKey, Pushes>, StoreError> {
        let mut pushes = self.tables().pushes.clone();
        pushes.retain(|skill, _| scopes.contains(&skill.scope));
        Ok(pushes)
    }

    async fn turns(
        &self,
        scope: &Scope,
        session: Option<&str>,
        limit: usize,
    ) -> Result<Vec<TurnRecord>, StoreError> {
        let mut turns = Vec::new();
        for (key, stored) in &self.tables().sessions {
            if key.scope == *scope && session.is_none_or(|id| id == key.id) {
                turns.extend(stored.turns(key));
            }
        }
        turns.sort_by_cached_key(|turn| (Reverse(turn.at), turn.session.id.clone()));
        turns.truncate(limit);
        Ok(turns)
    }

    async fn uses_by_day(&self, scopes: &[Scope]) -> Result<BTreeMap<Date, u64>, StoreError> {
        let mut days = BTreeMap::new();
        for ((scope, day), uses) in &self.tables().days {
            if scopes.contains(scope) {
                *days.entry(*day).or_default() += uses;
            }
        }
        Ok(days)
    }

    async fn last_activity(&self, scopes: &[Scope]) -> Result<Option<Timestamp>, StoreError> {
        self.last_activity_until(scopes, Timestamp::MAX).await
    }

    async fn last_activity_until(
        &self,
        scopes: &[Scope],
        until: Timestamp,
    ) -> Result<Option<Timestamp>, StoreError> {
        let tables = self.tables();
        let in_scope = tables.sessions.iter().filter(|(key, _)| scopes.contains(&key.scope));
        let times = in_scope.flat_map(|(_, session)| &session.events).map(|(_, at)| *at);
        Ok(times.filter(|at| *at <= until).max())
    }

    async fn keep_snapshot(&self, text: &str, at: Timestamp) -> Result<Digest, StoreError> {
        let digest = Digest::of(text);
        let mut tables = self.tables();
        let (_, kept) = tables.snapshots.entry(digest).or_insert_with(|| (text.to_owned(), at));
        *kept = at.max(*kept);
        Ok(digest)
    }

    async fn snapshot(&self, digest: Digest) -> Result<Option<String>, StoreError> {
        Ok(self.tables().snapshots.get(&digest).map(|(text, _)| text.clone()))
    }

    async fn fold(&self, cutoff: Timestamp) -> Result<(), StoreError> {
        let mut tables = self.tables();
        tables.snapshots.retain(|_, (_, kept)| *kept >= cutoff);
        tables.sessions.retain(|_, session| {
            session.events.retain(|(_, at)| *at >= cutoff);
            !session.events.is_empty()
        });
        Ok(())
    }
}
