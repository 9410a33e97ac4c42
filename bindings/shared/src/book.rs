//! A Skillbook that can be closed, and opens again when it is next needed.

use std::{
    process,
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use serde_json::{Value, json};
use skillbook::{Builder, Environment, Error, Skillbook, skills_core::Problem};
use tokio::sync::{OnceCell, RwLock};

use crate::{
    answer,
    failure::{Failure, parse},
    options::Options,
    request::Request,
};

/// A server that does not answer must not hold up a fork or an exit.
const CLOSING_TIMEOUT: Duration = Duration::from_secs(2);
const NO_PROCESS: u32 = 0;

/// What a package's `Skillbook` object holds.
pub struct Book {
    options: String,
    environment: Environment,
    builder: OnceCell<Builder>,
    /// Each request holds a read lock, so that closing waits for them.
    opened: RwLock<OnceCell<Skillbook>>,
    /// The process that it is open in.
    opened_in: AtomicU32,
}

impl Book {
    /// Takes the options as JSON, with the process's working directory and variables as they are
    /// now. Nothing is read or checked until the first request.
    pub fn new(options: String) -> Self {
        Self {
            options,
            environment: Environment::current(),
            builder: OnceCell::new(),
            opened: RwLock::default(),
            opened_in: AtomicU32::new(NO_PROCESS),
        }
    }

    /// Answers a request with `{"result": …}`, or with `{"failure": {"code", "message"}}`.
    pub async fn ask(&self, request: &str) -> String {
        match self.answer(request).await {
            Ok(result) => json!({"result": result}).to_string(),
            Err(failure) => json!({"failure": failure}).to_string(),
        }
    }

    /// Waits for the running requests, and closes the database.
    pub async fn close(&self) {
        if self.is_inherited() {
            return;
        }
        let mut opened = self.opened.write().await;
        if let Some(book) = opened.take() {
            let closing = book.maintenance().database().close();
            // No committed write depends on it.
            let _ = tokio::time::timeout(CLOSING_TIMEOUT, closing).await;
        }
        self.opened_in.store(NO_PROCESS, Ordering::Relaxed);
    }

    /// Whether it may hold connections.
    pub fn is_open(&self) -> bool {
        self.opened_in.load(Ordering::Relaxed) != NO_PROCESS
    }

    /// Whether it was open when this process was forked. Its connections are then the parent's,
    /// and must be neither used nor closed here.
    pub fn is_inherited(&self) -> bool {
        ![NO_PROCESS, process::id()].contains(&self.opened_in.load(Ordering::Relaxed))
    }

    async fn answer(&self, request: &str) -> Result<Value, Failure> {
        if self.is_inherited() {
            // SQLite would count the parent's file locks as this process's own, and lose writes.
            let cause = "this process was forked unannounced while Skillbook was in use";
            let help = "call `close()` before the fork, or first use Skillbook after it";
            return Err(Problem::error("forked", cause, help).into());
        }
        match parse(request)? {
            Request::Check {} => {
                self.open().await?;
                Ok(Value::Null)
            }
            Request::Close {} => {
                self.close().await;
                Ok(Value::Null)
            }
            request => {
                let opened = self.opened.read().await;
                let book = opened.get_or_try_init(|| self.open()).await?;
                self.opened_in.store(process::id(), Ordering::Relaxed);
                answer::to(request, book).await
            }
        }
    }

    async fn open(&self) -> Result<Skillbook, Failure> {
        let builder = self.builder.get_or_try_init(|| self.read_options()).await?;
        Ok(builder.clone().open().await?)
    }

    async fn read_options(&self) -> Result<Builder, Failure> {
        let options: Options = parse(&self.options)?;
        let environment = self.environment.clone();
        let reading = tokio::task::spawn_blocking(move || options.builder(environment));
        Ok(reading.await.map_err(|_| Error::Cancelled)??)
    }
}
