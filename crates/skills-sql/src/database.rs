//! The handle that every store shares.

use std::{fmt, path::Path, sync::Arc};

use jiff::Timestamp;
use skills_core::{Problem, StoreError, text};
use sqlx::SqlStr;
use tokio::sync::OnceCell;

use crate::{
    columns::millis,
    engine::{Connection, Engine, Pool, Server, Transaction},
    query::query,
    schema,
    waiting::{HOLDER_CHECK_INTERVAL, Lock, Waiters},
};

/// Skillbook's state. Clones share their connections.
///
/// Nothing is opened until the first use, which also brings the schema up to date. A use that
/// fails leaves the handle as good as new, so a host can start while its database is down.
///
/// It is displayed as its path, or as its URL without the password.
#[derive(Clone)]
pub struct Database(Arc<Shared>);

struct Shared {
    engine: Engine,
    pool: OnceCell<Pool>,
    waiting: Waiters,
    #[cfg(feature = "registry")]
    registry_queue: Arc<tokio::sync::Mutex<()>>,
}

impl Database {
    /// Whether it is an SQLite file that its first use would make. This blocks.
    #[doc(hidden)]
    pub fn is_yet_to_be_made(&self) -> bool {
        matches!(self.engine(), Engine::File(file) if !file.exists())
    }

    /// The SQLite file `state.db` in this folder. Both are made, for their owner only, if missing.
    pub fn sqlite(folder: impl AsRef<Path>) -> Self {
        Self::on(Engine::File(folder.as_ref().join("state.db")))
    }

    /// An empty SQLite database that lasts as long as this handle and its clones.
    pub fn in_memory() -> Self {
        Self::on(Engine::Memory)
    }

    /// The database at a `postgres://` URL.
    ///
    /// # Errors
    ///
    /// If the URL is malformed, or the feature `postgres` is off.
    pub fn postgres(url: &str) -> Result<Self, StoreError> {
        Ok(Self::on(Engine::Server(Box::new(Server::parse(url)?))))
    }

    fn on(engine: Engine) -> Self {
        Self(Arc::new(Shared {
            engine,
            pool: OnceCell::new(),
            waiting: Waiters::default(),
            #[cfg(feature = "registry")]
            registry_queue: Arc::default(),
        }))
    }

    /// Checks that the database answers and that this release can use it.
    pub async fn check(&self) -> Result<(), StoreError> {
        self.run(async { query("SELECT 1").fetch_one(&mut self.read().await?).await }).await?;
        Ok(())
    }

    /// Who has kept one of this handle's writers waiting for several seconds, while that lasts.
    /// A program can poll this, to tell its user why nothing happens.
    pub fn waiting_for(&self) -> Option<Problem> {
        Some(self.waiting().stuck_holder()?.problem().at(self.to_string()))
    }

    /// Closes the connections, for every clone. No committed write depends on this.
    pub async fn close(&self) {
        if let Some(pool) = self.0.pool.get() {
            pool.close().await;
        }
    }

    /// Does one operation, and names the database, the cause and the remedy if it fails.
    pub(crate) async fn run<T>(
        &self,
        operation: impl Future<Output = sqlx::Result<T>>,
    ) -> Result<T, StoreError> {
        operation.await.map_err(|error| self.failure(&error))
    }

    /// Runs `statements` as one transaction if `probe` finds a row. Each takes `cutoff` as `$1`.
    ///
    /// Hosts ask on every turn and there is nearly never a row, so the probe takes no lock.
    pub(crate) async fn sweep(
        &self,
        cutoff: Timestamp,
        probe: &'static str,
        statements: &[&'static str],
    ) -> sqlx::Result<()> {
        let anything = query(probe).bind(millis(cutoff));
        if anything.fetch_optional(&mut self.read().await?).await?.is_none() {
            return Ok(());
        }
        let mut transaction = self.write().await?;
        for statement in statements {
            query(*statement).bind(millis(cutoff)).execute(&mut transaction).await?;
        }
        transaction.commit().await
    }

    pub(crate) fn failure(&self, error: &sqlx::Error) -> StoreError {
        let message = format!("cannot use the database {self}: {}", self.engine().explain(error));
        StoreError::new(text::printable(&message))
    }

    /// A connection to read from. SQLite has only one, so never hold two at a time.
    pub(crate) async fn read(&self) -> sqlx::Result<Connection> {
        self.pool().await?.acquire().await
    }

    /// A transaction whose reads all see the same moment, and which holds up no writer.
    pub(crate) async fn read_at_one_moment(&self) -> sqlx::Result<Transaction> {
        self.pool().await?.begin_reading().await
    }

    /// A transaction that is the only writer, on any host, until it is committed or dropped. So
    /// what it has read stays true. It holds a connection, as [`read`](Self::read) does.
    pub(crate) async fn write(&self) -> sqlx::Result<Transaction> {
        self.begin(Lock::Exclusive).await
    }

    /// A transaction that others of its kind may run beside, for writes that row locks keep right.
    pub(crate) async fn write_shared(&self) -> sqlx::Result<Transaction> {
        self.begin(Lock::Shared).await
    }

    /// Like [`write`](Self::write), for what can as well be left undone as be waited for.
    pub(crate) async fn write_if_free(&self) -> sqlx::Result<Option<Transaction>> {
        self.pool().await?.try_begin(Lock::Exclusive, HOLDER_CHECK_INTERVAL / 2).await
    }

    async fn begin(&self, lock: Lock) -> sqlx::Result<Transaction> {
        self.pool().await?.begin(lock, self.waiting()).await
    }

    pub(crate) fn waiting(&self) -> &Waiters {
        &self.0.waiting
    }

    /// A statement that has a `list($n)`, in the engine's words: see [`Engine::translate`].
    pub(crate) fn sql(&self, statement: &'static str) -> SqlStr {
        self.engine().translate(statement)
    }

    /// Where this handle's writers wait for the registry's lock.
    #[cfg(feature = "registry")]
    pub(crate) fn registry_queue(&self) -> Arc<tokio::sync::Mutex<()>> {
        self.0.registry_queue.clone()
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.0.engine
    }

    pub(crate) async fn pool(&self) -> sqlx::Result<&Pool> {
        // Boxed, or every operation's future would be as large as a migration's.
        self.0.pool.get_or_try_init(|| Box::pin(self.open())).await
    }

    async fn open(&self) -> sqlx::Result<Pool> {
        let pool = self.engine().pool().await?;
        schema::migrate(self.engine(), &pool, self.waiting()).await?;
        Ok(pool)
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.engine().fmt(f)
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Database({self})")
    }
}
