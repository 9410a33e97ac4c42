//! A lock on a file, which holds the id of the process that has it.

use std::{
    fs::{File, TryLockError},
    io::{self, Read, Seek, Write},
    path::PathBuf,
};

pub(super) struct FileLock {
    file: File,
    is_held: bool,
}

impl FileLock {
    pub(super) async fn open(path: PathBuf) -> io::Result<Self> {
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = tokio::task::spawn_blocking(move || options.open(path)).await??;
        Ok(Self { file, is_held: false })
    }

    pub(super) fn try_take(&mut self) -> io::Result<bool> {
        match self.file.try_lock() {
            Ok(()) => self.is_held = true,
            Err(TryLockError::WouldBlock) => return Ok(false),
            Err(TryLockError::Error(error)) => return Err(error),
        }
        // The id only serves messages, and a full disk is told by the write that follows.
        let _ = self.sign();
        Ok(true)
    }

    pub(super) fn holder(&mut self) -> Option<u32> {
        let mut id = String::new();
        self.file.rewind().ok()?;
        (&self.file).take(16).read_to_string(&mut id).ok()?;
        id.parse().ok()
    }

    fn sign(&mut self) -> io::Result<()> {
        self.file.set_len(0)?;
        self.file.rewind()?;
        self.file.write_all(std::process::id().to_string().as_bytes())
    }
}

/// An older release takes the lock without signing, and must not be taken for this process.
impl Drop for FileLock {
    fn drop(&mut self) {
        if self.is_held {
            let _ = self.file.set_len(0);
        }
    }
}
