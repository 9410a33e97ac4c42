//! The registry's lock. It spans several transactions, and the system frees it if its holder dies.

use std::{
    fs::{File, TryLockError},
    io,
    path::PathBuf,
    time::{Duration, Instant},
};

use sqlx::AnyConnection;
use tokio::sync::OwnedMutexGuard;

use crate::{Database, engine::Engine};

/// How long a writer waits for the others' lock on a file.
const PATIENCE: Duration = Duration::from_secs(60);

/// The key spells "skillrg". The server ends a holder that has gone silent, where its version can,
/// before a waiter gives up.
const SERVER_LOCK: &str = "
    SET lock_timeout = '90s';
    SET default_transaction_isolation = 'read committed';
    SELECT set_config(name, '60s', false) FROM pg_settings
    WHERE name IN ('idle_session_timeout', 'idle_in_transaction_session_timeout');
    SELECT pg_advisory_lock(32487722856510055)";

pub(super) struct Held {
    between_processes: Across,
    _in_process: OwnedMutexGuard<()>,
}

enum Across {
    Nothing,
    File { _locked: File },
    Server(Box<AnyConnection>),
}

impl Held {
    pub(super) async fn take(database: &Database) -> sqlx::Result<Self> {
        // So that a process has one waiter, and its pool stays free for readers.
        let in_process = database.registry_queue().lock_owned().await;
        let connection = database.read().await?;
        let between_processes = match database.engine() {
            Engine::Memory => Across::Nothing,
            Engine::File(path) => {
                drop(connection);
                Across::File { _locked: lock_file(path.with_extension("lock")).await? }
            }
            Engine::Server(_) => {
                // Out of the pool for good: closing it is what frees the lock.
                let mut connection = connection.detach();
                sqlx::raw_sql(SERVER_LOCK).execute(&mut connection).await?;
                Across::Server(Box::new(connection))
            }
        };
        Ok(Self { between_processes, _in_process: in_process })
    }

    /// The connection that holds a server's lock. Writes must use it, so that a holder who has
    /// lost the lock, as when the server restarts, can write no more.
    pub(super) fn connection(&mut self) -> Option<&mut AnyConnection> {
        match &mut self.between_processes {
            Across::Server(connection) => Some(connection),
            Across::Nothing | Across::File { .. } => None,
        }
    }
}

/// Polls, since a thread that blocks on a lock can be neither timed out nor cancelled.
async fn lock_file(path: PathBuf) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let open = move || options.write(true).create(true).truncate(false).open(path);
    let (file, start) = (tokio::task::spawn_blocking(open).await??, Instant::now());
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if start.elapsed() > PATIENCE => {
                let cause = "another process has been changing skills for a minute; end it";
                return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
            }
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(5)).await,
        }
    }
}
