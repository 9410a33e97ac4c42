//! A lock on a server, held by a transaction that stays open and writes nothing.
//!
//! A session's lock would outlive its holder behind a pooler, which keeps the session. The
//! holder's writes must be committed while the lock lasts, so they take another connection.

use sqlx::{AssertSqlSafe, Executor, PgConnection, Row};

use crate::{
    Database,
    engine::{ServerPool, Transaction},
    query::query,
};

/// The key spells "skillrg".
const REGISTRY: i64 = 32_487_722_856_510_055;
/// The key of a second lock, which each of the holder's writes has until it is committed.
const COMMITTING: i64 = REGISTRY + 1;

/// Out of the pool for good: closing it ends the transaction, which frees the lock.
pub(super) struct ServerLock(PgConnection);

impl ServerLock {
    pub(super) async fn open(pool: &ServerPool) -> sqlx::Result<Self> {
        Ok(Self(pool.acquire().await?.detach()))
    }

    pub(super) async fn try_take(&mut self) -> sqlx::Result<bool> {
        let take = format!("{}; SELECT pg_try_advisory_xact_lock({REGISTRY})", ServerPool::BEGIN);
        let rows = self.0.fetch_all(AssertSqlSafe(take)).await?;
        if !rows.first().ok_or(sqlx::Error::RowNotFound)?.try_get::<bool, _>(0)? {
            self.0.execute("ROLLBACK").await?;
            return Ok(false);
        }
        // The last holder may have lost the lock in the middle of a write. That must end first.
        let wait = format!(
            "SAVEPOINT waiting; SELECT pg_advisory_xact_lock({COMMITTING}); ROLLBACK TO waiting"
        );
        self.0.execute(AssertSqlSafe(wait)).await?;
        Ok(true)
    }

    pub(super) async fn holder(&mut self) -> Option<i32> {
        ServerPool::holder(&mut self.0, REGISTRY).await
    }

    pub(super) async fn write(&mut self, database: &Database) -> sqlx::Result<Transaction> {
        let mut transaction = database.write_shared().await?;
        let mark = AssertSqlSafe(format!("SELECT pg_advisory_xact_lock({COMMITTING})"));
        query(mark).execute(&mut transaction).await?;
        // If this answers, the lock is still ours, and any later holder waits for this write.
        self.0.execute("SELECT 1").await?;
        Ok(transaction)
    }
}
