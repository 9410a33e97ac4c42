//! Runs one source so that, whatever it does, the others load.
//!
//! Each scan has a thread of its own. As a task, a source that blocks would stall the runtime,
//! and with it the timer that should end the wait.

use std::{
    fmt::Display,
    sync::{
        Arc, Mutex, PoisonError, Weak,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use skills_core::{BoxError, Problem, Scan, SkillSource, async_trait};
use tokio::{runtime::Handle, sync::oneshot};

use crate::Folder;

/// At most this many threads are lost to a source that blocks for good.
const MAX_OVERDUE: usize = 2;

pub(super) struct Source {
    inner: Arc<dyn SkillSource>,
    /// The scans that were given up on. Each is alive until its thread ends.
    overdue: Mutex<Vec<Weak<()>>>,
}

pub(super) enum Running {
    Done(Scan),
    Started {
        source: Arc<Source>,
        result: mpsc::Receiver<Result<Scan, BoxError>>,
        since: Instant,
        timeout: Duration,
        thread: Weak<()>,
        /// Dropping it cancels the scan.
        _wanted: oneshot::Sender<()>,
    },
}

/// A folder that is scanned on whichever thread asks, which here is one that may block.
pub(super) struct BlockingFolder(pub(super) Folder);

#[async_trait]
impl SkillSource for BlockingFolder {
    fn name(&self) -> &str {
        self.0.name()
    }

    async fn scan(&self) -> Result<Scan, BoxError> {
        Ok(self.0.scan_blocking())
    }
}

impl Source {
    pub(super) fn new(inner: Arc<dyn SkillSource>) -> Arc<Self> {
        Arc::new(Self { inner, overdue: Mutex::default() })
    }

    pub(super) fn name(&self) -> &str {
        self.inner.name()
    }

    pub(super) fn start(self: &Arc<Self>, runtime: &Handle, timeout: Duration) -> Running {
        let mut overdue = self.overdue.lock().unwrap_or_else(PoisonError::into_inner);
        overdue.retain(|thread| thread.strong_count() > 0);
        if overdue.len() >= MAX_OVERDUE {
            return only(timed_out(self.name(), timeout)).into();
        }
        let (sender, result) = mpsc::channel();
        let (_wanted, cancelled) = oneshot::channel();
        let inner = self.inner.clone();
        let runtime = runtime.clone();
        let alive = Arc::new(());
        let thread = Arc::downgrade(&alive);
        let spawned = thread::Builder::new().spawn(move || {
            let _alive = alive;
            runtime.block_on(async {
                tokio::select! {
                    biased;
                    scan = inner.scan() => drop(sender.send(scan)),
                    _ = cancelled => {}
                }
            });
        });
        let source = self.clone();
        let since = Instant::now();
        match spawned {
            Ok(_) => Running::Started { source, result, since, timeout, thread, _wanted },
            Err(error) => only(failed(self.name(), &error)).into(),
        }
    }
}

impl Running {
    pub(super) fn finish(self) -> Scan {
        match self {
            Self::Done(scan) => scan,
            Self::Started { source, result, since, timeout, thread, _wanted } => {
                only(match result.recv_timeout(timeout.saturating_sub(since.elapsed())) {
                    Ok(Ok(scan)) => return scan,
                    Ok(Err(error)) => failed(source.name(), &error),
                    Err(RecvTimeoutError::Disconnected) => failed(source.name(), &"it panicked"),
                    Err(RecvTimeoutError::Timeout) => {
                        source.overdue.lock().unwrap_or_else(PoisonError::into_inner).push(thread);
                        timed_out(source.name(), timeout)
                    }
                })
            }
        }
    }
}

impl From<Scan> for Running {
    fn from(scan: Scan) -> Self {
        Self::Done(scan)
    }
}

fn only(problem: Problem) -> Scan {
    Scan { skills: Vec::new(), problems: vec![problem] }
}

pub(super) fn failed(source: &str, cause: &dyn Display) -> Problem {
    let message = format!("the source failed, so its skills are left out: {cause}");
    Problem::error("source-failed", message, "repair the source, or remove it").at(source)
}

fn timed_out(source: &str, timeout: Duration) -> Problem {
    let message = format!("the source gave no answer in {timeout:?}, so its skills are left out");
    Problem::error("source-timeout", message, "check that it can be reached").at(source)
}
