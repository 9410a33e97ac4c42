//! The whole database as one file, which either engine can write and read.
//!
//! The file is JSON lines: a [`Header`], then for each table a [`Line::Table`] and its rows, then a
//! [`Line::End`], by which a file that was cut short is known.

mod export;
mod import;

use std::io;

use serde::{Deserialize, Serialize};
use skills_core::StoreError;

use crate::Database;

const FORMAT: &str = "skillbook-state";
const VERSION: u32 = 1;

/// What an import does when the database already holds data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Existing {
    /// It fails with [`TransferError::NotEmpty`].
    Refuse,
    /// It deletes all of it, in every scope.
    Replace,
}

/// Why an export or import failed. The database is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TransferError {
    /// The database failed.
    #[error(transparent)]
    Database(#[from] StoreError),
    /// The file could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file is not a whole export that this release can read.
    #[error("line {line}: {cause}")]
    Invalid {
        /// The line, from 1.
        line: u64,
        /// What is wrong with it.
        cause: String,
    },
    /// The database holds data, which the import was not told to replace.
    #[error("the database already holds data, in its table {table}")]
    NotEmpty {
        /// One table that has rows.
        table: &'static str,
    },
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    /// The release that wrote the file.
    release: String,
    /// How many migrations its database had.
    schema: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Line {
    Row(Vec<Cell>),
    Table {
        table: String,
        columns: Vec<String>,
        /// The highest number given out, which a row that has since been deleted may have had.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        last_id: Option<i64>,
    },
    End {
        rows: u64,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Cell {
    Null,
    Integer(i64),
    Text(String),
    Bytes { base64: String },
}

/// An error before the database has put its name to it.
enum Failure {
    Sql(sqlx::Error),
    Transfer(TransferError),
}

impl Failure {
    fn on(self, database: &Database) -> TransferError {
        match self {
            Self::Sql(error) => database.failure(&error).into(),
            Self::Transfer(error) => error,
        }
    }
}

impl From<sqlx::Error> for Failure {
    fn from(error: sqlx::Error) -> Self {
        Self::Sql(error)
    }
}

impl<E: Into<TransferError>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Transfer(error.into())
    }
}
