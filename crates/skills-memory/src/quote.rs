//! Decides which facts a quoted text stands for. Forgetting is for good, so it takes few.

use std::collections::HashSet;

use unicode_segmentation::UnicodeSegmentation;

use crate::{Record, fact::fold};

/// What may follow a quote within its last word, so that `peanut` still finds `peanuts`.
const ENDINGS: [&str; 4] = ["", "s", "es", "'s"];

/// How a quote matches a speaker's facts.
pub(crate) enum Quoted {
    /// The facts that are the quote, or failing that, those that have it as whole words.
    Facts(Vec<Record>),
    /// It is in these facts, if any, but only as a part of a longer word.
    Fragment(Vec<Record>),
}

pub(crate) fn find(mut records: Vec<Record>, quote: &str) -> Quoted {
    let quote = plain(quote);
    let text_of = |record: &Record| plain(record.fact.text());
    let is_whole = |record: &Record| without_stop(&text_of(record)) == without_stop(&quote);
    if records.iter().any(is_whole) {
        records.retain(is_whole);
        return Quoted::Facts(records);
    }
    records.retain(|record| text_of(record).contains(&quote));
    let (facts, fragments): (Vec<_>, Vec<_>) =
        records.into_iter().partition(|record| has_words(&text_of(record), &quote));
    if facts.is_empty() { Quoted::Fragment(fragments) } else { Quoted::Facts(facts) }
}

/// The text as it would be typed. A model also quotes a fact with its section tags escaped.
fn plain(text: &str) -> String {
    let typed = |c| match c {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '‘' | '‚' | 'ʼ' => '\'',
        '“' | '”' | '„' | '«' | '»' => '"',
        c => c,
    };
    fold(text).replace("&lt;", "<").chars().map(typed).collect()
}

fn without_stop(text: &str) -> &str {
    text.trim_end_matches(['.', '。'])
}

/// Whether the quote occurs from the start of a word to the end of one.
fn has_words(text: &str, quote: &str) -> bool {
    let mut bounds = HashSet::from([0, text.len()]);
    for (at, piece) in text.split_word_bound_indices() {
        // `C++` and `C#` are other words than `C`.
        let is_suffix = matches!(piece, "+" | "#") && text[..at].ends_with(char::is_alphabetic);
        if !is_suffix {
            bounds.insert(at);
        }
    }
    bounds.iter().filter(|start| text[**start..].starts_with(quote)).any(|start| {
        let end = start + quote.len();
        let ends_word = |ending: &&str| bounds.contains(&(end + ending.len()));
        ENDINGS.iter().filter(|ending| text[end..].starts_with(**ending)).any(ends_word)
    })
}
