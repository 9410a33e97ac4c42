//! Dreams now and then, for a host that keeps running.

use std::time::Duration;

use skills_core::Speaker;
use skills_feedback::dream::{Ending, Report};
use tokio::{sync::watch, task::JoinHandle, time::timeout};

use super::DreamOptions;
use crate::{Result, Skillbook};

/// Dreams in the background until it is stopped or dropped.
#[derive(Debug)]
#[must_use = "dropping the timer stops it"]
pub struct DreamTimer {
    alive: watch::Sender<()>,
    task: JoinHandle<()>,
}

impl Skillbook {
    /// Dreams once the agent is idle, and then at the interval of the `[dream]` settings. `report`
    /// hears of each dream that started or failed.
    ///
    /// # Panics
    ///
    /// Outside a Tokio runtime.
    pub fn dream_timer(
        &self,
        speaker: Speaker,
        mut report: impl FnMut(Result<Report>) + Send + 'static,
    ) -> DreamTimer {
        let (book, (alive, mut watcher)) = (self.clone(), watch::channel(()));
        let task = tokio::spawn(async move {
            let settings = &book.config().dream;
            let (interval, idle) = (settings.interval_seconds, settings.idle_seconds.max(1));
            let mut pause = idle;
            while interval > 0
                && timeout(Duration::from_secs(pause.into()), watcher.changed()).await.is_err()
            {
                let options = DreamOptions { if_idle: true, ..DreamOptions::default() };
                let stop = async { drop(watcher.changed().await) };
                let outcome = book.dream_until(&speaker, options, stop).await;
                let ending = outcome.as_ref().ok().map(|report| report.ending);
                let was_busy = matches!(ending, Some(Ending::NotIdle | Ending::Stopped));
                pause = if was_busy { idle } else { interval };
                if !matches!(ending, Some(Ending::NotIdle | Ending::AlreadyRunning)) {
                    report(outcome);
                }
            }
        });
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
