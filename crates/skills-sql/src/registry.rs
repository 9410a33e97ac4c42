//! The registry's records, and its log of changes and proposals.

mod lock;

use skills_core::{Scope, StoreError, async_trait};
use skills_registry::store::{Commit, Record, Row, Status, Store, StoreState, Writer};

pub(crate) use self::lock::RegistryLock;
use crate::{
    Database,
    columns::{damaged, json},
    engine::Connection,
    query::{query, query_as, query_scalar},
};

const STATE: &str = "
    SELECT (SELECT MAX(revision) FROM registry_revision),
           (SELECT COUNT(*) FROM registry_log WHERE status = 'pending')";

const RECORDS: &str = "
    SELECT scope, fact, value FROM registry_records WHERE scope IN (SELECT value FROM list($1))";

const ROWS: &str = "
    SELECT id, scope, status, head, remark FROM registry_log
    WHERE status IN (SELECT value FROM list($1))
      AND ($2 = 1 OR scope IN (SELECT value FROM list($3)))
    ORDER BY id";

const PUT: &str = "
    INSERT INTO registry_records (scope, fact, value) VALUES ($1, $2, $3)
    ON CONFLICT (scope, fact) DO UPDATE SET value = $3";

const REVISE: &str = "
    INSERT INTO registry_revision (id, revision) VALUES (1, 1)
    ON CONFLICT (id) DO UPDATE SET revision = registry_revision.revision + 1";

const LOG: &str = "
    INSERT INTO registry_log (scope, status, remark, head, plan) VALUES ($1, $2, $3, $4, $5)
    RETURNING id";

struct Locked {
    database: Database,
    held: RegistryLock,
}

#[async_trait]
impl Store for Database {
    async fn pulse(&self) -> Result<StoreState, StoreError> {
        let state = async { query_as(STATE).fetch_one(&mut self.read().await?).await };
        let (revision, pending): (Option<i64>, i64) = self.run(state).await?;
        Ok(StoreState { revision: revision.unwrap_or_default(), has_pending: pending > 0 })
    }

    async fn records(&self, scopes: &[Scope]) -> Result<Vec<Record>, StoreError> {
        self.run(async {
            let records = query_as(self.sql(RECORDS)).bind(json(scopes)?);
            let records: Vec<(String, _, _)> = records.fetch_all(&mut self.read().await?).await?;
            let record = |(scope, key, value)| Record { scope: Scope::from(scope), key, value };
            Ok(records.into_iter().map(record).collect())
        })
        .await
    }

    async fn rows(
        &self,
        scopes: Option<&[Scope]>,
        statuses: &[Status],
    ) -> Result<Vec<Row>, StoreError> {
        self.run(async {
            let rows = query_as(self.sql(ROWS))
                .bind(json(statuses)?)
                .bind(i64::from(scopes.is_none()))
                .bind(json(scopes.unwrap_or_default())?);
            rows.fetch_all(&mut self.read().await?).await?.into_iter().map(row).collect()
        })
        .await
    }

    async fn plan(&self, id: i64) -> Result<Option<String>, StoreError> {
        let plan = query_scalar("SELECT plan FROM registry_log WHERE id = $1").bind(id);
        self.run(async { plan.fetch_optional(&mut self.read().await?).await }).await
    }

    async fn lock(&self) -> Result<Box<dyn Writer>, StoreError> {
        Ok(Box::new(Locked {
            database: self.clone(),
            held: self.run(RegistryLock::take(self)).await?,
        }))
    }

    async fn try_lock(&self) -> Result<Option<Box<dyn Writer>>, StoreError> {
        let Ok(held) = self.run(RegistryLock::try_take(self)).await? else { return Ok(None) };
        Ok(Some(Box::new(Locked { database: self.clone(), held })))
    }
}

#[async_trait]
impl Writer for Locked {
    async fn commit(&mut self, commit: Commit) -> Result<Option<i64>, StoreError> {
        let Self { database, held } = self;
        database
            .run(async {
                let mut transaction = held.write(database).await?;
                let id = store(&mut transaction, commit).await?;
                transaction.commit().await?;
                Ok(id)
            })
            .await
    }
}

async fn store(connection: &mut Connection, commit: Commit) -> sqlx::Result<Option<i64>> {
    if !commit.put.is_empty() || !commit.remove.is_empty() {
        query(REVISE).execute(connection).await?;
    }
    for (scope, key) in commit.remove {
        let remove = query("DELETE FROM registry_records WHERE scope = $1 AND fact = $2");
        remove.bind(scope.as_str()).bind(key).execute(connection).await?;
    }
    for Record { scope, key, value } in commit.put {
        query(PUT).bind(scope.as_str()).bind(key).bind(value).execute(connection).await?;
    }
    for (id, status, remark) in commit.statuses {
        let mark = query("UPDATE registry_log SET status = $1, remark = $2 WHERE id = $3");
        mark.bind(status.as_str()).bind(remark).bind(id).execute(connection).await?;
    }
    let Some(row) = commit.row else { return Ok(None) };
    let log = query_scalar(LOG).bind(row.scope.as_str()).bind(row.status.as_str());
    log.bind(row.remark).bind(row.head).bind(row.plan).fetch_one(connection).await.map(Some)
}

fn row(columns: (i64, String, String, String, Option<String>)) -> sqlx::Result<Row> {
    let (id, scope, status, head, remark) = columns;
    let known = Status::ALL.iter().find(|known| known.as_str() == status);
    let status = *known.ok_or_else(|| damaged(format!("{status:?} is no status")))?;
    Ok(Row { id, scope: scope.into(), status, head, remark })
}
