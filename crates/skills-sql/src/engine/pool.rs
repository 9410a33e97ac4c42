//! The connections of one handle, and how its writers wait for others.

use std::{path::PathBuf, time::Duration};

use sqlx::{SqlSafeStr, SqlitePool};

#[cfg(feature = "postgres")]
use super::postgres::ServerPool;
use super::{Connection, Transaction, sqlite};
use crate::waiting::{Board, SLICE};

/// How long a writer waits for the others.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// Which other writers a transaction keeps out. SQLite has one writer at a time regardless.
#[derive(Clone, Copy)]
pub(crate) enum Lock {
    /// All of them.
    Exclusive,
    /// Only exclusive ones.
    Shared,
}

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

    /// Begins to write, unless another writer is still at work after `patience`.
    #[cfg_attr(not(feature = "postgres"), expect(unused_variables))]
    pub(crate) async fn try_begin(
        &self,
        lock: Lock,
        patience: Duration,
    ) -> sqlx::Result<Option<Transaction>> {
        let connection = match self {
            Self::Sqlite(pool, _) => {
                sqlite::try_begin(pool, patience).await?.map(Connection::SqliteTransaction)
            }
            #[cfg(feature = "postgres")]
            Self::Server(pool) => {
                pool.try_begin(lock, patience).await?.map(Connection::ServerTransaction)
            }
        };
        Ok(connection.map(Transaction))
    }

    /// Begins to write, or fails with who kept it from that.
    pub(crate) async fn begin(&self, lock: Lock, waiting: &Board) -> sqlx::Result<Transaction> {
        let mut wait = waiting.wait(PATIENCE);
        loop {
            match self.try_begin(lock, SLICE).await? {
                Some(transaction) => return Ok(transaction),
                None => wait.go_on_behind(self.writer().await)?,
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
        let deed = "is writing to the database";
        match self {
            Self::Sqlite(_, None) => Holder::process(None, deed),
            Self::Sqlite(_, Some(file)) => Holder::process(sqlite::writer(file).await, deed),
            #[cfg(feature = "postgres")]
            Self::Server(pool) => Holder::session(pool.writer().await, deed),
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

/// Who has a lock, in words for a person.
#[derive(Clone, PartialEq)]
pub(crate) struct Holder {
    cause: String,
    remedy: String,
}

impl Holder {
    /// A process of this machine, with its id if that is known.
    pub(crate) fn process(id: Option<u32>, deed: &str) -> Self {
        let who = id.map_or("another process".to_owned(), |id| format!("process {id}"));
        let remedy = "if it is suspended or stuck, resume or end it".to_owned();
        Self { cause: format!("{who} {deed}"), remedy }
    }

    /// A session of the server, with its process id if that is known.
    #[cfg(feature = "postgres")]
    pub(crate) fn session(id: Option<i32>, deed: &str) -> Self {
        let remedy = "the server ends a session that stays silent for a minute";
        match id {
            Some(id) => Self {
                cause: format!("the server's session {id} {deed}"),
                remedy: format!("{remedy}, or run `SELECT pg_terminate_backend({id})`"),
            },
            None => Self { cause: format!("another host {deed}"), remedy: remedy.to_owned() },
        }
    }

    pub(crate) fn problem(&self) -> skills_core::Problem {
        let cause = format!("{}, and other writers wait for it", self.cause);
        skills_core::Problem::warning("state-locked", cause, &self.remedy)
    }

    pub(crate) fn gave_up(&self, waited: Duration) -> sqlx::Error {
        let Self { cause, remedy } = self;
        let message =
            format!("{cause}, and this one gave up after {} seconds; {remedy}", waited.as_secs());
        sqlx::Error::Configuration(message.into())
    }
}
