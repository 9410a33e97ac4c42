//! The numbered migrations, and which releases can use their result.

use semver::Version;
use sqlx::{AssertSqlSafe, SqlSafeStr};

use crate::{
    columns::damaged,
    engine::{Column, Connection, Engine, Pool},
    query::{query, query_as, query_scalar},
    waiting::{Lock, Waiters},
};

pub(crate) const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// One step of the schema. Once released, it is never edited.
struct Migration {
    /// The oldest release that works after this step. A step that only adds what older releases
    /// can ignore repeats the one before it, so that a fleet can upgrade host by host.
    oldest_release: &'static str,
    sql: &'static str,
}

/// A migration's number is its place here, from 1.
const MIGRATIONS: &[Migration] = &[
    Migration { oldest_release: "0.1.0", sql: include_str!("../migrations/0001_journal.sql") },
    Migration { oldest_release: "0.1.0", sql: include_str!("../migrations/0002_registry.sql") },
    Migration { oldest_release: "0.1.0", sql: include_str!("../migrations/0003_feedback.sql") },
    Migration { oldest_release: "0.1.0", sql: include_str!("../migrations/0004_memory.sql") },
    Migration { oldest_release: "0.1.0", sql: include_str!("../migrations/0005_lessons.sql") },
    Migration { oldest_release: "0.1.0", sql: include_str!("../migrations/0006_history.sql") },
];

pub(crate) const LATEST: usize = MIGRATIONS.len();

const CREATE: &str = "CREATE TABLE IF NOT EXISTS skillbook_migrations (
    number         BIGINT NOT NULL PRIMARY KEY,
    oldest_release TEXT NOT NULL
)";

/// Applies the migrations that are missing, all or none. A current schema costs one read.
pub(crate) async fn migrate(engine: &Engine, pool: &Pool, waiting: &Waiters) -> sqlx::Result<()> {
    let seen = applied(&mut pool.acquire().await?).await;
    match seen {
        Ok(count) if count >= LATEST => return Ok(()),
        // A new database has no such table. Any other fault shows again below.
        Ok(_) | Err(sqlx::Error::Database(_)) => {}
        Err(error) => return Err(error),
    }
    pool.initialize().await?;
    let mut transaction = pool.begin(Lock::Exclusive, waiting).await?;
    query(CREATE).execute(&mut transaction).await?;
    // Another process may have done the work while this one waited for the lock.
    let count = applied(&mut transaction).await?;
    for (number, migration) in (1_i64..).zip(MIGRATIONS).skip(count) {
        query(engine.translate(migration.sql)).execute(&mut transaction).await?;
        query("INSERT INTO skillbook_migrations VALUES ($1, $2)")
            .bind(number)
            .bind(migration.oldest_release)
            .execute(&mut transaction)
            .await?;
    }
    transaction.commit().await
}

/// How many migrations were applied. Fails if they shut this release out.
async fn applied(connection: &mut Connection) -> sqlx::Result<usize> {
    let last = "SELECT number, oldest_release FROM skillbook_migrations ORDER BY 1 DESC LIMIT 1";
    let last: Option<(i64, String)> = query_as(last).fetch_optional(connection).await?;
    let Some((number, oldest)) = last else { return Ok(0) };
    let version = |text: &str| Version::parse(text).map_err(damaged);
    if version(RELEASE)? < version(&oldest)? {
        let cause = format!("it needs Skillbook {oldest} or later; upgrade this one, {RELEASE}");
        return Err(sqlx::Error::Configuration(cause.into()));
    }
    usize::try_from(number).map_err(damaged)
}

/// The number of migrations. Fails if there are later ones, whose data this release cannot see.
pub(crate) async fn fully_known(connection: &mut Connection) -> sqlx::Result<usize> {
    if applied(connection).await? > LATEST {
        let cause = format!("a later release has added to it; upgrade this one, {RELEASE}");
        return Err(sqlx::Error::Configuration(cause.into()));
    }
    Ok(LATEST)
}

pub(crate) struct Table {
    pub(crate) name: &'static str,
    /// Its `BIGSERIAL` column.
    pub(crate) serial: Option<&'static str>,
}

/// Skillbook's tables, parents first. They are read from the migrations, and not from the
/// database, which a host may share with tables of its own.
pub(crate) fn tables() -> Vec<Table> {
    let mut tables: Vec<Table> = Vec::new();
    for line in MIGRATIONS.iter().flat_map(|migration| migration.sql.lines()) {
        match (&line.split_whitespace().collect::<Vec<_>>()[..], tables.last_mut()) {
            (&["CREATE", "TABLE", name, ..], _) => tables.push(Table { name, serial: None }),
            (&[column, "BIGSERIAL", ..], Some(table)) => table.serial = Some(column),
            _ => {}
        }
    }
    tables
}

impl Table {
    pub(crate) async fn columns(&self, connection: &mut Connection) -> sqlx::Result<Vec<Column>> {
        let all = AssertSqlSafe(format!("SELECT * FROM {}", self.name)).into_sql_str();
        connection.columns(all).await
    }

    /// The highest number that its `BIGSERIAL` column has given out, if any.
    pub(crate) async fn last_id(
        &self,
        engine: &Engine,
        connection: &mut Connection,
    ) -> sqlx::Result<Option<i64>> {
        let Some(column) = self.serial else { return Ok(None) };
        let last = query_scalar(engine.last_id_statement());
        last.bind(self.name).bind(column).fetch_one(connection).await
    }

    /// Makes its `BIGSERIAL` column go on after `last_id`, and after every row.
    ///
    /// It never goes back, since PostgreSQL keeps this change even if the transaction fails.
    pub(crate) async fn skip_ids(
        &self,
        engine: &Engine,
        connection: &mut Connection,
        last_id: i64,
    ) -> sqlx::Result<()> {
        let Some(column) = self.serial else { return Ok(()) };
        let highest = AssertSqlSafe(format!("SELECT MAX({column}) FROM {}", self.name));
        let highest: Option<i64> = query_scalar(highest).fetch_one(connection).await?;
        let last_id = last_id.max(highest.unwrap_or(0));
        if last_id > self.last_id(engine, connection).await?.unwrap_or(0) {
            let set = query(engine.set_last_id_statement());
            set.bind(self.name).bind(column).bind(last_id).execute(connection).await?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Database;

    #[tokio::test]
    async fn an_export_sees_every_table_and_can_hold_every_column() -> sqlx::Result<()> {
        let mut connection = Database::in_memory().read().await?;
        let real: Vec<(String, String)> = query_as(
            "SELECT name, sql FROM sqlite_schema WHERE type = 'table'
             AND name NOT IN ('sqlite_sequence', 'skillbook_migrations') ORDER BY rowid",
        )
        .fetch_all(&mut connection)
        .await?;

        let real = real.iter().map(|(name, sql)| (name.as_str(), sql.contains("AUTOINCREMENT")));
        let listed = tables().into_iter().map(|table| (table.name, table.serial.is_some()));
        assert_eq!(listed.collect::<Vec<_>>(), real.collect::<Vec<_>>());
        for table in tables() {
            for Column { name, kind } in table.columns(&mut connection).await? {
                use sqlx::any::AnyTypeInfoKind::{BigInt, Blob, Text};
                assert!(matches!(kind, BigInt | Blob | Text), "{}.{name} is {kind:?}", table.name);
            }
        }
        Ok(())
    }
}
