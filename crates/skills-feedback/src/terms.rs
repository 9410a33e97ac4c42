//! Compares short texts by the words that tell what they are about.

use std::collections::BTreeSet;

use skills_core::overlap::{term, words};

/// The distinct terms of a short text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Terms(BTreeSet<String>);

impl Terms {
    pub(crate) fn of(text: &str) -> Self {
        Self(words(text).filter_map(term).collect())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub(crate) fn shared(&self, other: &Self) -> usize {
        self.0.intersection(&other.0).count()
    }

    /// The share of these terms that `other` has too.
    pub(crate) fn share_in(&self, other: &Self) -> f32 {
        self.shared(other) as f32 / self.len().max(1) as f32
    }
}
