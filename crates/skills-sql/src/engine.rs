//! All that differs between SQLite and PostgreSQL.

mod connection;
mod pool;
mod postgres;
mod sqlite;

use std::{fmt, path::PathBuf};

use sqlx::{AssertSqlSafe, SqlSafeStr, SqlStr};

#[cfg(feature = "postgres")]
pub(crate) use self::postgres::ServerPool;
pub(crate) use self::{
    connection::{Column, Connection, Transaction},
    pool::{Holder, Lock, Pool},
    postgres::Server,
};
use crate::{
    query::{query, query_scalar},
    schema::Table,
};

/// Where the data is.
pub(crate) enum Engine {
    Memory,
    File(PathBuf),
    Server(Box<Server>),
}

impl Engine {
    pub(crate) async fn pool(&self) -> sqlx::Result<Pool> {
        Ok(match self {
            Self::Memory => Pool::Sqlite(sqlite::pool("sqlite::memory:")?, None),
            Self::File(path) => {
                Pool::Sqlite(sqlite::pool(&sqlite::create(path).await?)?, Some(path.clone()))
            }
            #[cfg(feature = "postgres")]
            Self::Server(server) => Pool::Server(Box::new(ServerPool::new(server)?)),
            #[cfg(not(feature = "postgres"))]
            Self::Server(_) => unreachable!("without the feature, no URL is accepted"),
        })
    }

    /// The highest number that a table's `BIGSERIAL` column has given out, if any.
    pub(crate) async fn last_id(
        &self,
        connection: &mut Connection,
        table: &Table,
    ) -> sqlx::Result<Option<i64>> {
        let Some(column) = table.serial else { return Ok(None) };
        let last = match self {
            Self::Memory | Self::File(_) => sqlite::LAST_ID,
            Self::Server(_) => postgres::LAST_ID,
        };
        query_scalar(last).bind(table.name).bind(column).fetch_one(connection).await
    }

    /// Makes a table's `BIGSERIAL` column go on after `last_id`, and after every row.
    ///
    /// It never goes back, since PostgreSQL keeps this change even if the transaction fails.
    pub(crate) async fn skip_ids(
        &self,
        connection: &mut Connection,
        table: &Table,
        last_id: i64,
    ) -> sqlx::Result<()> {
        let Some(column) = table.serial else { return Ok(()) };
        let highest = AssertSqlSafe(format!("SELECT MAX({column}) FROM {}", table.name));
        let highest: Option<i64> = query_scalar(highest).fetch_one(connection).await?;
        let last_id = last_id.max(highest.unwrap_or(0));
        if last_id > self.last_id(connection, table).await?.unwrap_or(0) {
            let set = match self {
                Self::Memory | Self::File(_) => sqlite::SET_LAST_ID,
                Self::Server(_) => postgres::SET_LAST_ID,
            };
            query(set).bind(table.name).bind(column).bind(last_id).execute(connection).await?;
        }
        Ok(())
    }

    /// A statement in this engine's words.
    ///
    /// Statements are written in what the engines share, and these:
    ///
    /// - `list($n)`: a table with the one column `value`, from a JSON array of strings
    /// - `BIGSERIAL PRIMARY KEY`: a number that is never given out twice
    /// - `BYTEA`: bytes
    /// - `WITHOUT ROWID`: a table of small rows, stored in the order of its key
    pub(crate) fn translate(&self, statement: &'static str) -> SqlStr {
        let statement = match self {
            Self::Memory | Self::File(_) => statement
                .replace("list($", "json_each($")
                .replace("BIGSERIAL PRIMARY KEY", "INTEGER PRIMARY KEY AUTOINCREMENT")
                .replace("BYTEA", "BLOB"),
            Self::Server(_) => {
                let mut pieces = statement.split("list($");
                let start = pieces.next().unwrap_or_default().to_owned();
                let cast = |piece: &str| piece.replacen(')', "::json)", 1);
                pieces
                    .fold(start, |sql, piece| sql + "json_array_elements_text($" + &cast(piece))
                    .replace(" WITHOUT ROWID", "")
            }
        };
        AssertSqlSafe(statement).into_sql_str()
    }

    /// The cause of a failure and, where one is known, its remedy.
    pub(crate) fn explain(&self, error: &sqlx::Error) -> String {
        let cause = match error {
            sqlx::Error::Database(error) => error.message().to_owned(),
            sqlx::Error::Io(error) => error.to_string(),
            sqlx::Error::Configuration(error) => error.to_string(),
            sqlx::Error::Decode(error) => format!("a stored value is damaged: {error}"),
            sqlx::Error::PoolTimedOut => "no connection became free in time".to_owned(),
            sqlx::Error::PoolClosed => "it has been closed".to_owned(),
            other => other.to_string(),
        };
        let remedy = match self {
            Self::Memory => None,
            Self::File(_) => sqlite::remedy(error),
            Self::Server(_) => postgres::remedy(error),
        };
        match remedy {
            Some(remedy) => format!("{cause}; {remedy}"),
            None => cause,
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory => f.write_str("(in memory)"),
            Self::File(path) => path.display().fmt(f),
            Self::Server(server) => server.fmt(f),
        }
    }
}
