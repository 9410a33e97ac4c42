//! Finds the signals of `signals.toml` in plain text.
//!
//! One pass finds the literal beginnings of all patterns. A pattern is then tried only where one of
//! its beginnings stands, only for a bounded length, and only once a rule asks for its signal.

use std::{cell::OnceCell, collections::BTreeMap, ops::Range, sync::OnceLock};

use aho_corasick::AhoCorasick;
use regex_automata::{Anchored, Input, meta::Regex};
use regex_syntax::{
    ParserBuilder,
    hir::{Hir, literal::Extractor},
};
use serde::Deserialize;

use super::plain::push_letter;

/// The most that one pattern reads.
const MAX_MATCH_BYTES: usize = 400;
const MAX_BEGINNING_BYTES: usize = 8;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    words: BTreeMap<String, Vec<String>>,
    signals: BTreeMap<String, Vec<String>>,
}

pub(super) struct Signals {
    words: BTreeMap<String, Vec<String>>,
    names: Vec<String>,
    patterns: Vec<(SignalId, Pattern)>,
    beginnings: AhoCorasick,
    /// For each of the `beginnings`, the index of its pattern.
    owners: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct SignalId(usize);

/// A regular expression over plain text. Most are never needed, so each is compiled on first use.
pub(super) struct Pattern {
    parsed: Hir,
    compiled: OnceLock<Regex>,
}

/// The signals of one text.
pub(super) struct Search<'a> {
    text: &'a str,
    /// For each signal, the places where one of its patterns may start.
    candidates: Vec<Vec<(usize, &'a Pattern)>>,
    hits: Vec<OnceCell<Vec<Range<usize>>>>,
}

impl Signals {
    /// Panics on a fault in the data, which is part of the program and is tested with it.
    pub(super) fn parse(data: &str) -> Self {
        let Written { words, signals } = toml::from_str(data).expect("the signals are valid");
        let mut patterns = Vec::new();
        let mut beginnings = Vec::new();
        let mut owners = Vec::new();
        for (signal, alternatives) in signals.values().enumerate() {
            for written in alternatives {
                let pattern = Pattern::parse(written, &words);
                let found = pattern.beginnings();
                assert!(!found.is_empty(), "{written} must start with literal text");
                owners.extend(std::iter::repeat_n(patterns.len(), found.len()));
                beginnings.extend(found);
                patterns.push((SignalId(signal), pattern));
            }
        }
        let beginnings = AhoCorasick::new(beginnings).expect("the beginnings are few");
        Self { words, names: signals.into_keys().collect(), patterns, beginnings, owners }
    }

    pub(super) fn id(&self, name: &str) -> SignalId {
        let index = self.names.iter().position(|known| known == name);
        SignalId(index.unwrap_or_else(|| panic!("there is no signal {name}")))
    }

    pub(super) fn pattern(&self, written: &str) -> Pattern {
        Pattern::parse(written, &self.words)
    }

    pub(super) fn search<'a>(&'a self, text: &'a str) -> Search<'a> {
        let mut candidates = vec![Vec::new(); self.names.len()];
        for found in self.beginnings.find_overlapping_iter(text) {
            let (signal, pattern) = &self.patterns[self.owners[found.pattern().as_usize()]];
            candidates[signal.0].push((found.start(), pattern));
        }
        Search { text, candidates, hits: vec![OnceCell::new(); self.names.len()] }
    }
}

impl Search<'_> {
    /// Where the signal is, in the order of the starts.
    pub(super) fn hits(&self, signal: SignalId) -> &[Range<usize>] {
        self.hits[signal.0].get_or_init(|| {
            let mut hits = Vec::new();
            for (start, pattern) in &self.candidates[signal.0] {
                hits.extend(pattern.match_at(self.text, *start));
            }
            hits.sort_by_key(|hit| hit.start);
            hits
        })
    }
}

impl Pattern {
    fn parse(written: &str, words: &BTreeMap<String, Vec<String>>) -> Self {
        let mut pattern = String::new();
        for c in expand(written, words).chars() {
            match c {
                // Prose is wrapped anywhere.
                ' ' => pattern.push_str(r"[ \n]"),
                _ if c.is_ascii() => pattern.push(c),
                _ => push_letter(&mut pattern, c),
            }
        }
        let parsed = ParserBuilder::new().unicode(false).utf8(false).build().parse(&pattern);
        let parsed = parsed.unwrap_or_else(|error| panic!("{written} is not valid: {error}"));
        Self { parsed, compiled: OnceLock::new() }
    }

    /// Every match starts with one of these. There are none if it can start with anything.
    fn beginnings(&self) -> Vec<Vec<u8>> {
        let mut extractor = Extractor::new();
        extractor.limit_literal_len(MAX_BEGINNING_BYTES).limit_class(8).limit_total(1000);
        let found = extractor.extract(&self.parsed);
        let mut beginnings = Vec::new();
        for literal in found.literals().unwrap_or_default() {
            if literal.is_empty() {
                return Vec::new();
            }
            beginnings.push(literal.as_bytes().to_vec());
        }
        // One that starts with another would only find the same place again.
        beginnings.sort();
        beginnings.dedup_by(|longer, shorter| longer.starts_with(shorter));
        beginnings
    }

    fn match_at(&self, text: &str, start: usize) -> Option<Range<usize>> {
        let end = text.len().min(start + MAX_MATCH_BYTES);
        let found = self
            .regex()
            .search_half(&Input::new(text).range(start..end).anchored(Anchored::Yes))?;
        Some(start..text.ceil_char_boundary(found.offset()))
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let config = Regex::config().auto_prefilter(false).utf8_empty(false).onepass(false);
            let built = Regex::builder().configure(config).build_from_hir(&self.parsed);
            built.expect("the pattern is small")
        })
    }
}

/// Replaces each `{{name}}` with any one of that word's alternatives.
fn expand(written: &str, words: &BTreeMap<String, Vec<String>>) -> String {
    let mut pieces = written.split("{{");
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once("}}").expect("a word's braces are closed");
        let alternatives = words.get(name).unwrap_or_else(|| panic!("there is no word {name}"));
        expanded.push_str(&format!("(?:{}){rest}", expand(&alternatives.join("|"), words)));
    }
    expanded
}
