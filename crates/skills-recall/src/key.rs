//! What the index files a term under.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// How many buckets a segment has.
pub(crate) const BUCKETS: usize = 1 << 12;

/// The hash of a term. A segment keeps 44 of its bits, so among a million terms a word is taken
/// for another about once in twenty million lookups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(u64);

impl Key {
    pub(crate) fn of(stem: &str) -> Self {
        Self(xxh3_64(stem.as_bytes()))
    }

    /// The key of two adjacent words, in either order: "rotate the key" meets "key rotation".
    pub(crate) fn beside(self, other: Self) -> Self {
        let (low, high) = (self.0.min(other.0), self.0.max(other.0));
        Self(xxh3_64_with_seed(&low.to_le_bytes(), high))
    }

    /// The key of this word as a part of a skill's name.
    pub(crate) fn in_name(self) -> Self {
        Self(!self.0)
    }

    pub(crate) fn bucket(self) -> usize {
        (self.0 >> 32) as usize % BUCKETS
    }

    /// What tells it from the other keys in its bucket.
    pub(crate) fn tag(self) -> u32 {
        self.0 as u32
    }
}
