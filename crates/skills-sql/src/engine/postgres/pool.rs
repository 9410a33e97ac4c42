//! The connections to a server.

use std::{
    io,
    time::{Duration, Instant},
};

use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, Executor, PgConnection, PgPool, Postgres, Row,
    SqlSafeStr, Transaction,
    pool::PoolConnection,
    postgres::{PgConnectOptions, PgPoolOptions},
};
use tokio::{
    sync::Mutex,
    time::{sleep, timeout},
};

use super::{Server, code};
use crate::waiting::Lock;

/// How long the pool may take before we find out why.
const PROBE_AFTER: Duration = Duration::from_millis(150);
/// How long a server that was silent is left alone, so that one turn waits for it only once.
const PROBE_PAUSE: Duration = Duration::from_secs(5);
/// How long a caller waits while the server is up and every connection is taken.
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(30);

/// The key of the fleet's one lock on writing, which spells "skillbk".
const WRITING: i64 = 32_487_722_856_505_963;

const TOO_MANY_CONNECTIONS: &str = "53300";
const LOCK_NOT_AVAILABLE: &str = "55P03";

pub(crate) struct ServerPool {
    pool: PgPool,
    options: PgConnectOptions,
    silence: Duration,
    /// When it last failed to answer. The lock also keeps probes to one at a time.
    silent_at: Mutex<Option<Instant>>,
}

impl ServerPool {
    /// Opens a transaction. Each statement must see what the last holder of a lock committed,
    /// whatever the server's default. The time-out keeps a host that hangs from stopping the others.
    pub(crate) const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; \
        SET LOCAL idle_in_transaction_session_timeout = '60s'";

    pub(crate) fn new(server: &Server) -> sqlx::Result<Self> {
        // PgBouncer refuses the first, and would give a named statement to another client.
        let options = PgConnectOptions::from_url(&server.url)?
            .extra_float_digits(None)
            .statement_cache_capacity(0);
        let pool = PgPoolOptions::new().max_connections(4).acquire_timeout(ACQUIRE_TIMEOUT);
        let pool = pool.connect_lazy_with(options.clone());
        Ok(Self { pool, options, silence: server.silence, silent_at: Mutex::default() })
    }

    /// The pool retries until its time is up and keeps the cause to itself, and it cannot tell a
    /// server that is down from one that is busy. So a slow pool is raced by a probe.
    pub(crate) async fn acquire(&self) -> sqlx::Result<PoolConnection<Postgres>> {
        tokio::select! {
            biased;
            connection = self.pool.acquire() => connection,
            Err(outage) = self.probe() => Err(outage),
        }
    }

    pub(crate) async fn try_begin(
        &self,
        lock: Lock,
        lock_timeout: Duration,
    ) -> sqlx::Result<Option<Transaction<'static, Postgres>>> {
        let take = match lock {
            Lock::Exclusive => "pg_advisory_xact_lock",
            Lock::Shared => "pg_advisory_xact_lock_shared",
        };
        let take = format!(
            "SET LOCAL lock_timeout = {}; SELECT {take}({WRITING}); SET LOCAL lock_timeout = '30s'",
            lock_timeout.as_millis()
        );
        let mut transaction = self.begin(Self::BEGIN).await?;
        match transaction.execute(AssertSqlSafe(take)).await {
            Ok(_) => Ok(Some(transaction)),
            Err(error) if code(&error).as_deref() == Some(LOCK_NOT_AVAILABLE) => {
                transaction.rollback().await.map(|()| None)
            }
            Err(error) => Err(error),
        }
    }

    pub(crate) async fn begin_reading(&self) -> sqlx::Result<Transaction<'static, Postgres>> {
        self.begin("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await
    }

    /// The process id of a session that is writing.
    pub(crate) async fn writer(&self) -> Option<i32> {
        Self::holder(&mut *self.acquire().await.ok()?, WRITING).await
    }

    /// The process id of a session that has the advisory lock with this key.
    pub(crate) async fn holder(connection: &mut PgConnection, key: i64) -> Option<i32> {
        let holders = format!(
            "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted
             AND classid::bigint = {} AND objid::bigint = {}
             AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
            key >> 32,
            key & 0xffff_ffff,
        );
        connection.fetch_all(AssertSqlSafe(holders)).await.ok()?.first()?.try_get(0).ok()
    }

    pub(crate) async fn close(&self) {
        self.pool.close().await;
    }

    async fn begin(&self, statement: &'static str) -> sqlx::Result<Transaction<'static, Postgres>> {
        Transaction::begin(self.acquire().await?, Some(statement.into_sql_str())).await
    }

    async fn probe(&self) -> sqlx::Result<()> {
        sleep(PROBE_AFTER).await;
        let mut silent_at = self.silent_at.lock().await;
        if silent_at.is_none_or(|at| at.elapsed() > PROBE_PAUSE) {
            match timeout(self.silence, PgConnection::connect_with(&self.options)).await {
                Ok(Ok(connection)) => return connection.close().await,
                Ok(Err(error)) if code(&error).as_deref() == Some(TOO_MANY_CONNECTIONS) => {
                    return Ok(());
                }
                Ok(Err(error)) => return Err(error),
                Err(_) => *silent_at = Some(Instant::now()),
            }
        }
        Err(io::Error::new(io::ErrorKind::TimedOut, "the server does not answer").into())
    }
}
