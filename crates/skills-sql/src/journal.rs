//! Sessions and usage.

mod turns;

use std::collections::{BTreeMap, HashMap};

use jiff::{Timestamp, civil::Date, tz::TimeZone};
use skills_core::{
    Digest, Journal, Scope, SessionKey, SkillKey, StoreError, async_trait,
    journal::{Event, Pushes, SessionLog, TurnRecord, Usage},
};

use crate::{
    Database,
    columns::{damaged, from_json, json, millis, owner, skill_key, time},
    engine::Connection,
    query::{query, query_as, query_scalar},
};

/// Takes the session's row lock, so that appends to one session happen in turn.
const ADVANCE: &str = "
    INSERT INTO sessions AS old (scope, id, revision, last_at) VALUES ($1, $2, $3, $4)
    ON CONFLICT (scope, id) DO UPDATE SET
        revision = old.revision + $3,
        last_at = CASE WHEN old.last_at > $4 THEN old.last_at ELSE $4 END
    RETURNING revision";

const RECORD: &str = "
    INSERT INTO session_events (scope, session, position, at, event) VALUES ($1, $2, $3, $4, $5)";

const COUNT_FOR_SKILL: &str = "
    INSERT INTO skill_usage AS old (scope, owner, name, first_seen, uses, last_used)
    VALUES ($1, $2, $3, $4, 1, $4)
    ON CONFLICT (scope, owner, name) DO UPDATE SET
        uses = old.uses + 1,
        first_seen = CASE WHEN old.first_seen < $4 THEN old.first_seen ELSE $4 END,
        last_used = CASE WHEN old.last_used > $4 THEN old.last_used ELSE $4 END";

const COUNT_FOR_DAY: &str = "
    INSERT INTO daily_usage AS old (scope, day, uses) VALUES ($1, $2, $3)
    ON CONFLICT (scope, day) DO UPDATE SET uses = old.uses + $3";

/// One statement, so that the revision and the events are of one moment.
const SESSION: &str = "
    SELECT sessions.revision, events.event FROM sessions
    JOIN session_events AS events ON events.scope = sessions.scope AND events.session = sessions.id
    WHERE sessions.scope = $1 AND sessions.id = $2 ORDER BY events.position";

/// Without a `WHERE`, SQLite would take `ON` for the start of a join condition.
const SIGHT: &str = "
    INSERT INTO skill_usage AS old (scope, owner, name, first_seen, uses)
    SELECT DISTINCT $1, $2, value, $3, 0 FROM list($4) WHERE TRUE
    ON CONFLICT (scope, owner, name) DO UPDATE SET first_seen = $3 WHERE old.first_seen > $3";

const USAGE: &str = "
    SELECT scope, owner, name, first_seen, uses, last_used FROM skill_usage
    WHERE scope IN (SELECT value FROM list($1))";

const USED: &str = "
    SELECT scope, owner, name, first_seen, uses, last_used FROM skill_usage
    WHERE scope IN (SELECT value FROM list($1)) AND uses > 0";

const USES_BY_DAY: &str = "
    SELECT day, CAST(SUM(uses) AS BIGINT) FROM daily_usage
    WHERE scope IN (SELECT value FROM list($1)) GROUP BY day";

const LAST_ACTIVITY: &str = "
    SELECT MAX(last_at) FROM sessions WHERE scope IN (SELECT value FROM list($1))";

const LAST_ACTIVITY_UNTIL: &str = "
    SELECT at FROM session_events WHERE at <= $2 AND scope IN (SELECT value FROM list($1))
    ORDER BY at DESC LIMIT 1";

const RENEW_SNAPSHOT: &str = "
    UPDATE snapshots SET kept_at = CASE WHEN kept_at > $2 THEN kept_at ELSE $2 END
    WHERE digest = $1";

/// A session is never older than its events, so it needs no check of its own.
const ANYTHING_TO_FOLD: &str = "
    SELECT 1 WHERE (SELECT MIN(at) FROM session_events) < $1
    OR (SELECT MIN(kept_at) FROM snapshots) < $1";

const FOLD: [&str; 3] = [
    "DELETE FROM session_events WHERE at < $1",
    "DELETE FROM sessions WHERE last_at < $1",
    "DELETE FROM snapshots WHERE kept_at < $1",
];

#[async_trait]
impl Journal for Database {
    async fn append(
        &self,
        session: &SessionKey,
        if_revision: Option<u64>,
        events: &[Event],
        at: Timestamp,
    ) -> Result<bool, StoreError> {
        self.run(async {
            let mut transaction = self.write_shared().await?;
            let added = events.len() as i64;
            let revision: i64 = query_scalar(ADVANCE)
                .bind(session.scope.as_str())
                .bind(&session.id)
                .bind(added)
                .bind(millis(at))
                .fetch_one(&mut transaction)
                .await?;
            let before = revision - added;
            let is_current = if_revision.is_none_or(|expected| expected == before.unsigned_abs());
            if !is_current || events.is_empty() {
                transaction.rollback().await?;
                return Ok(is_current);
            }
            // Most appends load nothing, and are spared reading the session.
            let mut followed = Vec::new();
            if events.iter().any(|event| event.used_skill().is_some()) {
                followed = log(&mut transaction, session).await?.pointers_followed_by(events);
            }
            for (position, event) in (before..).zip(events) {
                query(RECORD)
                    .bind(session.scope.as_str())
                    .bind(&session.id)
                    .bind(position)
                    .bind(millis(at))
                    .bind(json(event)?)
                    .execute(&mut transaction)
                    .await?;
            }
            count_uses(&mut transaction, events, at).await?;
            turns::count_pushes(&mut transaction, events, &followed, at).await?;
            transaction.commit().await?;
            Ok(true)
        })
        .await
    }

    async fn session(&self, session: &SessionKey) -> Result<SessionLog, StoreError> {
        self.run(async { log(&mut self.read().await?, session).await }).await
    }

    async fn sight(&self, skills: &[SkillKey], at: Timestamp) -> Result<(), StoreError> {
        let mut places = BTreeMap::<_, Vec<_>>::new();
        for skill in skills {
            places.entry((skill.scope.as_str(), owner(skill))).or_default().push(&skill.name);
        }
        self.run(async {
            // Readers call this, and they must not wait. The next one sights the skills again.
            let Some(mut transaction) = self.write_if_free().await? else { return Ok(()) };
            for ((scope, owner), names) in places {
                let sight = query(self.sql(SIGHT)).bind(scope).bind(owner).bind(millis(at));
                sight.bind(json(&names)?).execute(&mut transaction).await?;
            }
            transaction.commit().await
        })
        .await
    }

    async fn usage(&self, scopes: &[Scope]) -> Result<HashMap<SkillKey, Usage>, StoreError> {
        self.run(totals(self, USAGE, scopes)).await
    }

    async fn used(&self, scopes: &[Scope]) -> Result<HashMap<SkillKey, Usage>, StoreError> {
        self.run(totals(self, USED, scopes)).await
    }

    async fn pushes(&self, scopes: &[Scope]) -> Result<HashMap<SkillKey, Pushes>, StoreError> {
        self.run(turns::pushes(self, scopes)).await
    }

    async fn turns(
        &self,
        scope: &Scope,
        session: Option<&str>,
        limit: usize,
    ) -> Result<Vec<TurnRecord>, StoreError> {
        self.run(turns::latest(self, scope, session, limit)).await
    }

    async fn uses_by_day(&self, scopes: &[Scope]) -> Result<BTreeMap<Date, u64>, StoreError> {
        self.run(async {
            let rows: Vec<(String, i64)> = query_as(self.sql(USES_BY_DAY))
                .bind(json(scopes)?)
                .fetch_all(&mut self.read().await?)
                .await?;
            rows.into_iter()
                .map(|(day, uses)| Ok((day.parse().map_err(damaged)?, uses.unsigned_abs())))
                .collect()
        })
        .await
    }

    async fn last_activity(&self, scopes: &[Scope]) -> Result<Option<Timestamp>, StoreError> {
        self.run(async {
            let latest: Option<i64> = query_scalar(self.sql(LAST_ACTIVITY))
                .bind(json(scopes)?)
                .fetch_one(&mut self.read().await?)
                .await?;
            latest.map(time).transpose()
        })
        .await
    }

    async fn last_activity_until(
        &self,
        scopes: &[Scope],
        until: Timestamp,
    ) -> Result<Option<Timestamp>, StoreError> {
        // A running dream asks every second, and the sessions' own times nearly always answer.
        let latest = self.last_activity(scopes).await?;
        if latest.is_none_or(|at| at <= until) {
            return Ok(latest);
        }
        self.run(async {
            let latest = query_scalar(self.sql(LAST_ACTIVITY_UNTIL)).bind(json(scopes)?);
            let latest = latest.bind(millis(until)).fetch_optional(&mut self.read().await?).await?;
            latest.map(time).transpose()
        })
        .await
    }

    async fn keep_snapshot(&self, text: &str, at: Timestamp) -> Result<Digest, StoreError> {
        let digest = Digest::of(text);
        self.run(async {
            let mut transaction = self.write().await?;
            let renew = query(RENEW_SNAPSHOT).bind(digest.to_string()).bind(millis(at));
            if renew.execute(&mut transaction).await? == 0 {
                query("INSERT INTO snapshots (digest, kept_at, content) VALUES ($1, $2, $3)")
                    .bind(digest.to_string())
                    .bind(millis(at))
                    .bind(text.as_bytes())
                    .execute(&mut transaction)
                    .await?;
            }
            transaction.commit().await?;
            Ok(digest)
        })
        .await
    }

    async fn snapshot(&self, digest: Digest) -> Result<Option<String>, StoreError> {
        self.run(async {
            let content = query_scalar("SELECT content FROM snapshots WHERE digest = $1")
                .bind(digest.to_string())
                .fetch_optional(&mut self.read().await?)
                .await?;
            content.map(String::from_utf8).transpose().map_err(damaged)
        })
        .await
    }

    async fn fold(&self, cutoff: Timestamp) -> Result<(), StoreError> {
        self.run(self.sweep(cutoff, ANYTHING_TO_FOLD, &FOLD)).await
    }
}

async fn log(connection: &mut Connection, session: &SessionKey) -> sqlx::Result<SessionLog> {
    let all = query_as(SESSION).bind(session.scope.as_str()).bind(&session.id);
    let rows: Vec<(i64, String)> = all.fetch_all(connection).await?;
    let revision = rows.first().map_or(0, |(revision, _)| revision.unsigned_abs());
    let events = rows.iter().map(|(_, event)| from_json(event));
    Ok(SessionLog { revision, events: events.collect::<Result<_, _>>()? })
}

/// Every host locks rows in one order, skills and then days, so that no two can deadlock.
async fn count_uses(
    connection: &mut Connection,
    events: &[Event],
    at: Timestamp,
) -> sqlx::Result<()> {
    let mut skills: Vec<_> = events.iter().filter_map(Event::used_skill).collect();
    skills.sort();
    let mut scopes = BTreeMap::<_, i64>::new();
    for skill in skills {
        let count = query(COUNT_FOR_SKILL).bind(skill.scope.as_str()).bind(owner(skill));
        count.bind(skill.name.as_str()).bind(millis(at)).execute(connection).await?;
        *scopes.entry(skill.scope.as_str()).or_default() += 1;
    }
    let day = TimeZone::UTC.to_datetime(at).date().to_string();
    for (scope, uses) in scopes {
        query(COUNT_FOR_DAY).bind(scope).bind(&day).bind(uses).execute(connection).await?;
    }
    Ok(())
}

async fn totals(
    database: &Database,
    statement: &'static str,
    scopes: &[Scope],
) -> sqlx::Result<HashMap<SkillKey, Usage>> {
    let rows: Vec<(String, String, String, i64, i64, Option<i64>)> =
        query_as(database.sql(statement))
            .bind(json(scopes)?)
            .fetch_all(&mut database.read().await?)
            .await?;
    rows.into_iter()
        .map(|(scope, owner, name, first_seen, uses, last_used)| {
            let usage = Usage {
                first_seen: Some(time(first_seen)?),
                uses: uses.unsigned_abs(),
                last_used: last_used.map(time).transpose()?,
            };
            Ok((skill_key(&scope, owner, &name)?, usage))
        })
        .collect()
}
