//! Tells whether a file or directory has changed, without opening it.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};
use skills_core::Digest;

/// Two changes this close together can get the same time: kernels stamp files by the tick.
const TICK: Duration = Duration::from_millis(50);
/// The same, on file systems that keep whole seconds. FAT keeps only even ones.
const COARSE_TICK: Duration = Duration::from_millis(2050);

/// A fingerprint of a file's identity, size and times. While it holds, so does the content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp([u8; 16]);

pub(super) struct Status {
    pub(super) is_file: bool,
    pub(super) is_dir: bool,
    pub(super) size: u64,
    /// `None` if it changed so lately that another change might not show.
    pub(super) stamp: Option<Stamp>,
}

/// The top of one walk. Paths are relative to it, which spares the kernel most of each lookup.
pub(super) struct Root {
    path: PathBuf,
    #[cfg(unix)]
    handle: File,
    /// When the walk began, since 1970.
    started: Duration,
}

impl Root {
    pub(super) fn open(path: &Path, now: SystemTime) -> io::Result<Self> {
        Ok(Self {
            #[cfg(unix)]
            handle: crate::disk::open(path)?,
            path: path.to_owned(),
            started: now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default(),
        })
    }

    /// The absolute path of a `/`-separated relative one.
    pub(super) fn join(&self, relative: &str) -> PathBuf {
        let mut path = PathBuf::with_capacity(self.path.as_os_str().len() + 1 + relative.len());
        path.push(&self.path);
        path.extend(relative.split_terminator('/'));
        path
    }

    fn stamp(&self, changed: Duration, facts: [u64; 5]) -> Option<Stamp> {
        let tick = if changed.subsec_nanos() == 0 { COARSE_TICK } else { TICK };
        let [a, b, c, d, e] = facts;
        let facts = [a, b, c, d, e, changed.as_nanos() as u64].map(u64::to_le_bytes);
        (changed.saturating_add(tick) < self.started)
            .then(|| Stamp(Digest::of(facts.as_flattened()).to_bytes()))
    }
}

#[cfg(unix)]
impl Root {
    /// Follows links. The time of the last change of status is one that no program can set back.
    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
    pub(super) fn status(&self, relative: &str) -> io::Result<Status> {
        use rustix::fs::{AtFlags, FileType, statat};
        let relative = if relative.is_empty() { "." } else { relative };
        let stat = statat(&self.handle, relative, AtFlags::empty())?;
        let size = stat.st_size as u64;
        let changed = Duration::new(stat.st_ctime.max(0) as u64, stat.st_ctime_nsec as u32);
        let seconds = stat.st_mtime as u64;
        let nanos = stat.st_mtime_nsec as u64;
        Ok(Status {
            is_file: FileType::from_raw_mode(stat.st_mode).is_file(),
            is_dir: FileType::from_raw_mode(stat.st_mode).is_dir(),
            size,
            stamp: self.stamp(changed, [stat.st_dev as _, stat.st_ino as _, size, seconds, nanos]),
        })
    }

    pub(super) fn file(&self, relative: &str) -> io::Result<File> {
        use rustix::fs::{Mode, OFlags, openat};
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(openat(&self.handle, relative, flags, Mode::empty())?.into())
    }
}

#[cfg(not(unix))]
impl Root {
    /// Follows links.
    pub(super) fn status(&self, relative: &str) -> io::Result<Status> {
        let metadata = self.join(relative).metadata()?;
        let since_1970 =
            |time: io::Result<SystemTime>| time.ok()?.duration_since(SystemTime::UNIX_EPOCH).ok();
        let created = since_1970(metadata.created()).unwrap_or_default();
        let facts = [metadata.len(), created.as_secs(), created.subsec_nanos().into(), 0, 0];
        let stamp = since_1970(metadata.modified()).and_then(|changed| self.stamp(changed, facts));
        // On FAT, Windows leaves a directory's time alone when its entries change.
        let is_file = metadata.is_file();
        let is_dir = metadata.is_dir();
        Ok(Status { is_file, is_dir, size: metadata.len(), stamp: stamp.filter(|_| is_file) })
    }

    pub(super) fn file(&self, relative: &str) -> io::Result<File> {
        crate::disk::open(&self.join(relative))
    }
}
