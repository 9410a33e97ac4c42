//! What a skill costs and earns, and the orders in which `list` and `report` can show that.

use std::cmp::Reverse;

use skills_core::{Entry, Layer, text::tokens};

/// An order of skills. The greatest or latest comes first, and equals stay as they were.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Order {
    /// Alphabetically
    Name,
    /// By the size of the body
    Tokens,
    /// By how often the model or a person chose it
    Uses,
    /// By when that last happened
    LastUsed,
    /// By how often recall gave it unasked
    Offered,
    /// By how often recall pointed to it, and the model did not load it
    Ignored,
}

impl Order {
    pub(super) fn sort(self, entries: &mut [&Entry]) {
        match self {
            Self::Name => entries.sort_by(|a, b| a.name().cmp(b.name())),
            Self::Tokens => entries.sort_by_cached_key(|entry| Reverse(body_tokens(entry))),
            Self::Uses => entries.sort_by_key(|entry| Reverse(entry.notes.usage.uses)),
            Self::LastUsed => entries.sort_by_key(|entry| Reverse(entry.notes.usage.last_used)),
            Self::Offered => entries.sort_by_key(|entry| Reverse(entry.notes.pushes.count)),
            Self::Ignored => entries.sort_by_key(|entry| Reverse(entry.notes.pushes.ignored)),
        }
    }
}

/// What it costs each time that it is loaded or given whole. This reads its file.
pub(super) fn body_tokens(entry: &Entry) -> usize {
    tokens(entry.body())
}

/// What its name and description cost in every session of a host that lists its skills.
pub(super) fn listing_tokens(entry: &Entry) -> usize {
    tokens(&format!("- {}: {}\n", entry.name(), entry.description()))
}

/// Built-in and always-on skills are not the owner's to weed out for want of use.
pub(super) fn is_unused(entry: &Entry) -> bool {
    entry.notes.usage.uses == 0 && entry.layer != Layer::BuiltIn && !entry.meta().always
}
