//! What the index files a term under.

use std::num::NonZeroU64;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// How many buckets a segment has.
pub(crate) const BUCKETS: usize = 1 << 12;

/// The hash of a term. A segment keeps 44 of its bits, so among a million terms a word is taken
/// for another about once in twenty million lookups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(NonZeroU64);

impl Key {
    /// Held by every skill that has a body.
    pub(crate) const HAS_BODY: Self = Self(NonZeroU64::MIN);

    fn new(hash: u64) -> Self {
        Self(NonZeroU64::new(hash).unwrap_or(NonZeroU64::MAX))
    }

    pub(crate) fn of(stem: &str) -> Self {
        Self::new(xxh3_64(stem.as_bytes()))
    }

    /// The key of two adjacent words, in either order: "rotate the key" meets "key rotation".
    pub(crate) fn beside(self, other: Self) -> Self {
        let low = self.0.min(other.0).get();
        let high = self.0.max(other.0).get();
        Self::new(xxh3_64_with_seed(&low.to_le_bytes(), high))
    }

    /// The key of this word as a part of a skill's name.
    pub(crate) fn in_name(self) -> Self {
        Self::new(!self.0.get())
    }

    pub(crate) fn bucket(self) -> usize {
        (self.0.get() >> 32) as usize % BUCKETS
    }

    /// What tells it from the other keys in its bucket.
    pub(crate) fn tag(self) -> u32 {
        self.0.get() as u32
    }
}
