//! Scores every entry against a message. `docs/recall.md` has the formula.

use std::iter;

use serde::Serialize;

use super::parts::{self, Document, GONE, Part};
use crate::{
    key::Key,
    message::{Message, Term},
    segment::{Damaged, Posting},
};

/// Under 1, it lets several fairly rare words outweigh a single very rare one.
const RARITY_POWER: f32 = 0.8;
/// What a skill gains when the message holds every word of its name.
const WHOLE_NAME: f32 = 0.25;
/// In a small library even "wrong" is rare. This is what such a word keeps in a body, at least.
const EVERYDAY_IN_BODY: f32 = 0.5;
/// With this many skills, their counts tell half of how common a word is.
const SMALL_LIBRARY: f32 = 30.0;

/// What a word, or a pair of words, of the message adds to a skill's lexical score.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WordScore {
    /// The word.
    pub word: String,
    /// What it adds.
    pub score: f32,
}

/// The postings of a message's terms.
pub(crate) struct Matches<'a> {
    parts: &'a [Part],
    entries: usize,
    /// What each term is worth in this library, in a body alone and declared, and who holds it.
    terms: Vec<([f32; 2], Holders<'a>)>,
    /// Who holds each word in their name, with the word's number among the terms.
    names: Vec<(usize, Holders<'a>)>,
}

/// What one term of a message has to do with one skill.
#[derive(Clone, Copy, Default)]
pub(crate) struct TermMatch {
    /// What it adds to the skill's score.
    pub(crate) score: f32,
    /// The most that it could add to any skill's, which is more for a rare term.
    pub(crate) worth: f32,
    /// The skill has it somewhere else than in its body.
    pub(crate) is_declared: bool,
    /// The share of the skill's name that it is.
    pub(crate) name_share: f32,
}

/// One term's postings in each part.
struct Holders<'a> {
    parts: &'a [Part],
    postings: Vec<&'a [Posting]>,
}

impl<'a> Matches<'a> {
    pub(super) fn new(
        parts: &'a [Part],
        entries: usize,
        message: &Message,
    ) -> Result<Self, Damaged> {
        let idf = |holders: usize| ((entries as f32 + 1.0) / (holders as f32 + 0.5)).ln();
        let by_chance = score_by_chance(message, entries);
        // Where few skills have a body, those few would win on words that the others had no
        // room to use.
        let bodies = Holders::new(parts, Key::HAS_BODY)?.count() as f32 / entries.max(1) as f32;
        let in_body = (2.0 * bodies).min(1.0).sqrt();
        let everyday = EVERYDAY_IN_BODY.powf(SMALL_LIBRARY / (SMALL_LIBRARY + entries as f32));
        let weigh = |term: &Term| {
            let holders = Holders::new(parts, term.key)?;
            let rarity = idf(holders.count().max(1)) / idf(1);
            let rarity = if term.is_pair { rarity } else { rarity.powf(RARITY_POWER) };
            let worth = term.weight * rarity / by_chance;
            Ok(([worth * in_body * everyday.powf(term.commonness), worth], holders))
        };
        let mut names = Vec::new();
        for (number, word) in message.terms.iter().enumerate().filter(|(_, term)| !term.is_pair) {
            names.push((number, Holders::new(parts, word.key.in_name())?));
        }
        let terms = message.terms.iter().map(weigh).collect::<Result<_, _>>()?;
        Ok(Self { parts, entries, terms, names })
    }

    /// The score of each entry, in the catalog's order.
    pub(crate) fn scores(&self) -> Vec<f32> {
        let mut scores = vec![0.0; self.entries];
        self.terms.iter().for_each(|(worth, holders)| holders.add(*worth, &mut scores));
        iter::zip(&mut scores, self.name_shares())
            .for_each(|(score, share)| *score *= boost(share));
        scores
    }

    /// What each of the message's terms has to do with one entry.
    pub(crate) fn of_entry(&self, position: usize) -> Vec<TermMatch> {
        let mut matches = vec![TermMatch::default(); self.terms.len()];
        let Some(document) = parts::locate(self.parts, position) else { return matches };
        for (number, holders) in &self.names {
            matches[*number].name_share = holders.find(document).map_or(0.0, Posting::strength);
        }
        let boost = boost(matches.iter().map(|term| term.name_share).sum());
        for (term, (worth, holders)) in iter::zip(&mut matches, &self.terms) {
            term.worth = worth[1];
            if let Some(posting) = holders.find(document) {
                term.score = boost * posting.score(worth);
                term.is_declared = posting.is_declared();
            }
        }
        matches
    }

    /// How much of each entry's name the message holds.
    fn name_shares(&self) -> Vec<f32> {
        let mut shares = vec![0.0; self.entries];
        self.names.iter().for_each(|(_, holders)| holders.add([1.0; 2], &mut shares));
        shares
    }
}

/// How well some skill would fit by chance, against a short message in a library of thousands.
/// Dividing by it lets one floor serve long small talk, and a library of ten.
fn score_by_chance(message: &Message, entries: usize) -> f32 {
    ((1.0 + message.chatter) / 2.35).powf(0.2) * (entries.max(1) as f32 / 3000.0).powf(0.022)
}

/// The inner loop of a query. A place past the end, as [`GONE`] is, gets nothing.
fn accumulate(
    postings: &[Posting],
    worth: [f32; 2],
    scores: &mut [f32],
    place: impl Fn(usize) -> usize,
) {
    let mut add = |posting: &Posting| {
        if let Some(score) = scores.get_mut(place(posting.document())) {
            *score += posting.score(&worth);
        }
    };
    let (fours, rest) = postings.as_chunks::<4>();
    fours.iter().for_each(|four| four.iter().for_each(&mut add));
    rest.iter().for_each(add);
}

fn boost(name_share: f32) -> f32 {
    1.0 + WHOLE_NAME * name_share * name_share
}

impl<'a> Holders<'a> {
    fn new(parts: &'a [Part], key: Key) -> Result<Self, Damaged> {
        let mut postings = Vec::with_capacity(parts.len());
        for part in parts {
            postings.push(part.segment.postings(key)?);
        }
        Ok(Self { parts, postings })
    }

    fn count(&self) -> usize {
        let live = |(part, postings): (&Part, &&[Posting])| match part.gone {
            0 => postings.len(),
            _ => postings.iter().filter(|posting| part.places[posting.document()] != GONE).count(),
        };
        iter::zip(self.parts, &self.postings).map(live).sum()
    }

    fn add(&self, worth: [f32; 2], scores: &mut [f32]) {
        for (part, postings) in iter::zip(self.parts, &self.postings) {
            if part.is_aligned {
                accumulate(postings, worth, scores, |document| document);
            } else {
                let places = part.places.as_slice();
                accumulate(postings, worth, scores, |document| places[document] as usize);
            }
        }
    }

    fn find(&self, document: Document) -> Option<Posting> {
        let postings = self.postings[document.part];
        let found = postings.binary_search_by_key(&document.number, |posting| posting.document());
        found.ok().map(|at| postings[at])
    }
}
