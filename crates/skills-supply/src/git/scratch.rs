//! A temporary folder that not even a killed process leaves behind for long.

use std::{
    env,
    fs::{self, File},
    io,
    path::{self, Path},
};

use tempfile::TempDir;

use crate::error::{At, Result};

pub(super) struct Scratch {
    folder: TempDir,
    /// A shared lock, which tells other processes that a folder is in use.
    _in_use: Option<File>,
}

impl Scratch {
    /// In the cache if that can be written, and else among the system's temporary files.
    pub(super) fn new(cache_dir: Option<&Path>) -> Result<Self> {
        if let Some(Ok(scratch)) = cache_dir.map(Self::in_cache) {
            return Ok(scratch);
        }
        let temporary = env::temp_dir();
        Ok(Self { folder: private_folder(&temporary).at(&temporary)?, _in_use: None })
    }

    pub(super) fn path(&self) -> &Path {
        self.folder.path()
    }

    fn in_cache(cache_dir: &Path) -> io::Result<Self> {
        let fetches = cache_dir.join("fetches");
        fs::create_dir_all(cache_dir)?;
        let lock = File::create(cache_dir.join("fetches.lock"))?;
        // If nobody else is fetching, whatever is there was left by a process that was killed.
        if lock.try_lock().is_ok() {
            let _ = fs::remove_dir_all(&fetches);
            lock.unlock()?;
        }
        lock.lock_shared()?;
        fs::create_dir_all(&fetches)?;
        Ok(Self { folder: private_folder(&fetches)?, _in_use: Some(lock) })
    }
}

/// Only its owner can read it, since the repository may be a private one.
fn private_folder(parent: &Path) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("skillbook-fetch-");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.tempdir_in(path::absolute(parent)?)
}
