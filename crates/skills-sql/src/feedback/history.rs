//! What is kept of other agents' transcripts.

use std::collections::{BTreeMap, HashMap};

use jiff::{Timestamp, civil::Date, tz::TimeZone};
use skills_core::{Digest, Scope, SkillKey, StoreError, async_trait};
use skills_feedback::history::{HistoryStore, MAX_BOOKMARKS, MAX_PAST_USES, PastUsage, PastUse};

use crate::{
    Database,
    columns::{damaged, json, millis, owner, skill_key, time},
    query::{placeholders, query, query_as, query_scalar},
};

const MILLIS_IN_A_DAY: i64 = 86_400_000;
/// Rows go in batches, which spares a server most round trips.
const BATCH_ROWS: usize = 64;

const TRIM_USES: &str = "
    DELETE FROM past_uses WHERE identity NOT IN (
        SELECT identity FROM past_uses ORDER BY at DESC, identity DESC LIMIT $1)";

const USAGE: &str = "
    SELECT scope, owner, name, COUNT(*), CAST(SUM(follows_pointer) AS BIGINT), MAX(at)
    FROM past_uses WHERE scope IN (SELECT value FROM list($1)) GROUP BY scope, owner, name";

const USES_BY_DAY: &str = "
    SELECT at / $2, COUNT(*) FROM past_uses WHERE scope IN (SELECT value FROM list($1)) GROUP BY 1";

const NOTE_CORRECTION: &str = "
    INSERT INTO past_corrections (turn, scope, feedback) VALUES ($1, $2, $3)
    ON CONFLICT (turn) DO UPDATE SET scope = $2, feedback = $3";

const SET_BOOKMARK: &str = "
    INSERT INTO bookmarks (identity, place, at) VALUES ($1, $2, $3)
    ON CONFLICT (identity) DO UPDATE SET place = $2, at = $3";

const TRIM_BOOKMARKS: &str = "
    DELETE FROM bookmarks WHERE identity NOT IN (
        SELECT identity FROM bookmarks ORDER BY at DESC, identity DESC LIMIT $1)";

const ALLOW: &str = "
    INSERT INTO allowed_sources (identity) SELECT DISTINCT value FROM list($1) WHERE TRUE
    ON CONFLICT DO NOTHING";

const CLEAR: [&str; 3] =
    ["DELETE FROM past_corrections", "DELETE FROM bookmarks", "DELETE FROM allowed_sources"];

#[async_trait]
impl HistoryStore for Database {
    async fn keep_past_uses(&self, uses: &[PastUse]) -> Result<(), StoreError> {
        self.run(async {
            let mut transaction = self.write().await?;
            for batch in uses.chunks(BATCH_ROWS) {
                let mut insert = query(sqlx::AssertSqlSafe(format!(
                    "INSERT INTO past_uses (identity, scope, owner, name, at, follows_pointer)
                     VALUES {} ON CONFLICT DO NOTHING",
                    placeholders(batch.len(), 6),
                )));
                for found in batch {
                    insert = insert
                        .bind(found.id.to_string())
                        .bind(found.skill.scope.as_str())
                        .bind(owner(&found.skill))
                        .bind(found.skill.name.as_str())
                        .bind(millis(found.at))
                        .bind(i64::from(found.follows_pointer));
                }
                insert.execute(&mut transaction).await?;
            }
            query(TRIM_USES).bind(MAX_PAST_USES as i64).execute(&mut transaction).await?;
            transaction.commit().await
        })
        .await
    }

    async fn past_usage(
        &self,
        scopes: &[Scope],
    ) -> Result<HashMap<SkillKey, PastUsage>, StoreError> {
        self.run(async {
            let all = query_as(self.sql(USAGE)).bind(json(scopes)?);
            let rows: Vec<(String, String, String, i64, i64, i64)> =
                all.fetch_all(&mut self.read().await?).await?;
            let mut totals = HashMap::new();
            for (scope, owner, name, uses, followed, last) in rows {
                let mut usage = PastUsage::default();
                usage.uses = uses.unsigned_abs();
                usage.followed_pointers = followed.unsigned_abs();
                usage.last_used = Some(time(last)?);
                totals.insert(skill_key(&scope, owner, &name)?, usage);
            }
            Ok(totals)
        })
        .await
    }

    async fn past_uses_by_day(&self, scopes: &[Scope]) -> Result<BTreeMap<Date, u64>, StoreError> {
        self.run(async {
            let all = query_as(self.sql(USES_BY_DAY)).bind(json(scopes)?).bind(MILLIS_IN_A_DAY);
            let rows: Vec<(i64, i64)> = all.fetch_all(&mut self.read().await?).await?;
            let mut days = BTreeMap::new();
            for (day, uses) in rows {
                let midnight = time(day * MILLIS_IN_A_DAY)?;
                days.insert(TimeZone::UTC.to_datetime(midnight).date(), uses.unsigned_abs());
            }
            Ok(days)
        })
        .await
    }

    async fn note_correction(
        &self,
        turn: Digest,
        scope: &Scope,
        feedback: u64,
    ) -> Result<(), StoreError> {
        let note = query(NOTE_CORRECTION).bind(turn.to_string()).bind(scope.as_str());
        let note = note.bind(feedback.cast_signed());
        self.run(async {
            let mut transaction = self.write_shared().await?;
            note.execute(&mut transaction).await?;
            transaction.commit().await
        })
        .await
    }

    async fn past_corrections(&self) -> Result<HashMap<Digest, (Scope, u64)>, StoreError> {
        self.run(async {
            let all = query_as("SELECT turn, scope, feedback FROM past_corrections");
            let rows: Vec<(String, String, i64)> = all.fetch_all(&mut self.read().await?).await?;
            let mut corrections = HashMap::new();
            for (turn, scope, id) in rows {
                corrections.insert(digest(&turn)?, (scope.into(), id.unsigned_abs()));
            }
            Ok(corrections)
        })
        .await
    }

    async fn set_bookmarks(
        &self,
        bookmarks: &[(Digest, String)],
        at: Timestamp,
    ) -> Result<(), StoreError> {
        self.run(async {
            let mut transaction = self.write().await?;
            for (key, place) in bookmarks {
                let set = query(SET_BOOKMARK).bind(key.to_string()).bind(place).bind(millis(at));
                set.execute(&mut transaction).await?;
            }
            query(TRIM_BOOKMARKS).bind(MAX_BOOKMARKS as i64).execute(&mut transaction).await?;
            transaction.commit().await
        })
        .await
    }

    async fn bookmarks(&self) -> Result<HashMap<Digest, String>, StoreError> {
        self.run(async {
            let all = query_as("SELECT identity, place FROM bookmarks");
            let rows: Vec<(String, String)> = all.fetch_all(&mut self.read().await?).await?;
            rows.into_iter().map(|(key, place)| Ok((digest(&key)?, place))).collect()
        })
        .await
    }

    async fn allow_sources(&self, sources: &[Digest]) -> Result<(), StoreError> {
        self.run(async {
            let mut transaction = self.write().await?;
            query(self.sql(ALLOW)).bind(json(sources)?).execute(&mut transaction).await?;
            transaction.commit().await
        })
        .await
    }

    async fn allowed_sources(&self) -> Result<Vec<Digest>, StoreError> {
        self.run(async {
            let all = query_scalar("SELECT identity FROM allowed_sources");
            let rows: Vec<String> = all.fetch_all(&mut self.read().await?).await?;
            rows.iter().map(|key| digest(key)).collect()
        })
        .await
    }

    async fn clear_history(&self) -> Result<u64, StoreError> {
        self.run(async {
            let mut transaction = self.write().await?;
            let uses = query("DELETE FROM past_uses").execute(&mut transaction).await?;
            for statement in CLEAR {
                query(statement).execute(&mut transaction).await?;
            }
            transaction.commit().await?;
            Ok(uses)
        })
        .await
    }
}

fn digest(stored: &str) -> sqlx::Result<Digest> {
    stored.parse().map_err(damaged)
}
