//! Tells a session how the library has changed since its prompt.

use std::{collections::BTreeMap, fmt::Write};

use skills_core::{Catalog, Digest};

use crate::{index, section::inert_line};

const MAX_NAMES: usize = 10;

/// The skills that a conversation knows of, each in its version. Its text is a stored format.
///
/// A prompt must stay the same for providers to cache it, so changes are told in a turn instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Roster(String);

impl Roster {
    /// The skills that a prompt for `catalog` would offer.
    pub fn of(catalog: &Catalog) -> Self {
        let mut text = String::new();
        for entry in index::listed(catalog).filter(|entry| entry.is_available()) {
            // Four bytes tell an edit apart, and keep the roster of a large library small.
            let [a, b, c, d, ..] = entry.digest().to_bytes();
            let _ = writeln!(text, "{:x} {}", u32::from_le_bytes([a, b, c, d]), entry.label());
        }
        Self(text)
    }

    /// The roster whose [text](Self::as_str) this is.
    pub fn from_text(text: String) -> Self {
        Self(text)
    }

    /// The text to store.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The fingerprint of that text.
    pub fn digest(&self) -> Digest {
        Digest::of(&self.0)
    }

    /// One line on the skills added, changed or removed since `earlier`, if any were.
    pub fn news_since(&self, earlier: &Self) -> Option<String> {
        let mut removed: BTreeMap<_, _> = earlier.versions().collect();
        let mut added = Vec::new();
        let mut changed = Vec::new();
        for (name, version) in self.versions() {
            match removed.remove(name) {
                None => added.push(name),
                Some(before) if before != version => changed.push(name),
                Some(_) => {}
            }
        }
        let kinds =
            [("added", added), ("changed", changed), ("removed", removed.into_keys().collect())];
        let news: Vec<_> = (kinds.iter().filter(|(_, names)| !names.is_empty()))
            .map(|(kind, names)| format!("{kind} {}", list(names)))
            .collect();
        (!news.is_empty())
            .then(|| format!("Skills since you last saw them: {}.\n", news.join("; ")))
    }

    fn versions(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(version, name)| (name, version))
    }
}

fn list(names: &[&str]) -> String {
    let (shown, rest) = names.split_at(names.len().min(MAX_NAMES));
    let shown = inert_line(&shown.join(", "));
    if rest.is_empty() { shown } else { format!("{shown} and {} more", rest.len()) }
}
