//! A database in a file that many processes share.

use std::{
    fs::{self, DirBuilder, File},
    io::{
        self,
        ErrorKind::{QuotaExceeded, StorageFull},
    },
    path::Path,
    time::{Duration, Instant},
};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::{Sqlite, SqlitePool, Transaction, sqlite::SqlitePoolOptions};

use crate::waiting::WRITE_TIMEOUT;

/// With a write-ahead log, `NORMAL` loses nothing when a process dies, and spares each commit a
/// flush to disk. `secure_delete` overwrites what a speaker asked to have forgotten.
const SETTINGS: &str =
    "PRAGMA busy_timeout = 30000; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON";

/// A transaction that starts as a reader cannot wait to become the writer, hence `IMMEDIATE`.
/// It waits only briefly, since the process's readers need this connection too.
const BEGIN: &str = "PRAGMA busy_timeout = 20; BEGIN IMMEDIATE; PRAGMA busy_timeout = 30000";

pub(super) const LAST_ID: &str = "SELECT MAX(seq) FROM sqlite_sequence WHERE name = $1";

pub(super) const SET_LAST_ID: &str = "
    DELETE FROM sqlite_sequence WHERE name = $1;
    INSERT INTO sqlite_sequence (name, seq) VALUES ($1, $3)";

// SQLite's primary result codes.
const BUSY: u32 = 5;
const READ_ONLY: u32 = 8;
const IO_ERROR: u32 = 10;
const CORRUPT: u32 = 11;
const FULL: u32 = 13;
const CANNOT_OPEN: u32 = 14;
const NOT_A_DATABASE: u32 = 26;

/// Makes the file, for its owner only, unless it exists. Returns its URL.
///
/// SQLite gives the log and the shared-memory file the permissions of this one.
pub(super) async fn create(path: &Path) -> io::Result<String> {
    let path = std::path::absolute(path)?;
    let encoded = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let url = format!("sqlite:{encoded}");
    tokio::task::spawn_blocking(move || create_private(&path)).await??;
    Ok(url)
}

fn create_private(path: &Path) -> io::Result<()> {
    let mut folders = DirBuilder::new();
    let mut file = File::options();
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folders.mode(0o700);
        file.mode(0o600);
    }
    if let Some(folder) = path.parent() {
        folders.recursive(true).create(folder).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => io::Error::other("its folder is a file"),
            _ => error,
        })?;
    }
    // Never open a file that exists: closing it would drop this process's locks on it.
    match file.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        Err(_) if !path.is_file() => Err(io::Error::other("it is not a regular file")),
        _ => Ok(()),
    }
}

/// One connection, kept for good: a second costs a short process more than it saves, and a
/// database in memory ends with its connection.
pub(super) fn pool(url: &str) -> sqlx::Result<SqlitePool> {
    SqlitePoolOptions::new()
        .max_connections(1)
        .idle_timeout(None)
        .max_lifetime(None)
        .test_before_acquire(false)
        .acquire_timeout(2 * WRITE_TIMEOUT)
        .after_connect(|connection, _| {
            Box::pin(async {
                // The pool would hide an error here and retry. The first query meets it again.
                let _ = sqlx::raw_sql(SETTINGS).execute(connection).await;
                Ok(())
            })
        })
        .connect_lazy(url)
}

/// Turns on the write-ahead log, so that readers and the writer never wait for each other.
pub(super) async fn log_ahead(pool: &SqlitePool) -> sqlx::Result<()> {
    let start = Instant::now();
    loop {
        match sqlx::raw_sql("PRAGMA journal_mode = WAL").execute(pool).await {
            // This is the one statement for which SQLite does not wait by itself.
            Err(error) if code(&error) == Some(BUSY) && start.elapsed() < WRITE_TIMEOUT => {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
            result => return result.map(drop),
        }
    }
}

/// Begins to write, unless another process is still writing after `timeout`.
pub(super) async fn try_begin(
    pool: &SqlitePool,
    timeout: Duration,
) -> sqlx::Result<Option<Transaction<'static, Sqlite>>> {
    let start = Instant::now();
    loop {
        match pool.begin_with(BEGIN).await {
            Err(error) if code(&error) == Some(BUSY) => {
                // The statement stopped before its last part.
                sqlx::raw_sql("PRAGMA busy_timeout = 30000").execute(pool).await?;
            }
            result => return result.map(Some),
        }
        if start.elapsed() > timeout {
            return Ok(None);
        }
    }
}

/// The id of the process that is writing to the database in `file`, where the system tells it.
///
/// It is read from Linux's list of locks. To ask the file itself would mean opening it, and
/// closing it again would drop this process's own locks.
pub(super) async fn writer(file: &Path) -> Option<u32> {
    let mut shared_memory = file.as_os_str().to_owned();
    shared_memory.push("-shm");
    let find = move || {
        let inode = format!(":{}", inode(Path::new(&shared_memory))?);
        for lock in fs::read_to_string("/proc/locks").ok()?.lines() {
            let words: Vec<_> = lock.split_whitespace().collect();
            // The writer locks byte 120 of the shared-memory file.
            if let [_, "POSIX", _, "WRITE", process, place, "120", _] = words[..]
                && place.ends_with(&inode)
            {
                return process.parse().ok();
            }
        }
        None
    };
    tokio::task::spawn_blocking(find).await.ok()?
}

#[cfg(unix)]
fn inode(path: &Path) -> Option<u64> {
    Some(std::os::unix::fs::MetadataExt::ino(&path.metadata().ok()?))
}

#[cfg(not(unix))]
fn inode(_: &Path) -> Option<u64> {
    None
}

pub(super) fn remedy(error: &sqlx::Error) -> Option<&'static str> {
    match (error, code(error)) {
        (sqlx::Error::Io(error), _) if matches!(error.kind(), StorageFull | QuotaExceeded) => {
            Some("free some disk space")
        }
        // SQLite says only this when the disk has no room for its shared memory, or a quota is met.
        (_, Some(IO_ERROR)) => {
            Some("the disk may be full; free some space, or else check the disk")
        }
        (sqlx::Error::Io(_), _) | (_, Some(READ_ONLY | CANNOT_OPEN)) => {
            Some("keep the state in a folder that you can write to")
        }
        (sqlx::Error::Decode(_), _) | (_, Some(CORRUPT | NOT_A_DATABASE)) => {
            Some("move the file away to start afresh, then import a backup if you have one")
        }
        (_, Some(BUSY)) => Some("end the process that has been writing to it for 30 seconds"),
        (_, Some(FULL)) => Some("free some disk space"),
        _ => None,
    }
}

fn code(error: &sqlx::Error) -> Option<u32> {
    let extended: u32 = error.as_database_error()?.code()?.parse().ok()?;
    Some(extended & 0xff)
}
