//! A statement with its values, for either engine.
//!
//! The driver has a layer of its own for this, `Any`, whose rows are used here. Its connections
//! are not: they cannot be given the settings that a connection pooler needs.

use sqlx::{Any, Decode, FromRow, Row, SqlSafeStr, SqlStr, Type, any::AnyRow};

use crate::engine::{Connection, Value};

/// A statement whose rows are read as `T`.
#[must_use]
pub(crate) struct Query<T = ()> {
    sql: SqlStr,
    values: Vec<Value>,
    read: fn(&AnyRow) -> sqlx::Result<T>,
}

/// A statement whose rows, if it has any, are of no interest.
pub(crate) fn query(sql: impl SqlSafeStr) -> Query {
    Query { sql: sql.into_sql_str(), values: Vec::new(), read: |_| Ok(()) }
}

/// A statement whose rows are tuples.
pub(crate) fn query_as<T: for<'r> FromRow<'r, AnyRow>>(sql: impl SqlSafeStr) -> Query<T> {
    Query { sql: sql.into_sql_str(), values: Vec::new(), read: |row| T::from_row(row) }
}

/// A statement with one column.
pub(crate) fn query_scalar<T: for<'r> Decode<'r, Any> + Type<Any>>(
    sql: impl SqlSafeStr,
) -> Query<T> {
    Query { sql: sql.into_sql_str(), values: Vec::new(), read: |row| row.try_get(0) }
}

/// `($1, $2), ($3, $4)`: the `VALUES` of a statement that inserts many rows.
#[cfg(feature = "feedback")]
pub(crate) fn placeholders(rows: usize, columns: usize) -> String {
    let marks: Vec<_> = (1..=rows * columns).map(|number| format!("${number}")).collect();
    let rows: Vec<_> = marks.chunks(columns).map(|row| format!("({})", row.join(", "))).collect();
    rows.join(", ")
}

impl<T> Query<T> {
    /// Gives the next of `$1`, `$2` and so on its value.
    pub(crate) fn bind(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        self
    }

    /// Runs it in a transaction, and counts the rows that it changed.
    pub(crate) async fn execute(self, connection: &mut Connection) -> sqlx::Result<u64> {
        connection.execute(self.sql, self.values).await
    }

    pub(crate) async fn fetch_all(self, connection: &mut Connection) -> sqlx::Result<Vec<T>> {
        connection.fetch(self.sql, self.values).await?.iter().map(self.read).collect()
    }

    /// For a statement that has at most one row.
    pub(crate) async fn fetch_optional(
        self,
        connection: &mut Connection,
    ) -> sqlx::Result<Option<T>> {
        connection.fetch(self.sql, self.values).await?.first().map(self.read).transpose()
    }

    pub(crate) async fn fetch_one(self, connection: &mut Connection) -> sqlx::Result<T> {
        self.fetch_optional(connection).await?.ok_or(sqlx::Error::RowNotFound)
    }
}
