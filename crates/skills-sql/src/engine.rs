//! All that differs between SQLite and PostgreSQL.

mod connection;
mod pool;
mod postgres;
mod sqlite;
mod value;

use std::{fmt, path::PathBuf};

use sqlx::{AssertSqlSafe, SqlSafeStr, SqlStr};

#[cfg(feature = "postgres")]
pub(crate) use self::postgres::ServerPool;
pub(crate) use self::{
    connection::{Column, Connection, Transaction},
    pool::Pool,
    postgres::Server,
    value::Value,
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

    /// The statement that reads the last id that column `$2` of table `$1` has given out.
    pub(crate) fn last_id_statement(&self) -> &'static str {
        match self {
            Self::Memory | Self::File(_) => sqlite::LAST_ID,
            Self::Server(_) => postgres::LAST_ID,
        }
    }

    /// The statement that sets that id to `$3`.
    pub(crate) fn set_last_id_statement(&self) -> &'static str {
        match self {
            Self::Memory | Self::File(_) => sqlite::SET_LAST_ID,
            Self::Server(_) => postgres::SET_LAST_ID,
        }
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
                let mut translated = pieces.next().unwrap_or_default().to_owned();
                for after_list in pieces {
                    translated += "json_array_elements_text($";
                    translated += &after_list.replacen(')', "::json)", 1);
                }
                translated.replace(" WITHOUT ROWID", "")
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
