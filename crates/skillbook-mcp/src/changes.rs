//! Notices when the lists of prompts and resources change.

use std::{sync::Arc, time::Duration};

use skillbook::{Skillbook, skills_loader::Watcher};
use skills_core::{Digest, SkillName};
use tokio::{
    sync::{Notify, oneshot, watch},
    time::timeout,
};

/// No folder tells of what other processes change in the database.
const POLL: Duration = Duration::from_secs(30);
/// How long a slow folder may hold up the server's start.
const HEAD_START: Duration = Duration::from_secs(2);

pub(crate) struct Changes {
    news: watch::Receiver<()>,
    hint: Arc<Notify>,
}

impl Changes {
    pub(crate) async fn watch(book: Skillbook) -> Self {
        let (announce, news) = watch::channel(());
        let (is_ready, ready) = oneshot::channel();
        let hint = Arc::new(Notify::new());
        tokio::spawn(keep_watch(book, hint.clone(), is_ready, announce));
        let _ = timeout(HEAD_START, ready).await;
        Self { news, hint }
    }

    /// Has the skills looked at now, since this process may have changed them.
    pub(crate) fn look(&self) {
        self.hint.notify_one();
    }

    /// Tells of every change from now on.
    pub(crate) fn subscribe(&self) -> watch::Receiver<()> {
        let mut news = self.news.clone();
        news.mark_unchanged();
        news
    }
}

/// Announces each change, for as long as the runtime lasts.
async fn keep_watch(
    book: Skillbook,
    hint: Arc<Notify>,
    is_ready: oneshot::Sender<()>,
    announce: watch::Sender<()>,
) {
    let mut watcher = book.library().watch().await.ok();
    let mut last = versions(&book).await;
    let _ = is_ready.send(());
    loop {
        tokio::select! {
            () = file_changed(watcher.as_mut()) => {}
            _ = timeout(POLL, hint.notified()) => {}
        }
        let now = versions(&book).await;
        if now != last {
            last = now;
            announce.send_replace(());
        }
    }
}

/// Where folders cannot be watched, polling has to do.
async fn file_changed(watcher: Option<&mut Watcher>) {
    match watcher {
        Some(watcher) => watcher.changed().await,
        None => std::future::pending().await,
    }
}

/// This also keeps the index fresh, for searches and for the hook.
async fn versions(book: &Skillbook) -> Vec<(SkillName, Digest, bool)> {
    let Ok(snapshot) = book.snapshot().await else { return Vec::new() };
    let entries = snapshot.catalog().entries().iter();
    entries.map(|entry| (entry.name().clone(), entry.digest(), entry.is_visible())).collect()
}
