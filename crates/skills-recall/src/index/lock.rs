//! Lets one process build an index file while the others wait for it.
//!
//! The lock only saves work: two builders at once still leave a sound file. So whenever there is
//! doubt, the waiting ends.
//!
//! The system frees the lock of a process that is killed. One that is suspended keeps it, so a
//! holder shows that it runs by lengthening the lock file. Lengths need no clock to agree with.

use std::{
    fs::{self, File, TryLockError},
    io::Write,
    path::{Path, PathBuf},
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

const POLL: Duration = Duration::from_millis(10);
const HEARTBEAT: Duration = Duration::from_millis(50);
/// A holder without a heartbeat for this long loses the lock.
const MAX_SILENCE: Duration = Duration::from_secs(1);
/// For a holder that runs and gets nowhere, as on a hung mount. 100,000 skills take 20 seconds.
const MAX_WAIT: Duration = Duration::from_secs(30);

/// Held until it is dropped.
pub(super) struct BuildLock {
    path: PathBuf,
    stop: Sender<()>,
    /// The thread owns the locked file.
    heartbeat: Option<JoinHandle<()>>,
}

impl BuildLock {
    /// Waits for the lock at `path`. `None` means to build without it.
    pub(super) fn acquire(path: &Path) -> Option<Self> {
        fs::create_dir_all(path.parent()?).ok()?;
        let started = Instant::now();
        let mut last_length = None;
        let mut last_heard = started;
        while started.elapsed() < MAX_WAIT {
            // Opened afresh each time, since another waiter may have replaced it.
            let file = open(path)?;
            match file.try_lock() {
                Ok(()) => return Self::hold(path, file),
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(_)) => return None,
            }
            let length = Some(file.metadata().ok()?.len());
            if length != last_length {
                last_length = length;
                last_heard = Instant::now();
            } else if last_heard.elapsed() > MAX_SILENCE {
                // The holder keeps its lock, on a file that nobody will open again.
                let _ = fs::remove_file(path);
                if path.metadata().is_ok_and(|left| Some(left.len()) == length) {
                    return None;
                }
                last_length = None;
            }
            thread::sleep(POLL);
        }
        None
    }

    fn hold(path: &Path, mut file: File) -> Option<Self> {
        let (stop, stopped) = mpsc::channel();
        let beat = move || {
            loop {
                // On a full disk the others take this one for suspended, and rightly stop waiting.
                let _ = file.write_all(b".");
                if stopped.recv_timeout(HEARTBEAT) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
        };
        let heartbeat = thread::Builder::new().spawn(beat).ok()?;
        Some(Self { path: path.to_owned(), stop, heartbeat: Some(heartbeat) })
    }
}

impl Drop for BuildLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
        let _ = self.stop.send(());
        if let Some(heartbeat) = self.heartbeat.take() {
            let _ = heartbeat.join();
        }
    }
}

fn open(path: &Path) -> Option<File> {
    // Opening a FIFO would block.
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return None;
    }
    // Windows locks no file that is open for appending alone.
    File::options().read(true).append(true).create(true).open(path).ok()
}
