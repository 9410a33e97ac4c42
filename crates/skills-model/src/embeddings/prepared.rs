//! The disposable file that spares a process reading all of a model before its first text.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use skills_core::{BoxError, Digest};
use tempfile::NamedTempFile;

use super::{EmbeddingError, folder::Folder, tokenizer::Index};

/// Raise it when the file's layout, or the way that an id is made, changes.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Prepared {
    pub(super) id: String,
    pub(super) tokenizer: Index,
}

/// The place of one model's file, and the state of the model that it must have been made from.
pub(super) struct Slot {
    path: PathBuf,
    source: String,
}

impl Slot {
    /// Call this before reading the model, so that a change meanwhile makes the file stale.
    pub(super) fn of(folder: &Folder, cache: &Path) -> Result<Self, EmbeddingError> {
        let mut source =
            format!("{:?} {} {:?}", folder.config, folder.max_tokens(), folder.pooling);
        for file in [folder.tokenizer(), folder.weights()] {
            source += &stamp(&file).map_err(|error| EmbeddingError::file(&file, error))?;
        }
        let name = Digest::of(folder.path.as_os_str().as_encoded_bytes());
        Ok(Self { path: cache.join(format!("{VERSION}-{name}")), source })
    }

    /// What was written, unless it is missing, damaged or stale.
    pub(super) fn read(&self) -> Option<Prepared> {
        let file = fs::read(&self.path).ok()?;
        let (seal, content) = file.split_first_chunk()?;
        if *seal != self.seal(content) {
            return None;
        }
        postcard::from_bytes(content).ok()
    }

    /// A failure only means that the next process reads the whole model too.
    pub(super) fn write(&self, prepared: &Prepared) {
        let _ = self.try_write(prepared);
    }

    fn try_write(&self, prepared: &Prepared) -> Result<(), BoxError> {
        let content = postcard::to_stdvec(prepared)?;
        let folder = self.path.parent().unwrap_or(&self.path);
        let mut builder = fs::DirBuilder::new();
        // This may be what creates the cache, whose other files are private.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(&self.seal(&content))?;
        file.write_all(&content)?;
        file.persist(&self.path)?;
        Ok(())
    }

    fn seal(&self, content: &[u8]) -> [u8; 16] {
        Digest::of(format!("{} {}", self.source, Digest::of(content))).to_bytes()
    }
}

/// Changes whenever the file does.
fn stamp(file: &Path) -> io::Result<String> {
    let metadata = fs::metadata(file)?;
    let stamp = format!(" {} {:?}", metadata.len(), metadata.modified().ok());
    // A copy can keep a file's modification time, but not these.
    #[cfg(unix)]
    let stamp = {
        use std::os::unix::fs::MetadataExt;
        format!("{stamp} {} {} {}", metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    Ok(stamp)
}
