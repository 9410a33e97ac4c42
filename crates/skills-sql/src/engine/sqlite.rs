//! A database in a file that many processes share.

use std::{
    fs::{DirBuilder, File},
    io,
    path::Path,
    time::{Duration, Instant},
};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::{AnyPool, any::AnyPoolOptions};

/// How long a writer waits for the others. `SETTINGS` holds it too.
const PATIENCE: Duration = Duration::from_secs(30);

/// With a write-ahead log, `NORMAL` loses nothing when a process dies, and spares each commit a
/// flush to disk. `secure_delete` overwrites what a speaker asked to have forgotten.
const SETTINGS: &str =
    "PRAGMA busy_timeout = 30000; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON";

pub(super) const LAST_ID: &str = "SELECT MAX(seq) FROM sqlite_sequence WHERE name = $1";

pub(super) const SET_LAST_ID: &str = "
    DELETE FROM sqlite_sequence WHERE name = $1;
    INSERT INTO sqlite_sequence (name, seq) VALUES ($1, $3)";

// SQLite's primary result codes.
const BUSY: u32 = 5;
const READ_ONLY: u32 = 8;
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
    let (mut folders, mut file) = (DirBuilder::new(), File::options());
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
pub(super) fn pool(url: &str) -> sqlx::Result<AnyPool> {
    AnyPoolOptions::new()
        .max_connections(1)
        .idle_timeout(None)
        .max_lifetime(None)
        .test_before_acquire(false)
        .acquire_timeout(2 * PATIENCE)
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
pub(super) async fn log_ahead(pool: &AnyPool) -> sqlx::Result<()> {
    let start = Instant::now();
    loop {
        match sqlx::raw_sql("PRAGMA journal_mode = WAL").execute(pool).await {
            // This is the one statement for which SQLite does not wait by itself.
            Err(error) if code(&error) == Some(BUSY) && start.elapsed() < PATIENCE => {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
            result => return result.map(drop),
        }
    }
}

pub(super) fn remedy(error: &sqlx::Error) -> Option<&'static str> {
    match (error, code(error)) {
        (sqlx::Error::Io(_), _) | (_, Some(READ_ONLY | CANNOT_OPEN)) => {
            Some("keep the state in a folder that you can write to")
        }
        (_, Some(CORRUPT | NOT_A_DATABASE)) => {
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
