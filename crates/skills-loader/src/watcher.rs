//! Tells a long-running host that its folders have changed.
//!
//! The system's notifications are only a hint to scan. So a host is not woken for a swap file,
//! and a notification that is lost delays the news instead of losing it.

use std::{
    collections::BTreeSet,
    io,
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use skills_core::{Digest, Problem, layout};
use tokio::sync::watch;

use crate::Folder;

/// Lets an editor or a checkout finish, so that a burst of writes is one change.
const SETTLING: Duration = Duration::from_millis(100);
/// Catches what is never announced, such as another machine's writes to a network mount.
const SWEEP: Duration = Duration::from_secs(30);
/// Stands in for notifications where the system has run out of them.
const POLL: Duration = Duration::from_secs(2);

/// Waits for skills to be added, changed or removed.
///
/// Loading never depends on it: every load looks at the files itself. Each clone keeps its own
/// place, and watching ends when the last is dropped.
///
/// ```no_run
/// # use skills_loader::{Folder, Watcher};
/// # async fn serve() -> std::io::Result<()> {
/// let mut watcher = Watcher::start([Folder::new(".agents/skills")]).await?;
/// loop {
///     watcher.changed().await;
///     println!("the skills have changed");
/// }
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Watcher {
    changes: watch::Receiver<()>,
    _running: Arc<StopOnDrop>,
}

impl Watcher {
    /// Watches `folders` from now on, with what their links lead to. They need not exist yet.
    pub async fn start(folders: impl IntoIterator<Item = Folder>) -> io::Result<Self> {
        let (news, mut changes) = watch::channel(());
        let (signal, signals) = mpsc::channel();
        let _running = Arc::new(StopOnDrop(signal.clone()));
        let folders = folders.into_iter().collect();
        let worker = Worker { folders, signal, watched: None, subscription: None };
        thread::Builder::new().spawn(move || worker.run(&signals, &news))?;
        // The first news is that the watches are in place.
        changes.changed().await.map_err(io::Error::other)?;
        Ok(Self { changes, _running })
    }

    /// Returns once the skills or their problems differ from when it last returned.
    ///
    /// It is safe to cancel: the change is then kept for the next call.
    pub async fn changed(&mut self) {
        if self.changes.changed().await.is_err() {
            std::future::pending::<()>().await;
        }
    }
}

enum Signal {
    /// Something happened inside a watched tree.
    Touched,
    /// A watched tree itself may have come, gone or been replaced.
    Moved,
    Stop,
}

#[derive(Debug)]
struct StopOnDrop(mpsc::Sender<Signal>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        _ = self.0.send(Signal::Stop);
    }
}

struct Worker {
    folders: Vec<Folder>,
    signal: mpsc::Sender<Signal>,
    watched: Option<Trees>,
    subscription: Option<RecommendedWatcher>,
}

/// What a host would notice of a folder.
type Contents = (Vec<(Option<PathBuf>, Digest)>, Vec<Problem>);

impl Worker {
    fn run(mut self, signals: &mpsc::Receiver<Signal>, news: &watch::Sender<()>) {
        let mut last = None;
        loop {
            let contents = self.scan_while_watching();
            if last.as_ref() != Some(&contents) {
                last = Some(contents);
                news.send_replace(());
            }
            let rescan_after = if self.subscription.is_some() { SWEEP } else { POLL };
            let Ok(first) = signals.recv_timeout(rescan_after) else { continue };
            thread::sleep(SETTLING);
            for signal in [first].into_iter().chain(signals.try_iter()) {
                match signal {
                    Signal::Touched => {}
                    Signal::Moved => self.watched = None,
                    Signal::Stop => return,
                }
            }
        }
    }

    /// Scans until the watches were in place before the scan, so that no change falls between.
    fn scan_while_watching(&mut self) -> Vec<Contents> {
        loop {
            let (scans, targets): (Vec<_>, Vec<_>) =
                self.folders.iter().map(Folder::survey).unzip();
            let roots = self.folders.iter().flat_map(|folder| locations(folder.path()));
            let trees = Trees(roots.chain(targets.into_iter().flatten()).collect());
            if self.watched.as_ref() == Some(&trees) {
                let version = |skill: &Arc<skills_core::Skill>| {
                    (skill.path().map(Path::to_owned), skill.digest())
                };
                let scans = scans.into_iter();
                return scans
                    .map(|s| (s.skills.iter().map(version).collect(), s.problems))
                    .collect();
            }
            self.subscription = None;
            match trees.subscribe(self.signal.clone()) {
                Ok(subscription) => self.subscription = Some(subscription),
                Err(error) => tracing::debug!(%error, "cannot watch the folders, so polling them"),
            }
            self.watched = Some(trees);
        }
    }
}

/// Real paths whose contents matter. They need not exist.
#[derive(Clone, PartialEq)]
struct Trees(BTreeSet<PathBuf>);

impl Trees {
    fn subscribe(&self, signal: mpsc::Sender<Signal>) -> notify::Result<RecommendedWatcher> {
        let trees = self.clone();
        let handle = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => {
                for meaning in event.paths.iter().filter_map(|path| trees.meaning(path)) {
                    _ = signal.send(meaning);
                }
            }
            _ => _ = signal.send(Signal::Touched),
        };
        // Reads are left out, or each scan would set off the next.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(handle, config.with_follow_symlinks(false))?;

        let is_outermost = |tree: &&PathBuf| !tree.ancestors().skip(1).any(|a| self.0.contains(a));
        let outermost: Vec<_> = self.0.iter().filter(is_outermost).collect();
        let above = outermost.iter().filter_map(|t| t.ancestors().skip(1).find(|dir| dir.is_dir()));
        for dir in above.collect::<BTreeSet<_>>() {
            watcher.watch(dir, RecursiveMode::NonRecursive)?;
        }
        for tree in outermost.into_iter().filter(|tree| tree.is_dir() && !tree.is_symlink()) {
            watcher.watch(tree, RecursiveMode::Recursive)?;
        }
        Ok(watcher)
    }

    fn meaning(&self, path: &Path) -> Option<Signal> {
        if self.0.range(path.to_owned()..).next().is_some_and(|tree| tree.starts_with(path)) {
            return Some(Signal::Moved);
        }
        let inside = path.strip_prefix(path.ancestors().find(|dir| self.0.contains(*dir))?).ok()?;
        let is_skipped =
            inside.iter().any(|step| layout::is_skipped_folder(&step.to_string_lossy()));
        (!is_skipped).then_some(Signal::Touched)
    }
}

/// Where `path` really is, or would be once created; and if it is a link, where the link is.
fn locations(path: &Path) -> impl Iterator<Item = PathBuf> {
    let real = |skip| {
        path.ancestors()
            .skip(skip)
            .find_map(|dir| Some(dunce::canonicalize(dir).ok()?.join(path.strip_prefix(dir).ok()?)))
    };
    [real(0), real(1)].into_iter().flatten()
}
