//! Feedback, summaries and the dream's own state.

mod history;
mod lessons;
mod prompts;
mod records;

use std::collections::HashMap;

use jiff::Timestamp;
use skills_core::{Digest, Scope, SessionKey, SkillKey, StoreError, async_trait};
use skills_feedback::{
    Exchange, Feedback, FeedbackStore, Prompt,
    store::{Forget, Forgotten, Learned, MAX_LEASE, MAX_SUMMARIES, Mark},
};

pub(crate) use self::lessons::move_lessons;
use crate::{
    Database,
    columns::{damaged, from_json, json, millis, owner, skill_key, time},
    query::{query, query_as, query_scalar},
};

const SET_EXCHANGE: &str = "
    INSERT INTO latest_exchanges (scope, session, speaker, exchange, at) VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT (scope, session) DO UPDATE SET speaker = $3, exchange = $4, at = $5";

const EXCHANGE: &str = "SELECT exchange FROM latest_exchanges WHERE scope = $1 AND session = $2";

const KEEP_SUMMARY: &str = "
    INSERT INTO summaries (scope, owner, name, digest, summary, position)
    SELECT $1, $2, $3, $4, $5, COALESCE(MAX(position), 0) + 1 FROM summaries
    WHERE scope = $1 AND owner = $2 AND name = $3
    ON CONFLICT (scope, owner, name, digest) DO UPDATE SET summary = $5, position = excluded.position";

const TRIM_SUMMARIES: &str = "
    DELETE FROM summaries WHERE scope = $1 AND owner = $2 AND name = $3 AND position <= (
        SELECT position FROM summaries WHERE scope = $1 AND owner = $2 AND name = $3
        ORDER BY position DESC LIMIT 1 OFFSET $4)";

const TEACHING: &str = "
    SELECT scope, owner, name, words FROM kept_prompts
    WHERE scope IN (SELECT value FROM list($1)) AND teaches = 1 ORDER BY id";

/// One value for all, since a row costs more to fetch than its text. A summary has no line break.
const SUMMARIES: &str = "
    SELECT string_agg(digest || summary, '\n') FROM summaries
    WHERE scope IN (SELECT value FROM list($1))";
const DIGEST_CHARS: usize = 32;

const MARK: &str = "
    INSERT INTO dream_topics (scope, topic, failed_at)
    SELECT DISTINCT $1, value, CAST($2 AS BIGINT) FROM list($3) WHERE TRUE
    ON CONFLICT (scope, topic) DO UPDATE SET failed_at = excluded.failed_at";

const LEASE: &str = "
    INSERT INTO dream_leases AS old (scope, holder, ends_at) VALUES ($1, $2, $3)
    ON CONFLICT (scope) DO UPDATE SET holder = $2, ends_at = $3
    WHERE old.holder = $2 OR old.ends_at <= $4 OR old.ends_at > $5";

const ANYTHING_TO_FOLD: &str = "
    SELECT 1 FROM latest_exchanges WHERE at < $1
    UNION ALL SELECT 1 FROM dream_topics WHERE failed_at < $1 LIMIT 1";

const FOLD: [&str; 2] =
    ["DELETE FROM latest_exchanges WHERE at < $1", "DELETE FROM dream_topics WHERE failed_at < $1"];

#[async_trait]
impl FeedbackStore for Database {
    async fn record(&self, feedback: &Feedback) -> Result<u64, StoreError> {
        self.run(records::add(self, feedback)).await
    }

    async fn list(&self, scopes: &[Scope]) -> Result<Vec<Feedback>, StoreError> {
        self.run(records::list(self, scopes)).await
    }

    async fn set_exchange(
        &self,
        session: &SessionKey,
        exchange: &Exchange,
        at: Timestamp,
    ) -> Result<(), StoreError> {
        self.run(async {
            let mut transaction = self.write_shared().await?;
            let set = query(SET_EXCHANGE).bind(session.scope.as_str()).bind(&session.id);
            let set = set.bind(&exchange.speaker.id).bind(json(exchange)?).bind(millis(at));
            set.execute(&mut transaction).await?;
            transaction.commit().await
        })
        .await
    }

    async fn exchange(&self, session: &SessionKey) -> Result<Option<Exchange>, StoreError> {
        let latest = query_scalar(EXCHANGE).bind(session.scope.as_str()).bind(&session.id);
        self.run(async {
            let stored: Option<String> = latest.fetch_optional(&mut self.read().await?).await?;
            stored.as_deref().map(from_json).transpose()
        })
        .await
    }

    async fn keep_prompts(&self, prompts: &[Prompt]) -> Result<(), StoreError> {
        self.run(prompts::keep(self, prompts)).await
    }

    async fn drop_prompts(&self, prompts: &[Prompt]) -> Result<(), StoreError> {
        self.run(prompts::remove(self, prompts)).await
    }

    async fn prompts(&self, scopes: &[Scope]) -> Result<Vec<Prompt>, StoreError> {
        self.run(prompts::list(self, scopes)).await
    }

    async fn keep_summary(
        &self,
        skill: &SkillKey,
        version: Digest,
        summary: &str,
    ) -> Result<(), StoreError> {
        let on = |sql| {
            query(sql).bind(skill.scope.as_str()).bind(owner(skill)).bind(skill.name.as_str())
        };
        self.run(async {
            let mut transaction = self.write().await?;
            let keep = on(KEEP_SUMMARY).bind(version.to_string()).bind(summary.replace('\n', " "));
            keep.execute(&mut transaction).await?;
            on(TRIM_SUMMARIES).bind(MAX_SUMMARIES as i64).execute(&mut transaction).await?;
            transaction.commit().await
        })
        .await
    }

    async fn learned(&self, scopes: &[Scope]) -> Result<Learned, StoreError> {
        self.run(async {
            let scopes = json(scopes)?;
            let mut connection = self.read().await?;
            let teaching = query_as(self.sql(TEACHING)).bind(&scopes);
            let teaching: Vec<(String, String, String, String)> =
                teaching.fetch_all(&mut connection).await?;
            let summaries = query_scalar(self.sql(SUMMARIES)).bind(&scopes);
            let summaries: Option<String> = summaries.fetch_one(&mut connection).await?;

            let mut learned = Learned::default();
            for (scope, owner, name, words) in teaching {
                learned.prompts.entry(skill_key(&scope, owner, &name)?).or_default().push(words);
            }
            for line in summaries.unwrap_or_default().lines() {
                let (digest, summary) = line.split_at_checked(DIGEST_CHARS).unwrap_or_default();
                learned.summaries.insert(digest.parse().map_err(damaged)?, summary.to_owned());
            }
            Ok(learned)
        })
        .await
    }

    async fn forget(&self, what: &Forget) -> Result<Forgotten, StoreError> {
        self.run(records::forget(self, what)).await
    }

    async fn fold(&self, cutoff: Timestamp) -> Result<(), StoreError> {
        self.run(self.sweep(cutoff, ANYTHING_TO_FOLD, &FOLD)).await
    }

    async fn mark(&self, library: &Scope, topics: &[Digest], mark: Mark) -> Result<(), StoreError> {
        let failed_at = match mark {
            Mark::Settled => None,
            Mark::Failed(at) => Some(millis(at)),
        };
        self.run(async {
            let mut transaction = self.write().await?;
            let mark = query(self.sql(MARK)).bind(library.as_str()).bind(failed_at);
            mark.bind(json(topics)?).execute(&mut transaction).await?;
            transaction.commit().await
        })
        .await
    }

    async fn marks(&self, library: &Scope) -> Result<HashMap<Digest, Mark>, StoreError> {
        let all = query_as("SELECT topic, failed_at FROM dream_topics WHERE scope = $1");
        self.run(async {
            let rows: Vec<(String, Option<i64>)> =
                all.bind(library.as_str()).fetch_all(&mut self.read().await?).await?;
            let mark = |(topic, failed_at): (String, Option<i64>)| {
                let mark = failed_at.map(time).transpose()?.map_or(Mark::Settled, Mark::Failed);
                Ok((topic.parse().map_err(damaged)?, mark))
            };
            rows.into_iter().map(mark).collect()
        })
        .await
    }

    async fn lease(
        &self,
        library: &Scope,
        holder: &str,
        now: Timestamp,
        until: Timestamp,
    ) -> Result<bool, StoreError> {
        let implausible = millis(until) + MAX_LEASE.as_millis() as i64;
        let lease = query(LEASE).bind(library.as_str()).bind(holder);
        self.run(async {
            let mut transaction = self.write_shared().await?;
            let done = lease
                .bind(millis(until))
                .bind(millis(now))
                .bind(implausible)
                .execute(&mut transaction)
                .await?;
            transaction.commit().await?;
            Ok(done == 1)
        })
        .await
    }

    async fn release(&self, library: &Scope, holder: &str) -> Result<(), StoreError> {
        let release = query("DELETE FROM dream_leases WHERE scope = $1 AND holder = $2");
        self.run(async {
            let mut transaction = self.write_shared().await?;
            release.bind(library.as_str()).bind(holder).execute(&mut transaction).await?;
            transaction.commit().await
        })
        .await
    }
}
