//! Writes the file.

use base64::prelude::*;
use futures_util::TryStreamExt;
use serde::Serialize;
use sqlx::{
    AssertSqlSafe, Row, SqlSafeStr,
    any::{AnyRow, AnyTypeInfoKind},
};
use tokio::io::{AsyncWrite, AsyncWriteExt, BufWriter};

use super::{Cell, FORMAT, Failure, Header, Line, TransferError, VERSION};
use crate::{Database, columns::json, engine::Column, schema};

impl Database {
    /// Writes everything, in every scope, as it is at one moment, while others go on writing.
    /// Returns the number of rows.
    pub async fn export(&self, file: impl AsyncWrite + Unpin) -> Result<u64, TransferError> {
        export(self, BufWriter::new(file)).await.map_err(|failure| failure.on(self))
    }
}

async fn export(database: &Database, mut file: impl AsyncWrite + Unpin) -> Result<u64, Failure> {
    let mut moment = database.read_at_one_moment().await?;
    let schema = schema::fully_known(&mut moment).await?;
    let format = FORMAT.into();
    let release = schema::RELEASE.into();
    write(&mut file, &Header { format, version: VERSION, release, schema }).await?;

    let mut rows = 0;
    for table in schema::tables() {
        let columns = table.columns(&mut moment).await?;
        let names = columns.iter().map(|column| column.name.clone()).collect();
        let last_id = table.last_id(database.engine(), &mut moment).await?;
        write(&mut file, &Line::Table { table: table.name.into(), columns: names, last_id })
            .await?;

        let all = format!("SELECT * FROM {} ORDER BY 1", table.name);
        let mut all = moment.stream(AssertSqlSafe(all).into_sql_str(), Vec::new());
        while let Some(row) = all.try_next().await? {
            write(&mut file, &Line::Row(cells(&row, &columns)?)).await?;
            rows += 1;
        }
    }
    write(&mut file, &Line::End { rows }).await?;
    file.flush().await?;
    Ok(rows)
}

fn cells(row: &AnyRow, columns: &[Column]) -> sqlx::Result<Vec<Cell>> {
    let bytes = |bytes: Vec<u8>| Cell::Bytes { base64: BASE64_STANDARD.encode(bytes) };
    let cell = |(index, column): (usize, &Column)| {
        let cell = match column.kind {
            AnyTypeInfoKind::Text => row.try_get::<Option<_>, _>(index)?.map(Cell::Text),
            AnyTypeInfoKind::Blob => row.try_get::<Option<_>, _>(index)?.map(bytes),
            _ => row.try_get::<Option<_>, _>(index)?.map(Cell::Integer),
        };
        Ok(cell.unwrap_or(Cell::Null))
    };
    columns.iter().enumerate().map(cell).collect()
}

async fn write(file: &mut (impl AsyncWrite + Unpin), line: &impl Serialize) -> Result<(), Failure> {
    Ok(file.write_all((json(line)? + "\n").as_bytes()).await?)
}
