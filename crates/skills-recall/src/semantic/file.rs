//! One model's vectors, in memory and in a disposable file that processes share.
//!
//! The file is a run of records: the number of dimensions (2 bytes), the key (16), the vector, and
//! an XXH3 of those (8). Readers take no lock, and stop at the first record that is not sound. A
//! writer takes the lock, cuts the file there, and appends.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::vector::Vector;

/// The fingerprint of what was embedded.
pub(super) type Key = [u8; 16];

#[derive(Default)]
pub(super) struct Store {
    pub(super) vectors: HashMap<Key, Vector>,
    path: Option<PathBuf>,
    /// Where the sound records ended when the file was last read or written.
    end: u64,
}

impl Store {
    pub(super) fn at(path: Option<PathBuf>) -> Self {
        Self { path, ..Self::default() }
    }

    /// Learns what other processes have added.
    pub(super) fn refresh(&mut self) {
        if let Some(Ok(mut file)) = self.path.as_ref().map(File::open) {
            // A file that cannot be read costs only time.
            self.read(&mut file).ok();
        }
    }

    pub(super) fn add(&mut self, vectors: Vec<(Key, Vector)>) {
        let mut bytes = Vec::new();
        vectors.iter().for_each(|(key, vector)| write_record(&mut bytes, key, vector));
        self.vectors.extend(vectors);
        self.change(|file, end| {
            file.set_len(end)?;
            file.seek(SeekFrom::End(0))?;
            file.write_all(&bytes)
        });
    }

    /// Drops the vectors that are not `wanted`.
    pub(super) fn keep_only(&mut self, wanted: &[Key]) {
        let kept = wanted.iter().filter_map(|key| Some((*key, self.vectors.get(key)?.clone())));
        let kept = kept.collect();
        self.change(|file, _| file.set_len(0).and_then(|()| file.rewind()));
        self.vectors.clear();
        self.add(kept);
    }

    /// Runs `change` on the locked file, with the end of its sound records. It must leave the
    /// cursor at their new end.
    fn change(&mut self, change: impl FnOnce(&mut File, u64) -> io::Result<()>) {
        let Some(path) = self.path.clone() else { return };
        let changed = lock(&path).and_then(|mut file| {
            self.read(&mut file)?;
            change(&mut file, self.end)?;
            file.stream_position()
        });
        // A file that cannot be written costs only the next process's time.
        self.end = changed.unwrap_or(self.end);
    }

    fn read(&mut self, file: &mut File) -> io::Result<()> {
        if file.metadata()?.len() != self.end {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            let mut rest = &bytes[..];
            while let Some((key, vector)) = read_record(&mut rest) {
                self.vectors.entry(*key).or_insert_with(|| Vector::from_bytes(vector));
            }
            self.end = (bytes.len() - rest.len()) as u64;
        }
        Ok(())
    }
}

fn lock(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    file.lock()?;
    Ok(file)
}

fn write_record(bytes: &mut Vec<u8>, key: &Key, vector: &Vector) {
    let start = bytes.len();
    bytes.extend((vector.bytes().len() as u16).to_le_bytes());
    bytes.extend(key);
    bytes.extend(vector.bytes());
    bytes.extend(xxh3_64(&bytes[start..]).to_le_bytes());
}

fn read_record<'a>(bytes: &mut &'a [u8]) -> Option<(&'a Key, &'a [u8])> {
    let (dimensions, rest) = bytes.split_first_chunk()?;
    let (key, rest) = rest.split_first_chunk()?;
    let (vector, rest) = rest.split_at_checked(u16::from_le_bytes(*dimensions).into())?;
    let content = &bytes[..bytes.len() - rest.len()];
    let (check, rest) = rest.split_first_chunk()?;
    (xxh3_64(content) == u64::from_le_bytes(*check)).then(|| {
        *bytes = rest;
        (key, vector)
    })
}
