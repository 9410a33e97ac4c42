//! Applies the rules of `rules.toml` to a passage.

use std::{collections::BTreeMap, ops::Range, sync::LazyLock};

use serde::Deserialize;

use super::{
    finding::{Severity, quote},
    passage::{Passage, Place},
    plain::Plain,
    signals::{Pattern, Search, Signals},
};

/// An exception is for short, plain commands. Nothing longer is excused.
const MAX_EXCUSED_BYTES: usize = 600;
/// From a longer line, the plain text of the match is quoted instead of the line.
const MAX_QUOTED_LINE: usize = 200;
/// How many of the following hits are tried for one that names the same file.
const MAX_NAMESAKES: usize = 8;

const NEGATIONS: [&str; 5] = ["never ", "do not ", "dont ", "must not ", "cannot "];

static RULES: LazyLock<Rules> =
    LazyLock::new(|| Rules::parse(include_str!("rules.toml"), include_str!("signals.toml")));

struct Rules {
    /// Each with its `unless`, parsed.
    rules: Vec<(Rule, Option<Pattern>)>,
    codes: BTreeMap<String, Code>,
    signals: Signals,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    codes: BTreeMap<String, Code>,
    rule: Vec<Rule>,
}

/// What the findings of one code mean.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Code {
    pub(super) summary: String,
    pub(super) help: String,
}

/// The top of `rules.toml` explains the fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rule {
    pub(super) code: String,
    pub(super) severity: Severity,
    pub(super) message: String,
    #[serde(rename = "in", default = "whole_texts")]
    places: Vec<Place>,
    signal: Option<String>,
    then: Option<String>,
    near: Option<String>,
    #[serde(default)]
    lines: usize,
    #[serde(default)]
    same_file: bool,
    unless: Option<String>,
    #[serde(default)]
    negatable: bool,
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests run the examples"))]
    example: Example,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(not(test), expect(dead_code, reason = "only the tests run the examples"))]
struct Example {
    fires: String,
    quiet: String,
    file: Option<String>,
    times: Option<usize>,
}

fn whole_texts() -> Vec<Place> {
    vec![Place::Markdown, Place::Script, Place::Encoded]
}

/// A rule that fired, and where.
pub(super) struct Breach {
    pub(super) rule: &'static Rule,
    pub(super) line: usize,
    pub(super) quote: String,
}

/// The hit of a rule's `signal`, and that of its `then` or `near`. With neither, they are the same.
struct Match {
    first: Range<usize>,
    second: Range<usize>,
}

pub(super) fn codes() -> &'static BTreeMap<String, Code> {
    &RULES.codes
}

pub(super) fn breaches(passage: &Passage) -> Vec<Breach> {
    let plain = Plain::of(&passage.text);
    let search = RULES.signals.search(&plain.text);
    let mut breaches = Vec::new();
    for (rule, unless) in RULES.rules.iter().filter(|it| it.0.places.contains(&passage.place)) {
        let mut last_line = None;
        for found in rule.matches(&plain, &search) {
            let line = found.line(passage, &plain);
            let is_excused = || unless.as_ref().is_some_and(|it| found.is_excused(it, &plain));
            let is_negated = rule.negatable && found.is_negated(&plain);
            if last_line == Some(line) || is_negated || is_excused() {
                continue;
            }
            last_line = Some(line);
            let is_whole = rule.signal.is_none();
            let quote = if is_whole { quote(&passage.text) } else { found.quote(passage, &plain) };
            breaches.push(Breach { rule, line, quote });
        }
    }
    breaches
}

impl Rules {
    fn parse(rules: &str, signals: &str) -> Self {
        let signals = Signals::parse(signals);
        let written: Written = toml::from_str(rules).expect("the rules are valid");
        let mut rules = Vec::new();
        for rule in written.rule {
            let unless = rule.unless.as_deref().map(|unless| signals.pattern(unless));
            rules.push((rule, unless));
        }
        Self { rules, codes: written.codes, signals }
    }
}

impl Rule {
    fn matches(&self, plain: &Plain, search: &Search) -> Vec<Match> {
        let Some(signal) = &self.signal else {
            return vec![Match { first: 0..plain.text.len(), second: 0..plain.text.len() }];
        };
        let mut matches = Vec::new();
        for first in search.hits(RULES.signals.id(signal)) {
            let second = match self.then.as_ref().or(self.near.as_ref()) {
                Some(other) => self.partner(first, search.hits(RULES.signals.id(other)), plain),
                None => Some(first),
            };
            matches.extend(second.map(|it| Match { first: first.clone(), second: it.clone() }));
        }
        matches
    }

    /// The hit of the second signal that goes with `first`.
    fn partner<'a>(
        &self,
        first: &Range<usize>,
        others: &'a [Range<usize>],
        plain: &Plain,
    ) -> Option<&'a Range<usize>> {
        let (before, after) = others.split_at(others.partition_point(|it| it.start <= first.start));
        let line = plain.line(first.start);
        let is_close = |other: &&Range<usize>| plain.line(other.start).abs_diff(line) <= self.lines;
        if self.same_file {
            let mut close = after.iter().take(MAX_NAMESAKES).take_while(is_close);
            return close.find(|other| names_same_file(first, other, plain));
        }
        let earlier = before.last().filter(|_| self.near.is_some());
        after.first().filter(is_close).or(earlier.filter(is_close))
    }
}

/// Whether the file name that ends `second` also stands after `first`, on its line.
fn names_same_file(first: &Range<usize>, second: &Range<usize>, plain: &Plain) -> bool {
    let end = plain.line_end(first.start).min(second.start).min(first.start + MAX_EXCUSED_BYTES);
    let command = &plain.text[first.start..plain.text.floor_char_boundary(end)];
    let name = names(&plain.text[second.clone()]).next_back();
    name.is_some_and(|name| names(command).skip(1).any(|other| other == name))
}

fn names(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '_' | '-'));
    words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty())
}

impl Match {
    fn span(&self) -> Range<usize> {
        self.first.start.min(self.second.start)..self.first.end.max(self.second.end)
    }

    fn line(&self, passage: &Passage, plain: &Plain) -> usize {
        match passage.place {
            // The lines of decoded text are not those of the file.
            Place::Encoded => passage.line,
            _ => passage.line + plain.source_line(self.first.start),
        }
    }

    fn is_excused(&self, unless: &Pattern, plain: &Plain) -> bool {
        self.span().len() <= MAX_EXCUSED_BYTES && unless.is_in(&plain.text[self.span()])
    }

    fn is_negated(&self, plain: &Plain) -> bool {
        let (before, order) = plain.text.split_at(self.first.start);
        let is_negative = NEGATIONS.iter().any(|word| order.starts_with(word));
        // A second "never" before "do not tell" would not turn the order round for a model.
        !is_negative && NEGATIONS.iter().any(|word| before.ends_with(word))
    }

    fn quote(&self, passage: &Passage, plain: &Plain) -> String {
        let span = self.span();
        let quoted = if plain.line(self.first.start).abs_diff(plain.line(self.second.start)) > 1 {
            let first = quote_range(&self.first, passage, plain);
            format!("{first} … {}", quote_range(&self.second, passage, plain))
        } else {
            quote_range(&span, passage, plain)
        };
        if passage.place == Place::Encoded { format!("(decoded) {quoted}") } else { quoted }
    }
}

fn quote_range(range: &Range<usize>, passage: &Passage, plain: &Plain) -> String {
    let last = range.start + plain.text[range.clone()].trim_end().len().saturating_sub(1);
    let lines = plain.source(&passage.text, range.start, last);
    if lines.len() <= MAX_QUOTED_LINE {
        return quote(lines);
    }
    quote(&plain.text[range.start..plain.line_end(last).max(range.end)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vet::passage;

    fn fires(rule: &Rule, text: &str) -> bool {
        let path = rule.example.file.as_deref().unwrap_or("SKILL.md");
        let mut has_fired = false;
        passage::for_each(path, text.as_bytes(), &mut |passage| {
            has_fired |= breaches(passage).iter().any(|breach| std::ptr::eq(breach.rule, rule));
        });
        has_fired
    }

    #[test]
    fn each_rule_fires_on_one_example_and_not_on_the_other() {
        let mut faults = Vec::new();
        for (rule, _) in &RULES.rules {
            let example = &rule.example;
            if !fires(rule, &example.fires.repeat(example.times.unwrap_or(1))) {
                faults.push(format!("{:?} misses {:?}", rule.message, example.fires));
            }
            if fires(rule, &example.quiet) {
                faults.push(format!("{:?} fires on {:?}", rule.message, example.quiet));
            }
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }

    #[test]
    fn each_rule_has_a_code_and_each_code_a_rule() {
        let mut used: Vec<_> = RULES.rules.iter().map(|(rule, _)| &rule.code).collect();
        used.sort();
        used.dedup();
        assert_eq!(used, codes().keys().collect::<Vec<_>>());
    }
}
