//! The registry's lock. It spans several transactions, and the system frees it if its holder dies.

mod file;
#[cfg(feature = "postgres")]
mod server;

use std::time::{Duration, Instant};

use tokio::{
    sync::OwnedMutexGuard,
    time::{sleep, timeout},
};

use self::file::FileLock;
#[cfg(feature = "postgres")]
use self::server::ServerLock;
use crate::{
    Database,
    engine::{Pool, Transaction},
    waiting::{HOLDER_CHECK_INTERVAL, Holder},
};

/// How long a writer waits for the others. A server ends a silent holder before that.
const LOCK_TIMEOUT: Duration = Duration::from_secs(75);
/// The lock of a process that has just died takes a moment to come free.
const RELEASE_DELAY: Duration = Duration::from_millis(300);
const ACTIVITY: &str = "is changing skills";

pub(crate) struct RegistryLock {
    between_processes: ProcessLock,
    _in_process: OwnedMutexGuard<()>,
}

enum ProcessLock {
    Nothing,
    File(FileLock),
    #[cfg(feature = "postgres")]
    Server(Box<ServerLock>),
}

impl RegistryLock {
    /// Waits for the lock, and lets the handle tell for whom.
    pub(crate) async fn take(database: &Database) -> sqlx::Result<Self> {
        // So that a process has one waiter.
        let in_process = database.registry_queue().lock_owned().await;
        let mut lock = ProcessLock::open(database).await?;
        let mut wait = database.waiting().wait(LOCK_TIMEOUT);
        while !lock.take_within(HOLDER_CHECK_INTERVAL).await? {
            wait.keep_waiting_for(lock.holder().await)?;
        }
        Ok(Self { between_processes: lock, _in_process: in_process })
    }

    /// The lock if it is free, or else who has it.
    pub(crate) async fn try_take(database: &Database) -> sqlx::Result<Result<Self, Holder>> {
        let Ok(in_process) = timeout(RELEASE_DELAY, database.registry_queue().lock_owned()).await
        else {
            return Ok(Err(Holder::process(Some(std::process::id()), ACTIVITY)));
        };
        let mut lock = ProcessLock::open(database).await?;
        if !lock.take_within(RELEASE_DELAY).await? {
            return Ok(Err(lock.holder().await));
        }
        Ok(Ok(Self { between_processes: lock, _in_process: in_process }))
    }

    /// A transaction to write in. It fails if the lock was lost, as when the server restarts.
    pub(crate) async fn write(&mut self, database: &Database) -> sqlx::Result<Transaction> {
        match &mut self.between_processes {
            ProcessLock::Nothing | ProcessLock::File(_) => database.write().await,
            #[cfg(feature = "postgres")]
            ProcessLock::Server(lock) => lock.write(database).await,
        }
    }
}

impl ProcessLock {
    async fn open(database: &Database) -> sqlx::Result<Self> {
        Ok(match database.pool().await? {
            Pool::Sqlite(_, None) => Self::Nothing,
            Pool::Sqlite(_, Some(path)) => {
                Self::File(FileLock::open(path.with_extension("lock")).await?)
            }
            #[cfg(feature = "postgres")]
            Pool::Server(pool) => Self::Server(Box::new(ServerLock::open(pool).await?)),
        })
    }

    /// Polls. A thread that blocks on a file can be neither timed out nor cancelled, and waiters
    /// that block on a server could take every session that a pooler has left for the holder.
    async fn take_within(&mut self, limit: Duration) -> sqlx::Result<bool> {
        let start = Instant::now();
        loop {
            let (is_taken, pause) = match self {
                Self::Nothing => return Ok(true),
                Self::File(lock) => (lock.try_take()?, 5),
                #[cfg(feature = "postgres")]
                Self::Server(lock) => (lock.try_take().await?, 25),
            };
            if is_taken || start.elapsed() > limit {
                return Ok(is_taken);
            }
            sleep(Duration::from_millis(pause)).await;
        }
    }

    async fn holder(&mut self) -> Holder {
        match self {
            Self::Nothing => Holder::process(None, ACTIVITY),
            Self::File(lock) => Holder::process(lock.holder(), ACTIVITY),
            #[cfg(feature = "postgres")]
            Self::Server(lock) => Holder::session(lock.holder().await, ACTIVITY),
        }
    }
}
