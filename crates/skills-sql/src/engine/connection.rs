//! A connection to either engine.

use std::ops::{Deref, DerefMut};

use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use sqlx::{
    Column as _, Database, Encode, Executor, SqlStr, Sqlite, SqliteConnection, Statement, Type,
    any::{AnyRow, AnyTypeInfo, AnyTypeInfoKind},
    pool::PoolConnection,
    query::Query,
};
#[cfg(feature = "postgres")]
use sqlx::{Connection as _, PgConnection, Postgres};

use super::Value;

/// A connection, which goes back to its pool when dropped.
pub(crate) enum Connection {
    Sqlite(PoolConnection<Sqlite>),
    SqliteTransaction(sqlx::Transaction<'static, Sqlite>),
    #[cfg(feature = "postgres")]
    Server(PoolConnection<Postgres>),
    #[cfg(feature = "postgres")]
    ServerTransaction(sqlx::Transaction<'static, Postgres>),
}

/// A transaction, which rolls back unless it is committed.
pub(crate) struct Transaction(pub(super) Connection);

/// One of a statement's columns.
pub(crate) struct Column {
    pub(crate) name: String,
    pub(crate) kind: AnyTypeInfoKind,
}

enum Driver<'c> {
    Sqlite(&'c mut SqliteConnection),
    #[cfg(feature = "postgres")]
    Server(&'c mut PgConnection),
}

impl Connection {
    pub(crate) async fn fetch(
        &mut self,
        sql: SqlStr,
        values: Vec<Value>,
    ) -> sqlx::Result<Vec<AnyRow>> {
        // A statement with values is prepared in one exchange and run in the next. Only within a
        // transaction does a pooler send both to the same session.
        #[cfg(feature = "postgres")]
        if let Self::Server(connection) = self
            && !values.is_empty()
        {
            let mut transaction = connection.begin().await?;
            let rows = bound(sql, values).fetch_all(&mut *transaction).await?;
            transaction.commit().await?;
            return rows.iter().map(AnyRow::try_from).collect();
        }
        self.stream(sql, values).try_collect().await
    }

    /// The rows, one at a time. With values, this needs a transaction.
    pub(crate) fn stream(
        &mut self,
        sql: SqlStr,
        values: Vec<Value>,
    ) -> BoxStream<'_, sqlx::Result<AnyRow>> {
        match self.driver() {
            Driver::Sqlite(driver) => {
                driver.fetch(bound(sql, values)).map(|row| AnyRow::try_from(&row?)).boxed()
            }
            #[cfg(feature = "postgres")]
            Driver::Server(driver) => {
                let rows = match values.is_empty() {
                    true => driver.fetch(sql),
                    false => driver.fetch(bound(sql, values)),
                };
                rows.map(|row| AnyRow::try_from(&row?)).boxed()
            }
        }
    }

    /// With values, this needs a transaction. Without, `sql` may be several statements.
    pub(crate) async fn execute(&mut self, sql: SqlStr, values: Vec<Value>) -> sqlx::Result<u64> {
        Ok(match self.driver() {
            Driver::Sqlite(driver) => driver.execute(bound(sql, values)).await?.rows_affected(),
            #[cfg(feature = "postgres")]
            Driver::Server(driver) if values.is_empty() => {
                driver.execute(sql).await?.rows_affected()
            }
            #[cfg(feature = "postgres")]
            Driver::Server(driver) => driver.execute(bound(sql, values)).await?.rows_affected(),
        })
    }

    pub(crate) async fn columns(&mut self, sql: SqlStr) -> sqlx::Result<Vec<Column>> {
        match self.driver() {
            Driver::Sqlite(driver) => described::<Sqlite>(driver.prepare(sql).await?.columns()),
            #[cfg(feature = "postgres")]
            Driver::Server(driver) => described::<Postgres>(driver.prepare(sql).await?.columns()),
        }
    }

    fn driver(&mut self) -> Driver<'_> {
        match self {
            Self::Sqlite(connection) => Driver::Sqlite(connection),
            Self::SqliteTransaction(transaction) => Driver::Sqlite(transaction),
            #[cfg(feature = "postgres")]
            Self::Server(connection) => Driver::Server(connection),
            #[cfg(feature = "postgres")]
            Self::ServerTransaction(transaction) => Driver::Server(transaction),
        }
    }
}

impl Transaction {
    pub(crate) async fn commit(self) -> sqlx::Result<()> {
        match self.0 {
            Connection::SqliteTransaction(transaction) => transaction.commit().await,
            #[cfg(feature = "postgres")]
            Connection::ServerTransaction(transaction) => transaction.commit().await,
            _ => Ok(()),
        }
    }

    pub(crate) async fn rollback(self) -> sqlx::Result<()> {
        match self.0 {
            Connection::SqliteTransaction(transaction) => transaction.rollback().await,
            #[cfg(feature = "postgres")]
            Connection::ServerTransaction(transaction) => transaction.rollback().await,
            _ => Ok(()),
        }
    }
}

impl Deref for Transaction {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.0
    }
}

impl DerefMut for Transaction {
    fn deref_mut(&mut self) -> &mut Connection {
        &mut self.0
    }
}

fn bound<D: Database>(sql: SqlStr, values: Vec<Value>) -> Query<'static, D, D::Arguments>
where
    Option<i64>: Encode<'static, D> + Type<D>,
    Option<String>: Encode<'static, D> + Type<D>,
    Option<Vec<u8>>: Encode<'static, D> + Type<D>,
{
    let mut query = sqlx::query(sql);
    for value in values {
        query = match value {
            Value::Integer(number) => query.bind(number),
            Value::Text(text) => query.bind(text),
            Value::Bytes(bytes) => query.bind(bytes),
        };
    }
    query
}

fn described<D: Database>(columns: &[D::Column]) -> sqlx::Result<Vec<Column>>
where
    AnyTypeInfo: for<'a> TryFrom<&'a D::TypeInfo, Error = sqlx::Error>,
{
    let mut described = Vec::new();
    for column in columns {
        let kind = AnyTypeInfo::try_from(column.type_info())?.kind();
        described.push(Column { name: column.name().to_owned(), kind });
    }
    Ok(described)
}
