//! Runs requests without the GIL, and comes to rest for a fork.
//!
//! A child has none of its parent's threads, and must not share its database connections. So
//! before a fork the running requests finish, every database is closed, and the threads end. Both
//! processes start them again when they next need them.

use std::{
    io, mem,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak},
    time::Duration,
};

use pyo3::prelude::*;
use tokio::runtime::{Builder, Handle};

use crate::book::Book;

/// How often a long request looks for Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);
/// How long a fork waits for work that no request waits for, such as a scan of a hung mount.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

#[pyclass(frozen, module = "skillbook._native")]
#[derive(Default)]
pub(crate) struct Runtime {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    threads: Option<tokio::runtime::Runtime>,
    /// The books that have used those threads.
    books: Vec<Weak<skillbook_bindings::Book>>,
    requests: usize,
    /// How many forks are under way.
    pauses: usize,
}

/// One request that is running.
struct Running<'a> {
    runtime: &'a Runtime,
    handle: Handle,
}

#[pymethods]
impl Runtime {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn ask(&self, py: Python<'_>, book: &Book, request: &[u8]) -> PyResult<String> {
        let request = String::from_utf8_lossy(request);
        py.detach(|| {
            let running = self.begin(book)?;
            let handle = &running.handle;
            // An interrupted request is dropped, and may then hand work to the runtime.
            let _context = handle.enter();
            let mut answer = Box::pin(book.0.ask(&request));
            loop {
                match handle.block_on(tokio::time::timeout(SIGNAL_INTERVAL, &mut answer)) {
                    Ok(answer) => return Ok(answer),
                    Err(_) => check_signals()?,
                }
            }
        })
    }

    /// Comes to rest, and holds new requests back until [`resume`](Self::resume).
    fn pause(&self, py: Python<'_>) {
        py.detach(|| {
            let mut state = self.state();
            state.pauses += 1;
            let mut state = self.wait_while(state, |state| state.requests > 0);
            let Some(threads) = state.threads.take() else { return };
            for book in state.books.drain(..).filter_map(|book| book.upgrade()) {
                threads.block_on(book.close());
            }
            threads.shutdown_timeout(SHUTDOWN_TIMEOUT);
        });
    }

    fn resume(&self, py: Python<'_>) {
        py.detach(|| {
            let mut state = self.state();
            state.pauses = state.pauses.saturating_sub(1);
            self.changed.notify_all();
        });
    }
}

impl Runtime {
    fn begin(&self, book: &Book) -> io::Result<Running<'_>> {
        let mut state = self.wait_while(self.state(), |state| state.pauses > 0);
        let threads = match &mut state.threads {
            Some(threads) => threads,
            // A request runs on its caller's thread. The worker is for timers, sockets and the
            // tasks that outlive a request.
            none => {
                none.insert(Builder::new_multi_thread().worker_threads(1).enable_all().build()?)
            }
        };
        let handle = threads.handle().clone();

        let book = Arc::downgrade(&book.0);
        if !state.books.iter().any(|known| known.ptr_eq(&book)) {
            state.books.retain(|known| known.strong_count() > 0);
            state.books.push(book);
        }
        state.requests += 1;
        Ok(Running { runtime: self, handle })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_while<'a>(
        &self,
        state: MutexGuard<'a, State>,
        condition: impl FnMut(&mut State) -> bool,
    ) -> MutexGuard<'a, State> {
        self.changed.wait_while(state, condition).unwrap_or_else(PoisonError::into_inner)
    }
}

/// Raises `KeyboardInterrupt`, or whatever else a signal's handler does.
fn check_signals() -> PyResult<()> {
    #[expect(clippy::redundant_closure_for_method_calls, reason = "it must suit any lifetime")]
    let checked = Python::try_attach(|py| py.check_signals());
    checked.unwrap_or(Ok(()))
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.runtime.state().requests -= 1;
        self.runtime.changed.notify_all();
    }
}

/// It is dropped at exit, or in a child that has none of its threads. Neither can wait for them.
impl Drop for Runtime {
    fn drop(&mut self) {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        mem::forget(state.threads.take());
    }
}
