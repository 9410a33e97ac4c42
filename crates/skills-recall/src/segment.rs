//! An immutable inverted index over some skills, in memory or read from a file as needed.

mod bucket;
mod file;

use std::{
    iter,
    path::PathBuf,
    sync::{Mutex, OnceLock},
};

use bucket::{Bucket, Tagged};
pub(crate) use bucket::{MAX_DOCUMENTS, Posting};
use skills_core::{Entry, parallel};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    document::Reader,
    key::{BUCKETS, Key},
};

/// Fewer skills than this are not worth a thread, which must stem every word afresh.
const SKILLS_PER_THREAD: usize = 256;

/// A part of a segment's file is not what was written.
#[derive(Debug)]
pub(crate) struct Damaged;

/// Stands for everything that is indexed of a skill, so equal ones have equal postings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fingerprint(u64);

impl Fingerprint {
    /// For a skill whose file changed while it was being indexed: the next sync tries again.
    const UNREAD: Self = Self(0);

    pub(crate) fn of(entry: &Entry) -> Self {
        // Its folder makes a skill a constraint, which suits no job.
        let kind = u64::from(entry.is_anti_pattern());
        let seed = xxh3_64_with_seed(&entry.digest().to_bytes(), kind);
        let prompts = entry.notes.prompts.iter().map(String::as_str);
        let texts = iter::once(entry.name().as_str()).chain(prompts);
        Self(texts.fold(seed, |seed, text| xxh3_64_with_seed(text.as_bytes(), seed)))
    }
}

#[derive(Debug)]
pub(crate) struct Segment {
    /// One for each document.
    pub(crate) fingerprints: Vec<Fingerprint>,
    buckets: Box<[OnceLock<Bucket>]>,
    /// Where the buckets that are not in memory yet come from.
    stored: Option<file::Stored>,
    /// The file that it was last read from or written to.
    home: Mutex<Option<PathBuf>>,
}

impl Segment {
    /// Indexes `entries`, which become its documents in this order.
    pub(crate) fn build(entries: &[&Entry]) -> Self {
        let threads = match entries.len() / SKILLS_PER_THREAD {
            0 | 1 => 1,
            useful => parallel::cores().min(useful),
        };
        let share = entries.len().div_ceil(threads).max(1);
        let runs = parallel::map(entries.chunks(share).enumerate(), threads, |(run, entries)| {
            invert(entries, run * share)
        });

        let mut fingerprints = Vec::new();
        let mut piles = vec![Vec::new(); BUCKETS];
        for (its_fingerprints, its_buckets) in runs {
            fingerprints.extend(its_fingerprints);
            for (pile, bucket) in iter::zip(&mut piles, its_buckets) {
                pile.push(bucket);
            }
        }
        let buckets =
            parallel::map(piles.chunks_mut(BUCKETS.div_ceil(threads)), threads, |piles| {
                let sorted =
                    piles.iter_mut().map(|pile| Bucket::new(std::mem::take(pile).concat()));
                sorted.collect::<Vec<_>>()
            });
        Self::new(fingerprints, buckets.into_iter().flatten())
    }

    /// Joins the chosen documents of some segments, in order, without reading any skill.
    pub(crate) fn merge(parts: &[(&Self, Vec<bool>)]) -> Result<Self, Damaged> {
        let mut fingerprints = Vec::new();
        let mut renumber = |(fingerprint, is_chosen): (&Fingerprint, &bool)| {
            is_chosen.then(|| {
                fingerprints.push(*fingerprint);
                fingerprints.len() - 1
            })
        };
        let numbers: Vec<Vec<_>> = (parts.iter())
            .map(|(part, chosen)| {
                iter::zip(&part.fingerprints, chosen).map(&mut renumber).collect()
            })
            .collect();
        let buckets = (0..BUCKETS).map(|bucket| {
            let mut tagged = Vec::new();
            for ((part, _), numbers) in iter::zip(parts, &numbers) {
                part.visit(bucket, |bucket| {
                    tagged.extend(bucket.iter().filter_map(|(tag, posting)| {
                        Some(Tagged::new(tag, posting.renumbered(numbers[posting.document()]?)))
                    }));
                })?;
            }
            Ok(Bucket::new(tagged))
        });
        Ok(Self::new(fingerprints, buckets.collect::<Result<Vec<_>, _>>()?))
    }

    fn new(fingerprints: Vec<Fingerprint>, buckets: impl IntoIterator<Item = Bucket>) -> Self {
        let buckets = buckets.into_iter().map(OnceLock::from).collect();
        Self { fingerprints, buckets, stored: None, home: Mutex::default() }
    }

    /// The documents that hold a term.
    pub(crate) fn postings(&self, key: Key) -> Result<&[Posting], Damaged> {
        let slot = &self.buckets[key.bucket()];
        let bucket = match slot.get() {
            Some(bucket) => bucket,
            None => self.fetch(key.bucket()).map(|bucket| slot.get_or_init(|| bucket))?,
        };
        Ok(bucket.get(key.tag()))
    }

    /// Lends a bucket without keeping it in memory, for a pass over all of them.
    fn visit<T>(&self, bucket: usize, visit: impl FnOnce(&Bucket) -> T) -> Result<T, Damaged> {
        match self.buckets[bucket].get() {
            Some(bucket) => Ok(visit(bucket)),
            None => self.fetch(bucket).map(|bucket| visit(&bucket)),
        }
    }
}

/// The fingerprints of `entries` and their postings by bucket, numbered from `first`.
fn invert(entries: &[&Entry], first: usize) -> (Vec<Fingerprint>, Vec<Vec<Tagged>>) {
    let mut reader = Reader::default();
    let mut buckets = vec![Vec::new(); BUCKETS];
    let fingerprints = iter::zip(entries, first..).map(|(entry, document)| {
        let body = entry.exact_body();
        reader.read(entry, body.as_deref().unwrap_or_default(), |key, impact| {
            buckets[key.bucket()].push(Tagged::new(key.tag(), Posting::new(document, impact)));
        });
        body.map_or(Fingerprint::UNREAD, |_| Fingerprint::of(entry))
    });
    (fingerprints.collect(), buckets)
}
