//! The connections of one handle, and how its writers wait for others.

use std::{path::PathBuf, time::Duration};

use sqlx::{SqlSafeStr, SqlitePool};

#[cfg(feature = "postgres")]
use super::postgres::ServerPool;
use super::{Connection, Transaction, sqlite};
use crate::waiting::{HOLDER_CHECK_INTERVAL, Holder, Lock, WRITE_TIMEOUT, Waiters};

pub(crate) enum Pool {
    /// With its file, unless it is in memory.
    Sqlite(SqlitePool, Option<PathBuf>),
    #[cfg(feature = "postgres")]
    Server(Box<ServerPool>),
}

impl Pool {
    pub(crate) async fn acquire(&self) -> sqlx::Result<Connection> {
        Ok(match self {
            Self::Sqlite(pool, _) => Connection::Sqlite(pool.acquire().await?),
            #[cfg(feature = "postgres")]
            Self::Server(pool) => Connection::Server(pool.acquire().await?),
        })
    }

    /// Sets what has to be set outside a transaction, before the first migration.
    pub(crate) async fn initialize(&self) -> sqlx::Result<()> {
        match self {
            Self::Sqlite(pool, Some(_)) => sqlite::log_ahead(pool).await,
            _ => Ok(()),
        }
    }

    /// Begins to write, unless another writer is still at work after `timeout`.
    #[cfg_attr(not(feature = "postgres"), expect(unused_variables))]
    pub(crate) async fn try_begin(
        &self,
        lock: Lock,
        timeout: Duration,
    ) -> sqlx::Result<Option<Transaction>> {
        let connection = match self {
            Self::Sqlite(pool, _) => {
                sqlite::try_begin(pool, timeout).await?.map(Connection::SqliteTransaction)
            }
            #[cfg(feature = "postgres")]
            Self::Server(pool) => {
                pool.try_begin(lock, timeout).await?.map(Connection::ServerTransaction)
            }
        };
        Ok(connection.map(Transaction))
    }

    /// Begins to write, or fails with who kept it from that.
    pub(crate) async fn begin(&self, lock: Lock, waiting: &Waiters) -> sqlx::Result<Transaction> {
        let mut wait = waiting.wait(WRITE_TIMEOUT);
        loop {
            match self.try_begin(lock, HOLDER_CHECK_INTERVAL).await? {
                Some(transaction) => return Ok(transaction),
                None => wait.keep_waiting_for(self.writer().await)?,
            }
        }
    }

    pub(crate) async fn begin_reading(&self) -> sqlx::Result<Transaction> {
        Ok(Transaction(match self {
            Self::Sqlite(pool, _) => {
                Connection::SqliteTransaction(pool.begin_with("BEGIN".into_sql_str()).await?)
            }
            #[cfg(feature = "postgres")]
            Self::Server(pool) => Connection::ServerTransaction(pool.begin_reading().await?),
        }))
    }

    /// Who is writing to the database.
    pub(crate) async fn writer(&self) -> Holder {
        let activity = "is writing to the database";
        match self {
            Self::Sqlite(_, None) => Holder::process(None, activity),
            Self::Sqlite(_, Some(file)) => Holder::process(sqlite::writer(file).await, activity),
            #[cfg(feature = "postgres")]
            Self::Server(pool) => Holder::session(pool.writer().await, activity),
        }
    }

    pub(crate) async fn close(&self) {
        match self {
            Self::Sqlite(pool, _) => pool.close().await,
            #[cfg(feature = "postgres")]
            Self::Server(pool) => pool.close().await,
        }
    }
}
