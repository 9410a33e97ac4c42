//! Each speaker's facts.

use jiff::{Timestamp, civil::Date};
use skills_core::{StoreError, async_trait};
use skills_memory::{Added, Fact, FactStore, Kind, Record};

use crate::{
    Database,
    columns::{damaged, millis, time},
    query::{query, query_as, query_scalar},
};

const KIND: &str = "SELECT kind FROM memory_facts WHERE speaker = $1 AND identity = $2";

const ADD: &str = "
    INSERT INTO memory_facts (speaker, identity, kind, day, fact, added_at)
    VALUES ($1, $2, $3, $4, $5, $6)
    ON CONFLICT (speaker, identity) DO UPDATE SET kind = $3, fact = $5";

const ALL: &str = "
    SELECT id, kind, day, fact, added_at FROM memory_facts WHERE speaker = $1 ORDER BY id";

const CURRENT: &str = "
    SELECT id, kind, day, fact, added_at FROM memory_facts
    WHERE speaker = $1 AND (kind = 'core' OR day >= $2) ORDER BY id";

type Row = (i64, String, Option<String>, String, i64);

#[async_trait]
impl FactStore for Database {
    async fn add(&self, speaker: &str, fact: &Fact, at: Timestamp) -> Result<Added, StoreError> {
        let identity = fact.identity().to_string();
        let kind = fact.kind();
        self.run(async {
            let mut transaction = self.write().await?;
            let known = query_scalar(KIND).bind(speaker).bind(&identity);
            let known: Option<String> = known.fetch_optional(&mut transaction).await?;
            let added = match known {
                None => Added::New,
                Some(known) if known == kind.name() => Added::Known,
                Some(_) => Added::Reclassified,
            };
            if added != Added::Known {
                query(ADD)
                    .bind(speaker)
                    .bind(&identity)
                    .bind(kind.name())
                    .bind(kind.date().map(|date| date.to_string()))
                    .bind(fact.text())
                    .bind(millis(at))
                    .execute(&mut transaction)
                    .await?;
            }
            transaction.commit().await?;
            Ok(added)
        })
        .await
    }

    async fn facts(&self, speaker: &str) -> Result<Vec<Record>, StoreError> {
        let all = query_as(ALL).bind(speaker);
        self.run(async { records(all.fetch_all(&mut self.read().await?).await?) }).await
    }

    async fn current(&self, speaker: &str, today: Date) -> Result<Vec<Record>, StoreError> {
        let current = query_as(CURRENT).bind(speaker).bind(today.to_string());
        self.run(async { records(current.fetch_all(&mut self.read().await?).await?) }).await
    }

    async fn remove(&self, speaker: &str, ids: &[i64]) -> Result<(), StoreError> {
        self.run(async {
            let mut transaction = self.write().await?;
            for id in ids {
                let remove = query("DELETE FROM memory_facts WHERE speaker = $1 AND id = $2");
                remove.bind(speaker).bind(*id).execute(&mut transaction).await?;
            }
            transaction.commit().await
        })
        .await
    }

    async fn erase(&self, speaker: &str) -> Result<u64, StoreError> {
        self.run(async {
            let mut transaction = self.write().await?;
            let erase = query("DELETE FROM memory_facts WHERE speaker = $1").bind(speaker);
            let erased = erase.execute(&mut transaction).await?;
            transaction.commit().await?;
            Ok(erased)
        })
        .await
    }
}

fn records(rows: Vec<Row>) -> sqlx::Result<Vec<Record>> {
    rows.into_iter()
        .map(|(id, kind, day, text, added_at)| {
            let fact = Kind::parse(&kind, day.as_deref()).and_then(|kind| Fact::new(&text, kind));
            Ok(Record::new(id, fact.map_err(damaged)?, time(added_at)?))
        })
        .collect()
}
