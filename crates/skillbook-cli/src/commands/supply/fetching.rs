//! Shows how far a fetch is, and stops it on a signal.

use std::{
    io,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use indicatif::ProgressBar;
use skillbook::skills_supply::Monitor;

use crate::{consent, output, progress};

/// How often a log gets a line, where there is no terminal to draw on.
const LOG_INTERVAL: Duration = Duration::from_secs(3);

pub(super) struct Fetching {
    /// It is drawn only when git reports, so that it never covers a prompt for a password.
    line: ProgressBar,
    last_logged: Mutex<Instant>,
    is_cancelled: AtomicBool,
}

impl Fetching {
    pub(super) fn new() -> Self {
        Self {
            line: progress::bar("{wide_msg}", None),
            last_logged: Mutex::new(Instant::now()),
            is_cancelled: AtomicBool::new(false),
        }
    }

    pub(super) fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub(super) fn clear(&self) {
        self.line.finish_and_clear();
    }
}

impl Monitor for Fetching {
    fn fetching(&self, what: &str) {
        self.line.set_message("");
        self.line.suspend(|| output::note(&format!("Fetching {what}…")));
    }

    fn progress(&self, line: &str) {
        if !self.line.is_hidden() {
            self.line.set_message(line.to_owned());
            return;
        }
        let mut last_logged = self.last_logged.lock().unwrap_or_else(PoisonError::into_inner);
        if last_logged.elapsed() >= LOG_INTERVAL {
            output::note(line);
            *last_logged = Instant::now();
        }
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    fn may_prompt(&self) -> bool {
        consent::has_terminal()
    }
}

/// Ends when the process is asked to stop. From this call on, that no longer kills it.
#[cfg(unix)]
pub(super) fn interruption() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Ends when the process is asked to stop. From this call on, that no longer kills it.
#[cfg(windows)]
pub(super) fn interruption() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
