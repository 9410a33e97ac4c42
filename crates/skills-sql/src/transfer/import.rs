//! Reads the file, in one transaction.

use std::{fmt::Display, mem};

use base64::prelude::*;
use skills_core::{format::byte_order_mark_len, text};
use sqlx::{AssertSqlSafe, any::AnyTypeInfoKind};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

use super::{Cell, Existing, FORMAT, Failure, Header, Line, TransferError, VERSION};
use crate::{
    Database,
    engine::{Column, Connection, Value},
    query::{Query, query},
    schema::{self, Table},
};

const MAX_HEADER_BYTES: u64 = 4 << 10;
const MAX_LINE_BYTES: u64 = 1 << 30;
/// Rows go in batches of about this many values or bytes, which spares a server most round trips.
const BATCH_VALUES: usize = 300;
const BATCH_BYTES: usize = 1 << 20;

impl Database {
    /// Reads what [`export`](Self::export) wrote, on either engine and in this or any earlier
    /// release: all of it or nothing. Other writers wait meanwhile. Returns the number of rows.
    pub async fn import(
        &self,
        file: impl AsyncRead + Unpin,
        existing: Existing,
    ) -> Result<u64, TransferError> {
        let lines = Lines { file: BufReader::new(file), number: 0, text: Vec::new() };
        import(self, lines, existing).await.map_err(|failure| failure.on(self))
    }
}

async fn import(
    database: &Database,
    mut lines: Lines<impl AsyncRead + Unpin>,
    existing: Existing,
) -> Result<u64, Failure> {
    lines.header().await?;
    let mut transaction = database.write().await?;
    schema::fully_known(&mut transaction).await?;
    clear(&mut transaction, existing).await?;

    let mut imported = 0;
    let mut line = lines.next().await?;
    while let Line::Table { table, columns, last_id } = line {
        let Some(table) = schema::tables().into_iter().find(|known| known.name == table) else {
            return Err(lines.invalid(format!("there is no table {table:?}")));
        };
        let known = table.columns(&mut transaction).await?;
        let mut batch =
            Batch::new(&table, &known, &columns).map_err(|cause| lines.invalid(cause))?;
        line = lines.next().await?;
        while let Line::Row(cells) = line {
            batch.push(cells, lines.text.len()).map_err(|cause| lines.invalid(cause))?;
            imported += 1;
            let last_row = lines.number;
            line = lines.next().await?;
            if batch.is_full() || !matches!(line, Line::Row(_)) {
                batch.insert(&mut transaction, last_row).await?;
            }
        }
        table.skip_ids(database.engine(), &mut transaction, last_id.unwrap_or(0)).await?;
    }
    if !matches!(line, Line::End { rows } if rows == imported) {
        return Err(lines.invalid("lines were added to the export, or taken out of it"));
    }
    lines.end().await?;
    transaction.commit().await?;
    Ok(imported)
}

async fn clear(connection: &mut Connection, existing: Existing) -> Result<(), Failure> {
    // Children go before their parents.
    for Table { name, .. } in schema::tables().into_iter().rev() {
        // Merely listing skills sights them, which is nothing to protect.
        let precious = if name == "skill_usage" { "uses > 0" } else { "TRUE" };
        let any = AssertSqlSafe(format!("SELECT 1 FROM {name} WHERE {precious} LIMIT 1"));
        if existing == Existing::Refuse && query(any).fetch_optional(connection).await?.is_some() {
            return Err(TransferError::NotEmpty { table: name }.into());
        }
        query(AssertSqlSafe(format!("DELETE FROM {name}"))).execute(connection).await?;
    }
    Ok(())
}

struct Lines<R> {
    file: BufReader<R>,
    number: u64,
    text: Vec<u8>,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    async fn header(&mut self) -> Result<(), Failure> {
        self.read(MAX_HEADER_BYTES).await?;
        let text = &self.text[byte_order_mark_len(&self.text)..];
        let header = serde_json::from_slice(text).ok();
        match header.filter(|header: &Header| header.format == FORMAT) {
            None => Err(self.invalid("this is not an export of Skillbook's state, in UTF-8")),
            Some(header) if header.version > VERSION || header.schema > schema::LATEST => {
                let theirs = header.release;
                let ours = schema::RELEASE;
                Err(self
                    .invalid(format!("Skillbook {theirs} wrote this; upgrade this one, {ours}")))
            }
            Some(_) => Ok(()),
        }
    }

    async fn next(&mut self) -> Result<Line, Failure> {
        self.read(MAX_LINE_BYTES).await?;
        serde_json::from_slice(&self.text).map_err(|error| {
            self.invalid(if error.is_eof() {
                "the export is cut short"
            } else {
                "the line is damaged"
            })
        })
    }

    async fn end(&mut self) -> Result<(), Failure> {
        while self.read(MAX_HEADER_BYTES).await? > 0 {
            if !self.text.trim_ascii().is_empty() {
                return Err(self.invalid("there is more after the end of the export"));
            }
        }
        Ok(())
    }

    async fn read(&mut self, limit: u64) -> std::io::Result<usize> {
        self.number += 1;
        self.text.clear();
        (&mut self.file).take(limit).read_until(b'\n', &mut self.text).await
    }

    fn invalid(&self, cause: impl Display) -> Failure {
        invalid(self.number, cause)
    }
}

fn invalid(line: u64, cause: impl Display) -> Failure {
    let cause = text::printable(&text::shorten(&cause.to_string(), 300)).into_owned();
    TransferError::Invalid { line, cause }.into()
}

/// Rows of one table that wait to be inserted. Only names from the schema reach a statement.
struct Batch<'a> {
    table: &'a Table,
    columns: Vec<&'a Column>,
    values: Vec<Value>,
    bytes: usize,
}

impl<'a> Batch<'a> {
    fn new(table: &'a Table, known: &'a [Column], names: &[String]) -> Result<Self, String> {
        let find = |name: &String| {
            let column = known.iter().find(|column| column.name == *name);
            column.ok_or_else(|| format!("the table {} has no column {name:?}", table.name))
        };
        let columns = names.iter().map(find).collect::<Result<_, _>>()?;
        Ok(Self { table, columns, values: Vec::new(), bytes: 0 })
    }

    fn push(&mut self, cells: Vec<Cell>, bytes: usize) -> Result<(), skills_core::BoxError> {
        use AnyTypeInfoKind::{BigInt, Blob, Text};

        if cells.len() != self.columns.len() || cells.is_empty() {
            return Err(
                format!("a row needs {}", text::counted(self.columns.len(), "value")).into()
            );
        }
        self.bytes += bytes;
        for (cell, column) in cells.into_iter().zip(&self.columns) {
            self.values.push(match (cell, column.kind) {
                (Cell::Text(text), Text) => text.into(),
                (Cell::Integer(number), BigInt) => number.into(),
                (Cell::Bytes { base64 }, Blob) => {
                    Value::Bytes(Some(BASE64_STANDARD.decode(base64)?))
                }
                (Cell::Null, Text) => Value::Text(None),
                (Cell::Null, Blob) => Value::Bytes(None),
                (Cell::Null, _) => Value::Integer(None),
                _ => {
                    return Err(format!("the value of {} is of the wrong type", column.name).into());
                }
            });
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.values.len() >= BATCH_VALUES || self.bytes >= BATCH_BYTES
    }

    async fn insert(&mut self, connection: &mut Connection, line: u64) -> Result<(), Failure> {
        let values = mem::take(&mut self.values);
        self.bytes = 0;
        let names: Vec<_> = self.columns.iter().map(|column| column.name.as_str()).collect();
        let marks: Vec<_> = (1..=values.len()).map(|number| format!("${number}")).collect();
        let rows: Vec<_> = marks.chunks(names.len()).map(|row| row.join(", ")).collect();
        let table = self.table.name;
        let names = names.join(", ");
        let rows = rows.join("), (");
        let insert = AssertSqlSafe(format!("INSERT INTO {table} ({names}) VALUES ({rows})"));
        match values.into_iter().fold(query(insert), Query::bind).execute(connection).await {
            Ok(_) => Ok(()),
            Err(sqlx::Error::Database(error)) if error.kind() != sqlx::error::ErrorKind::Other => {
                Err(invalid(
                    line,
                    format!("this row or one above it is refused: {}", error.message()),
                ))
            }
            Err(error) => Err(error.into()),
        }
    }
}
