//! Runs requests without the GIL, and comes to rest for a fork.
//!
//! A child has none of its parent's threads, and must not share its database connections. So
//! before a fork the running requests finish, every database is closed, and the threads end. Both
//! processes start them again when they next need them.

use std::{
    io, mem,
    sync::{
        Arc, Condvar, Mutex, MutexGuard, PoisonError, RwLock, Weak,
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use pyo3::{exceptions::PyRuntimeError, prelude::*};
use tokio::{
    runtime::{Builder, Handle},
    task::block_in_place,
    time::timeout,
};

use crate::book::Book;

/// How often a long request looks for Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);
/// How long a fork waits for work that no request waits for, such as a scan of a hung mount.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

#[pyclass(frozen, module = "skillbook._native")]
#[derive(Default)]
pub(crate) struct Runtime(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    /// Each delivery holds a read lock for as long as it is in Python.
    is_exiting: RwLock<bool>,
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

/// Counts one request as running.
struct Running(Arc<Shared>);

#[pymethods]
impl Runtime {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn ask(&self, py: Python<'_>, book: &Book, request: &[u8]) -> PyResult<String> {
        let request = String::from_utf8_lossy(request).into_owned();
        let book = Arc::clone(&book.0);
        py.detach(|| {
            let (handle, running) = self.begin(&book)?;
            let mut answer = Box::pin(async move {
                let _running = running;
                book.ask(&request).await
            });
            match handle.block_on(async { timeout(SIGNAL_INTERVAL, &mut answer).await }) {
                Ok(answer) => Ok(answer),
                Err(_) => finish_among_signals(&handle, answer),
            }
        })
    }

    /// Leaves the request to the worker, which calls `deliver` with the answer, or after a panic
    /// with `None`.
    fn start(
        &self,
        py: Python<'_>,
        held: Py<Book>,
        request: &[u8],
        deliver: Py<PyAny>,
    ) -> PyResult<()> {
        let request = String::from_utf8_lossy(request).into_owned();
        let book = Arc::clone(&held.get().0);
        let (handle, running) = py.detach(|| self.begin(&book))?;
        handle.spawn(async move {
            // A fork ends the worker, so it must wait for the delivery too.
            let Running(shared) = &running;
            let answer = tokio::spawn(async move { book.ask(&request).await }).await.ok();
            let finish = move |py: Python<'_>| {
                // This fails only if the event loop is closed, and then nobody waits.
                let _ = deliver.call1(py, (answer,));
                // Dropped any sooner, the book would keep the GIL while it waits for the request.
                drop(held);
            };
            // Other requests go on while this one waits for the GIL.
            block_in_place(|| shared.unless_exiting(finish));
        });
        Ok(())
    }

    /// Waits for the deliveries that are under way, and allows no more. A thread of ours that is in
    /// Python while that shuts down would crash the process.
    fn end_deliveries(&self, py: Python<'_>) {
        py.detach(|| *self.0.is_exiting.write().unwrap_or_else(PoisonError::into_inner) = true);
    }

    /// Comes to rest, and holds new requests back until [`resume`](Self::resume).
    fn pause(&self, py: Python<'_>) {
        py.detach(|| {
            let mut state = self.0.state();
            state.pauses += 1;
            let mut state = self.0.wait_while(state, |state| state.requests > 0);
            let Some(threads) = state.threads.take() else { return };
            for book in state.books.drain(..).filter_map(|book| book.upgrade()) {
                threads.block_on(book.close());
            }
            threads.shutdown_timeout(SHUTDOWN_TIMEOUT);
        });
    }

    fn resume(&self, py: Python<'_>) {
        py.detach(|| {
            let mut state = self.0.state();
            state.pauses = state.pauses.saturating_sub(1);
            self.0.changed.notify_all();
        });
    }
}

impl Runtime {
    fn begin(&self, book: &Arc<skillbook_bindings::Book>) -> io::Result<(Handle, Running)> {
        let mut state = self.0.wait_while(self.0.state(), |state| state.pauses > 0);
        let threads = match &mut state.threads {
            Some(threads) => threads,
            // A blocking request runs on its caller's thread. The worker is for timers, sockets,
            // async and long requests, and the tasks that outlive one.
            none => {
                none.insert(Builder::new_multi_thread().worker_threads(1).enable_all().build()?)
            }
        };
        let handle = threads.handle().clone();

        let book = Arc::downgrade(book);
        if !state.books.iter().any(|known| known.ptr_eq(&book)) {
            state.books.retain(|known| known.strong_count() > 0);
            state.books.push(book);
        }
        state.requests += 1;
        Ok((handle, Running(Arc::clone(&self.0))))
    }
}

impl Shared {
    fn unless_exiting(&self, work: impl FnOnce(Python<'_>)) {
        let is_exiting = self.is_exiting.read().unwrap_or_else(PoisonError::into_inner);
        if !*is_exiting {
            Python::try_attach(work);
        }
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

/// Leaves a long request to the worker, and runs the handlers of signals meanwhile.
///
/// A handler may close the book or fork, and both wait for the request. On the handler's own thread
/// that would never end.
fn finish_among_signals(
    handle: &Handle,
    answer: impl Future<Output = String> + Send + 'static,
) -> PyResult<String> {
    let (sender, receiver) = mpsc::channel();
    let task = handle.spawn(async move { sender.send(answer.await) });
    loop {
        check_signals().inspect_err(|_| task.abort())?;
        match receiver.recv_timeout(SIGNAL_INTERVAL) {
            Ok(answer) => return Ok(answer),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("Skillbook panicked; see standard error"));
            }
        }
    }
}

/// Raises `KeyboardInterrupt`, or whatever else a signal's handler does.
fn check_signals() -> PyResult<()> {
    #[expect(clippy::redundant_closure_for_method_calls, reason = "it must suit any lifetime")]
    let checked = Python::try_attach(|py| py.check_signals());
    checked.unwrap_or(Ok(()))
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.state().requests -= 1;
        self.0.changed.notify_all();
    }
}

/// It is dropped at exit, or in a child that has none of its threads. Neither can wait for them.
impl Drop for State {
    fn drop(&mut self) {
        mem::forget(self.threads.take());
    }
}
