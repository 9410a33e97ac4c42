//! Finds the skill that a new one nearly repeats.

use std::collections::HashSet;

use skills_core::Entry;

/// The share of their words that two skills' names and descriptions must have in common.
const MIN_SHARED: f64 = 0.6;
/// Words of three letters or more that any description may have.
const FILLERS: [&str; 10] =
    ["and", "for", "from", "how", "that", "the", "this", "use", "when", "with"];

/// The skill open to models that is most like this name and description, if one is very like.
pub(super) fn near_duplicate<'a>(
    entries: &'a [Entry],
    name: &str,
    description: &str,
) -> Option<&'a Entry> {
    // One word in common says nothing, even where it is the only word.
    let new = Some(words(name, description)).filter(|words| words.len() > 1)?;
    let scored = entries.iter().filter(|entry| !entry.meta().user_only).map(|entry| {
        let old = words(entry.name(), entry.description());
        let shared = 2 * new.intersection(&old).count();
        (shared as f64 / (new.len() + old.len()).max(1) as f64, entry)
    });
    let best = scored.filter(|(share, _)| *share >= MIN_SHARED).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, entry)| entry)
}

/// Each word's first five letters, which is enough to make `deploys` and `deploying` one.
fn words(name: &str, description: &str) -> HashSet<String> {
    let text = format!("{name} {description}").to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric());
    let telling = words.filter(|word| word.len() >= 3 && !FILLERS.contains(word));
    telling.map(|word| word.trim_end_matches('s').chars().take(5).collect()).collect()
}
