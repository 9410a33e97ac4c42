//! Dreams now and then, for a host that keeps running.

use std::time::Duration;

use skills_core::Speaker;
use skills_feedback::dream::{Ending, Report};
use tokio::{sync::watch, task::JoinHandle, time::timeout};

use super::{DreamOptions, Learning};
use crate::{Result, Skillbook};

/// Dreams in the background until it is stopped or dropped.
#[derive(Debug)]
#[must_use = "dropping the timer stops it"]
pub struct DreamTimer {
    /// Nothing is ever sent. The task stops when this is dropped.
    alive: watch::Sender<()>,
    task: JoinHandle<()>,
}

impl Learning<'_> {
    /// Dreams once the agent is idle, and then at the interval of the `[dream]` settings. `report`
    /// is called for each dream that started or failed.
    ///
    /// # Panics
    ///
    /// Outside a Tokio runtime.
    pub fn dream_timer(
        self,
        speaker: Speaker,
        report: impl FnMut(Result<Report>) + Send + 'static,
    ) -> DreamTimer {
        let (alive, dropped) = watch::channel(());
        let task = tokio::spawn(keep_dreaming(self.book.clone(), speaker, report, dropped));
        DreamTimer { alive, task }
    }
}

impl DreamTimer {
    /// Stops it, and waits the second or so until a running dream has let go of its lease.
    pub async fn stop(self) {
        drop(self.alive);
        let _ = self.task.await;
    }
}

async fn keep_dreaming(
    book: Skillbook,
    speaker: Speaker,
    mut report: impl FnMut(Result<Report>),
    mut dropped: watch::Receiver<()>,
) {
    let settings = &book.config().dream;
    if settings.interval_seconds == 0 {
        return;
    }
    let interval = Duration::from_secs(settings.interval_seconds.into());
    let idle = Duration::from_secs(settings.idle_seconds.max(1).into());
    let options = DreamOptions { if_idle: true, ..DreamOptions::default() };

    let mut pause = idle;
    // The wait times out unless the timer is dropped first.
    while timeout(pause, dropped.changed()).await.is_err() {
        let stop = async { drop(dropped.changed().await) };
        let outcome = book.learning().dream_until(&speaker, options, stop).await;
        let ending = outcome.as_ref().ok().map(|report| report.ending);
        let was_busy = matches!(ending, Some(Ending::NotIdle | Ending::Stopped));
        pause = if was_busy { idle } else { interval };
        if !matches!(ending, Some(Ending::NotIdle | Ending::AlreadyRunning)) {
            report(outcome);
        }
    }
}
