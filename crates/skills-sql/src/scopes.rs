//! Lists the scopes that have records, and moves the records of one to another.

use std::path::MAIN_SEPARATOR;

use jiff::Timestamp;
use serde::Serialize;
use skills_core::{Scope, StoreError};

use crate::{
    Database,
    columns::{json, time},
    engine::Connection,
    query::{query, query_as, query_scalar},
};

/// What one scope has stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ScopeSummary {
    /// The scope.
    pub scope: Scope,
    /// How many sessions, used skills, changes, stored skills, lists, thumbs and lessons it has.
    /// A skill that was only ever seen does not count.
    pub records: u64,
    /// The earliest time that a skill was seen or a session ended in it.
    pub first: Option<Timestamp>,
    /// The latest time that a skill was seen or used, or a session went on, in it.
    pub last: Option<Timestamp>,
}

const SUMMARIES: &str = "
    SELECT scope, CAST(SUM(records) AS BIGINT), MIN(earliest), MAX(latest) FROM (
        SELECT scope, COUNT(*) AS records, MIN(last_at) AS earliest, MAX(last_at) AS latest
        FROM sessions GROUP BY scope
        UNION ALL SELECT scope, COUNT(last_used), MIN(first_seen), MAX(COALESCE(last_used, first_seen))
        FROM skill_usage GROUP BY scope
        UNION ALL SELECT scope, COUNT(*), NULL, NULL FROM registry_records GROUP BY scope
        UNION ALL SELECT scope, COUNT(*), NULL, NULL FROM registry_log GROUP BY scope
        UNION ALL SELECT scope, COUNT(*), NULL, NULL FROM feedback GROUP BY scope
        UNION ALL SELECT scope, COUNT(*), NULL, NULL FROM lessons GROUP BY scope
        UNION ALL SELECT scope, COUNT(DISTINCT name), NULL, NULL FROM past_uses GROUP BY scope
    ) AS each_table GROUP BY scope";

/// Each takes the old scope as `$1` and the new one as `$2`. They bring together what both have.
const MERGE: &[&str] = &[
    // A conversation that went on after the move: its earlier events go before its later ones.
    "INSERT INTO session_events SELECT $2, session, position + COALESCE(
        (SELECT MIN(position) FROM session_events AS later
         WHERE later.scope = $2 AND later.session = earlier.session)
        - (SELECT revision FROM sessions WHERE scope = $1 AND id = earlier.session), 0), at, event
     FROM session_events AS earlier WHERE scope = $1",
    "INSERT INTO skill_usage AS kept SELECT $2, owner, name, first_seen, uses, last_used
     FROM skill_usage WHERE scope = $1
     ON CONFLICT (scope, owner, name) DO UPDATE SET
        uses = kept.uses + excluded.uses,
        first_seen = CASE WHEN kept.first_seen < excluded.first_seen
            THEN kept.first_seen ELSE excluded.first_seen END,
        last_used = CASE WHEN kept.last_used IS NULL OR kept.last_used < excluded.last_used
            THEN excluded.last_used ELSE kept.last_used END",
    "INSERT INTO daily_usage AS kept SELECT $2, day, uses FROM daily_usage WHERE scope = $1
     ON CONFLICT (scope, day) DO UPDATE SET uses = kept.uses + excluded.uses",
    "INSERT INTO skill_pushes AS kept SELECT $2, owner, name, pushes, last_at, ignored
     FROM skill_pushes WHERE scope = $1
     ON CONFLICT (scope, owner, name) DO UPDATE SET
        pushes = kept.pushes + excluded.pushes,
        ignored = kept.ignored + excluded.ignored,
        last_at = CASE WHEN kept.last_at > excluded.last_at THEN kept.last_at ELSE excluded.last_at END",
    "INSERT INTO sessions SELECT $2, id, revision, last_at FROM sessions WHERE scope = $1
     ON CONFLICT DO NOTHING",
    "INSERT INTO latest_exchanges SELECT $2, session, speaker, exchange, at
     FROM latest_exchanges WHERE scope = $1 ON CONFLICT DO NOTHING",
    "INSERT INTO summaries SELECT $2, owner, name, digest, position, summary
     FROM summaries WHERE scope = $1 ON CONFLICT DO NOTHING",
    "INSERT INTO dream_topics SELECT $2, topic, failed_at FROM dream_topics WHERE scope = $1
     ON CONFLICT DO NOTHING",
    "INSERT INTO registry_records SELECT $2, fact, value FROM registry_records WHERE scope = $1
     ON CONFLICT DO NOTHING",
    // A stored skill that differs from the new scope's namesake stays behind, and is not lost.
    "DELETE FROM registry_records WHERE scope = $1 AND EXISTS (
        SELECT 1 FROM registry_records AS moved WHERE moved.scope = $2
        AND moved.fact = registry_records.fact AND moved.value = registry_records.value)",
    "UPDATE registry_log SET scope = $2 WHERE scope = $1",
    "UPDATE past_corrections SET scope = $2 WHERE scope = $1",
    "UPDATE past_uses SET scope = $2 WHERE scope = $1",
    "UPDATE feedback SET scope = $2 WHERE scope = $1",
    "UPDATE kept_prompts SET scope = $2 WHERE scope = $1",
    "UPDATE kept_prompts SET session_scope = $2 WHERE session_scope = $1",
];

/// Each takes the old scope, whose rows [`MERGE`] has copied.
const CLEAR: &[&str] = &[
    "DELETE FROM session_events WHERE scope = $1",
    "DELETE FROM sessions WHERE scope = $1",
    "DELETE FROM skill_usage WHERE scope = $1",
    "DELETE FROM daily_usage WHERE scope = $1",
    "DELETE FROM skill_pushes WHERE scope = $1",
    "DELETE FROM latest_exchanges WHERE scope = $1",
    "DELETE FROM summaries WHERE scope = $1",
    "DELETE FROM dream_topics WHERE scope = $1",
    "DELETE FROM dream_leases WHERE scope = $1",
];

/// The columns of JSON in which a scope can be named. Each replaces `$1` by `$2`.
const RENAME: &[&str] = &[
    "UPDATE session_events SET event = REPLACE(event, $1, $2) WHERE REPLACE(event, $1, $2) <> event",
    "UPDATE feedback SET skills = REPLACE(skills, $1, $2) WHERE REPLACE(skills, $1, $2) <> skills",
    "UPDATE registry_records SET value = REPLACE(value, $1, $2) WHERE REPLACE(value, $1, $2) <> value",
    "UPDATE registry_log SET plan = REPLACE(plan, $1, $2) WHERE REPLACE(plan, $1, $2) <> plan",
];

/// Only the old scope's own changes, `$3`: another project may lie below its path.
const RELOCATE: &str = "
    UPDATE registry_log SET head = REPLACE(head, $1, $2), plan = REPLACE(plan, $1, $2)
    WHERE scope = $3";

impl Database {
    /// Every scope that has stored anything, by name.
    pub async fn scopes(&self) -> Result<Vec<ScopeSummary>, StoreError> {
        self.run(async {
            let rows: Vec<(String, i64, Option<i64>, Option<i64>)> =
                query_as(SUMMARIES).fetch_all(&mut self.read().await?).await?;
            let mut summaries = Vec::new();
            for (scope, records, first, last) in rows {
                summaries.push(ScopeSummary {
                    scope: scope.into(),
                    records: records.unsigned_abs(),
                    first: first.map(time).transpose()?,
                    last: last.map(time).transpose()?,
                });
            }
            summaries.sort_by(|a, b| a.scope.cmp(&b.scope));
            Ok(summaries)
        })
        .await
    }

    /// Gives the records of the scope `old` to `new`, all or none, as when a project has moved.
    /// Totals are added up. Changes to files below the path `old` now lead below `new_folder`.
    ///
    /// Returns how many stored skills, lists and marks stayed behind, because `new` has different
    /// ones of the same name. Lessons move only with the feature `feedback`.
    pub async fn move_scope(
        &self,
        old: &Scope,
        new: &Scope,
        new_folder: &str,
    ) -> Result<u64, StoreError> {
        if old == new {
            return Ok(0);
        }
        self.run(async {
            // A change that is being made was drafted from the records as they are now.
            #[cfg(feature = "registry")]
            let _held = crate::registry::RegistryLock::take(self).await?;
            let mut transaction = self.write().await?;
            rewrite(&mut transaction, old, new, new_folder).await?;
            let left = merge(&mut transaction, old, new).await?;
            #[cfg(feature = "feedback")]
            crate::feedback::move_lessons(self, &mut transaction, old, new).await?;
            transaction.commit().await?;
            Ok(left)
        })
        .await
    }
}

async fn merge(connection: &mut Connection, old: &Scope, new: &Scope) -> sqlx::Result<u64> {
    for statement in MERGE {
        query(*statement).bind(old.as_str()).bind(new.as_str()).execute(connection).await?;
    }
    for statement in CLEAR {
        query(*statement).bind(old.as_str()).execute(connection).await?;
    }
    // Running hosts read the records again when this has changed.
    query("UPDATE registry_revision SET revision = revision + 1").execute(connection).await?;
    let left = query_scalar("SELECT COUNT(*) FROM registry_records WHERE scope = $1");
    left.bind(old.as_str()).fetch_one(connection).await.map(i64::unsigned_abs)
}

/// Replaces whole `"key":"value"` pairs. Within anyone's text a quote is escaped, so none matches.
async fn rewrite(
    connection: &mut Connection,
    old: &Scope,
    new: &Scope,
    new_folder: &str,
) -> sqlx::Result<()> {
    let pair = |key: &str, value: &str| json(value).map(|value| format!("\"{key}\":{value}"));
    let below = |folder: &str| {
        let mut opening = pair("folder", &format!("{folder}{MAIN_SEPARATOR}"))?;
        opening.pop();
        Ok::<_, sqlx::Error>(opening)
    };
    for key in ["scope", "from"] {
        let before = pair(key, old.as_str())?;
        let after = pair(key, new.as_str())?;
        for statement in RENAME {
            query(*statement).bind(&before).bind(&after).execute(connection).await?;
        }
    }
    let folders = [
        (below(old.as_str())?, below(new_folder)?),
        (pair("folder", old.as_str())?, pair("folder", new_folder)?),
    ];
    for (before, after) in folders {
        query(RELOCATE).bind(before).bind(after).bind(old.as_str()).execute(connection).await?;
    }
    Ok(())
}
