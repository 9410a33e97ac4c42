//! The index of lessons as a disposable file: a checksum, and then the rest in `postcard`.

use std::{fs, io, path::Path};

use skills_core::Digest;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Lessons;
use crate::chance::Fitted;

/// Count it up when the layout, or what is kept of a message, changes.
const FORMAT: u64 = 2;

impl Lessons {
    /// What [`save`](Self::save) left at `path`, and the version that it was saved under. `None`
    /// if the file is missing, damaged or of another release.
    pub fn open(path: &Path) -> Option<(Self, Digest)> {
        // Opening a FIFO would block.
        fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let bytes = fs::read(path).ok()?;
        let (stored, content) = bytes.split_first_chunk()?;
        if *stored != checksum(content) {
            return None;
        }
        postcard::from_bytes(content).ok()
    }

    /// Keeps the index at `path`, with a `version` by which the caller can tell if it is stale.
    /// Any number of processes may open and save at once.
    pub fn save(&self, path: &Path, version: Digest) -> io::Result<()> {
        let content = postcard::to_stdvec(&(self, version)).map_err(io::Error::other)?;
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let draft = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&draft, [&checksum(&content), content.as_slice()].concat())?;
        fs::rename(draft.into_temp_path(), path)
    }
}

/// It covers the classifier too, since each lesson holds what that said of it.
fn checksum(content: &[u8]) -> [u8; 8] {
    let seed = xxh3_64_with_seed(Fitted::shipped().classifier.as_str().as_bytes(), FORMAT);
    xxh3_64_with_seed(content, seed).to_le_bytes()
}
