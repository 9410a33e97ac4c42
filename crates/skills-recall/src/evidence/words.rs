//! The words that the person's own prose shares with a skill.
//!
//! A score alone says little: in a long message some skill always scores well. What counts is how
//! much of the message a skill explains, where it has those words, and whether it stands out.

use std::iter;

use super::{Kind, Situation, flag, magnitude};
use crate::{
    chance::Measure,
    index::{Matches, TermMatch},
    message::{Message, Term},
};

const CANDIDATES: usize = 8;
/// About what one telling word scores.
const ONE_WORD: f32 = 0.25;
const WORDS_SHOWN: usize = 5;

pub(crate) struct Words<'a> {
    situation: &'a Situation<'a>,
    message: Message,
    matches: Matches<'a>,
    scores: Vec<f32>,
    best: Vec<(usize, f32)>,
}

impl<'a> Words<'a> {
    pub(crate) fn new(situation: &'a Situation<'a>) -> Self {
        let message = Message::new(&situation.message.topics());
        let matches = situation.index.matches(&message);
        let scores = matches.scores();
        let best = situation.best(&scores, CANDIDATES);
        Self { situation, message, matches, scores, best }
    }

    /// How well a skill's words fit, on the scale of log-odds.
    pub(crate) fn strength(&self, position: usize) -> f32 {
        magnitude(self.scores[position], ONE_WORD)
    }

    /// Whether the message spells out a name of several words.
    pub(crate) fn has_whole_name(&self, position: usize) -> bool {
        Overlap::new(&self.message.terms, &self.matches.of_entry(position)).has_whole_name()
    }

    /// The score that skills reach for this message by accident.
    fn crowd(&self) -> f32 {
        self.score_at(CANDIDATES - 1)
    }

    fn score_at(&self, rank: usize) -> f32 {
        self.best.get(rank).map_or(0.0, |(_, score)| *score)
    }

    fn best_other(&self, position: usize) -> f32 {
        self.best.iter().find(|(other, _)| *other != position).map_or(0.0, |(_, score)| *score)
    }
}

impl Kind for Words<'_> {
    fn name(&self) -> &'static str {
        "words"
    }

    fn candidates(&self) -> Vec<usize> {
        self.best.iter().map(|(position, _)| *position).collect()
    }

    fn measure(&self, position: usize) -> Vec<Measure> {
        let score = self.scores[position];
        if score <= 0.0 {
            return Vec::new();
        }
        let overlap = Overlap::new(&self.message.terms, &self.matches.of_entry(position));
        let strength = self.strength(position);
        let rival = self.best_other(position);
        let described = self.situation.entry(position).description().len() as f32;
        let skills = self.situation.index.catalog().entries().len() as f32;
        let in_message = |kind: &str| strength * self.situation.jobs.of_named(kind);
        let over = |other: f32| magnitude(score - other, ONE_WORD);
        vec![
            // How well it fits, by itself and against the others.
            ("strength", strength),
            ("density", magnitude(score / (overlap.message_words + 2.0).sqrt(), 0.1)),
            ("share-of-best", score / score.max(rival)),
            ("lead", over(rival)),
            ("above-third", over(self.score_at(2))),
            ("above-crowd", over(self.crowd())),
            ("against-crowd", (score + 0.05) / (self.crowd() + score + 0.1)),
            // Where the skill has the words.
            ("declared", magnitude(overlap.declared_score, ONE_WORD)),
            ("declared-words", magnitude(overlap.declared_words, 1.0)),
            ("declared-pairs", magnitude(overlap.declared_pairs, 1.0)),
            ("in-body", magnitude(score - overlap.declared_score, ONE_WORD)),
            ("pairs", magnitude(overlap.pairs, 1.0)),
            ("description-met", magnitude(overlap.declared_words / (described + 40.0), 0.02)),
            ("name-share", overlap.name_share),
            ("name-worth", magnitude(overlap.name_worth, 0.5)),
            ("whole-name", flag(overlap.has_whole_name())),
            ("proper-name", flag(overlap.has_proper_name)),
            ("namesake", flag(overlap.name_share > 0.99 && overlap.declared_words == 1.0)),
            // How much of the message it explains.
            ("one-word-only", flag(overlap.words == 1.0)),
            ("words-met", overlap.words / overlap.message_words),
            ("message-explained", score / overlap.message_worth),
            ("message-declared", overlap.declared_worth / overlap.message_worth),
            ("jargon-met", overlap.jargon / (overlap.message_jargon + 0.5)),
            ("best-jargon", magnitude(overlap.best_jargon, 0.1)),
            ("best-jargon-share", overlap.best_jargon / score),
            // What a shared word is worth in such a message.
            ("among-jargon", strength * overlap.message_jargon / overlap.message_words),
            ("in-long-message", strength * magnitude(overlap.message_words, 10.0)),
            ("in-small-library", strength * 30.0 / (30.0 + skills)),
            ("in-edit", in_message("edit")),
            ("in-question", in_message("ask")),
            ("in-reply", in_message("go-on")),
            ("in-chore", in_message("run")),
            ("in-other-talk", in_message("other")),
            ("beside-paste", strength * flag(!self.situation.message.pasted.is_empty())),
        ]
    }

    fn describe(&self, position: usize) -> String {
        let mut shared: Vec<_> = iter::zip(&self.message.terms, self.matches.of_entry(position))
            .filter(|(term, found)| found.score > 0.0 && !term.is_pair)
            .collect();
        if shared.is_empty() {
            return "it shares no word with the message".to_owned();
        }
        shared.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        let place = match shared.iter().any(|(_, found)| found.is_declared) {
            true => "it shares",
            false => "only its body shares",
        };
        let shown = shared.iter().take(WORDS_SHOWN);
        let shown: Vec<_> = shown.map(|(term, _)| self.message.spelling(term)).collect();
        let words = self.message.terms.iter().filter(|term| !term.is_pair).count();
        format!(
            "{place} {} of the message's {words} main words: {}",
            shared.len(),
            shown.join(", ")
        )
    }
}

/// Totals over the terms of one message, for one skill. A term is *declared* if the skill has it
/// in its name, description or triggers. *Jargon* is any word that is not everyday English.
#[derive(Default)]
struct Overlap {
    message_words: f32,
    message_worth: f32,
    words: f32,
    message_jargon: f32,
    jargon: f32,
    best_jargon: f32,
    pairs: f32,
    declared_words: f32,
    declared_pairs: f32,
    declared_score: f32,
    declared_worth: f32,
    name_words: f32,
    name_share: f32,
    name_worth: f32,
    has_proper_name: bool,
}

impl Overlap {
    fn new(terms: &[Term], matches: &[TermMatch]) -> Self {
        let mut overlap = Self::default();
        for (term, found) in iter::zip(terms, matches) {
            if found.is_declared {
                overlap.declared_score += found.score;
            }
            if term.is_pair {
                overlap.pairs += flag(found.score > 0.0);
                overlap.declared_pairs += flag(found.is_declared);
            } else {
                overlap.add_word(term, found);
            }
        }
        // One common word is not a whole request, though a skill may explain all of it.
        overlap.message_worth = overlap.message_worth.max(ONE_WORD);
        overlap
    }

    fn add_word(&mut self, word: &Term, found: &TermMatch) {
        self.message_words += 1.0;
        self.message_worth += found.worth;
        self.words += flag(found.score > 0.0);
        if word.commonness == 0.0 {
            self.message_jargon += 1.0;
            self.jargon += flag(found.score > 0.0);
            self.best_jargon = self.best_jargon.max(found.score);
        }
        if found.is_declared {
            self.declared_words += 1.0;
            self.declared_worth += found.worth;
        }
        if found.name_share > 0.0 {
            self.name_words += 1.0;
            self.name_share += found.name_share;
            self.name_worth += found.worth * (1.0 - word.commonness);
            self.has_proper_name |= word.is_proper;
        }
    }

    fn has_whole_name(&self) -> bool {
        // The shares are rounded.
        self.name_words > 1.0 && self.name_share > 0.99
    }
}
