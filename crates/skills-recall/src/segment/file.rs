//! A segment as a file.
//!
//! | Part | Holds, as little-endian 64-bit numbers |
//! |---|---|
//! | preamble | the format, the number of documents, the checksum of the table |
//! | table | each document's fingerprint; each bucket's end and checksum |
//! | buckets | see [`Bucket::to_bytes`] |
//!
//! A query reads and checks only the buckets of its own terms. The file is replaced by renaming
//! and never changed, so a reader keeps the version that it opened.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, OnceLock, PoisonError},
};

use xxhash_rust::xxh3::xxh3_64;

use super::{BUCKETS, Bucket, Damaged, Fingerprint, MAX_DOCUMENTS, Segment};

/// Count it up when the layout, or the postings that a skill gets, change. A test tells when.
const FORMAT: u64 = u64::from_le_bytes(*b"recall04");
const PREAMBLE_BYTES: u64 = 24;
/// Far above what the largest library needs, so that no garbled length is allocated.
const MAX_READ_BYTES: u64 = 1 << 27;

#[derive(Debug)]
pub(super) struct Stored {
    file: Mutex<File>,
    /// Where the first bucket starts.
    start: u64,
    /// Each bucket's end and checksum.
    directory: Vec<[u64; 2]>,
}

impl Segment {
    /// `None` if there is no segment at `path`, whatever else is there.
    pub(crate) fn open(path: &Path) -> Option<Self> {
        // Opening a FIFO would block.
        fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let mut file = File::open(path).ok()?;
        let [FORMAT, documents, checksum] = numbers(&read(&mut file, 0, PREAMBLE_BYTES)?)[..]
        else {
            return None;
        };
        let documents = usize::try_from(documents).ok().filter(|count| *count <= MAX_DOCUMENTS)?;
        let start = buckets_start(documents);
        let table = read(&mut file, PREAMBLE_BYTES, start)?;
        let table = (xxh3_64(&table) == checksum).then(|| numbers(&table))?;
        let (fingerprints, directory) = table.split_at(documents);
        let directory = directory.as_chunks().0.to_vec();
        let [end, _] = *directory.last()?;
        (file.metadata().ok()?.len() == end).then(|| Self {
            fingerprints: fingerprints.iter().copied().map(Fingerprint).collect(),
            buckets: (0..BUCKETS).map(|_| OnceLock::new()).collect(),
            stored: Some(Stored { file: Mutex::new(file), start, directory }),
            home: Mutex::new(Some(path.to_owned())),
        })
    }

    /// Puts the segment at `path`, unless it is there already.
    pub(crate) fn save(&self, path: &Path) -> io::Result<()> {
        if self.home().as_deref() == Some(path) && path.exists() {
            return Ok(());
        }
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Not synced to disk: after a crash, the checksums refuse what was half written.
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        self.write(BufWriter::with_capacity(1 << 16, draft.as_file_mut()))?;
        fs::rename(draft.into_temp_path(), path)?;
        *self.home() = Some(path.to_owned());
        Ok(())
    }

    fn write(&self, mut file: impl Write + Seek) -> io::Result<()> {
        let mut table: Vec<_> = self.fingerprints.iter().map(|print| print.0).collect();
        let mut end = file.seek(SeekFrom::Start(buckets_start(self.fingerprints.len())))?;
        for bucket in 0..BUCKETS {
            let bytes = self.visit(bucket, Bucket::to_bytes);
            let bytes = bytes.map_err(|Damaged| io::Error::other("the index file is damaged"))?;
            file.write_all(&bytes)?;
            end += bytes.len() as u64;
            table.extend([end, xxh3_64(&bytes)]);
        }
        let table: Vec<_> = table.into_iter().flat_map(u64::to_le_bytes).collect();
        let preamble = [FORMAT, self.fingerprints.len() as u64, xxh3_64(&table)];
        file.rewind()?;
        file.write_all(preamble.map(u64::to_le_bytes).as_flattened())?;
        file.write_all(&table)?;
        file.flush()
    }

    /// Reads one bucket. A file that fails is removed, or every later process would meet it too.
    pub(super) fn fetch(&self, bucket: usize) -> Result<Bucket, Damaged> {
        let bytes = self.stored.as_ref().and_then(|stored| stored.bucket(bucket));
        let bucket = bytes.and_then(|bytes| Bucket::from_bytes(&bytes, self.fingerprints.len()));
        bucket.ok_or_else(|| {
            let _ = self.home().take().map(fs::remove_file);
            Damaged
        })
    }

    fn home(&self) -> MutexGuard<'_, Option<PathBuf>> {
        self.home.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Stored {
    fn bucket(&self, bucket: usize) -> Option<Vec<u8>> {
        let start = bucket.checked_sub(1).map_or(self.start, |before| self.directory[before][0]);
        let [end, checksum] = self.directory[bucket];
        let bytes = read(&mut *self.file.lock().ok()?, start, end)?;
        (xxh3_64(&bytes) == checksum).then_some(bytes)
    }
}

fn buckets_start(documents: usize) -> u64 {
    PREAMBLE_BYTES + 8 * (documents + 2 * BUCKETS) as u64
}

fn read(file: &mut File, start: u64, end: u64) -> Option<Vec<u8>> {
    let length = end.checked_sub(start).filter(|length| *length <= MAX_READ_BYTES)?;
    let mut bytes = vec![0; length as usize];
    file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
    Some(bytes)
}

fn numbers(bytes: &[u8]) -> Vec<u64> {
    bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
}
