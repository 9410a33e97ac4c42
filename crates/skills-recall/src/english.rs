//! What recall knows of English before it has seen a library.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use rust_stemmers::{Algorithm, Stemmer};

/// Stems up to this rank are all as common as a word can be.
const COMMONEST: f32 = 100.0;

static STOP_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("english/stop_words.txt").split_ascii_whitespace().collect());

/// `docs/recall.md` tells how the list was made.
static RANKS: LazyLock<HashMap<&str, u16>> = LazyLock::new(|| {
    let stems: Vec<_> = include_str!("english/common_stems.txt").split_ascii_whitespace().collect();
    stems.into_iter().zip(1..u16::MAX).collect()
});

/// The stem of a word, in lower case, unless the word says nothing of a topic.
pub(crate) fn stem(word: &str) -> Option<String> {
    let word = word.to_lowercase();
    let is_small_number = word.len() <= 2 && word.bytes().all(|byte| byte.is_ascii_digit());
    if is_small_number || STOP_WORDS.contains(word.as_str()) {
        return None;
    }
    Some(stem_of_any(&word))
}

/// The stem of a word in lower case, however little it says.
pub(crate) fn stem_of_any(word: &str) -> String {
    if !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return word.to_owned();
    }
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// From 1 for the commonest words of everyday English to 0 for those that are not listed.
///
/// A library cannot tell this: "tomorrow" is as rare in one as "Kubernetes" is.
pub(crate) fn commonness(stem: &str) -> f32 {
    let last = RANKS.len() as f32;
    let scale = |rank: &u16| (last / f32::from(*rank)).ln() / (last / COMMONEST).ln();
    RANKS.get(stem).map_or(0.0, scale).min(1.0)
}
