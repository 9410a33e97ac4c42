//! Turns a message into terms, each with how much it says before the library is asked.

use crate::{english, key::Key, split_message::ends, words};

/// What is left to the commonest English word, and to Chinese or Japanese grammar.
const EVERYDAY: f32 = 0.65;
const GRAMMAR: f32 = 0.1;
/// A capital inside a sentence marks a name: "Go", "Word", "SQL".
const PROPER_NAME: f32 = 1.3;
const PAIR: f32 = 0.4;

/// The distinct words and adjacent pairs of a message.
pub(crate) struct Message {
    spellings: Vec<String>,
    pub(crate) terms: Vec<Term>,
    /// How many everyday words it has, each counted by how common it is.
    pub(crate) chatter: f32,
}

pub(crate) struct Term {
    pub(crate) key: Key,
    pub(crate) weight: f32,
    pub(crate) is_pair: bool,
    /// It has a capital inside a sentence.
    pub(crate) is_proper: bool,
    pub(crate) commonness: f32,
    /// The number of its first word.
    at: usize,
}

impl Message {
    pub(crate) fn new(text: &str) -> Self {
        let mut spellings = Vec::new();
        let mut terms = Vec::new();
        for sentence in ends(text).split_inclusive('\n').flat_map(|line| line.split(". ")) {
            let is_shouted = !sentence.contains(char::is_lowercase);
            let mut is_first = true;
            let mut previous = None;
            words::split(sentence, |word| {
                let skipped = usize::from(std::mem::take(&mut is_first));
                let Some(stem) = english::stem(word) else { return };
                let is_proper = !is_shouted && word.chars().skip(skipped).any(char::is_uppercase);
                let key = Key::of(&stem);
                let at = spellings.len();
                let grammar = if words::is_grammar(word) { GRAMMAR } else { 1.0 };
                let case = if is_proper { PROPER_NAME } else { 1.0 };
                let commonness = english::commonness(&stem);
                let weight = grammar * case * EVERYDAY.powf(commonness);
                terms.push(Term { key, weight, is_pair: false, is_proper, commonness, at });
                if let Some((before, its_grammar)) = previous.replace((key, grammar)) {
                    let weight = PAIR * grammar * its_grammar;
                    let key = key.beside(before);
                    terms.push(Term {
                        key,
                        weight,
                        is_pair: true,
                        is_proper: false,
                        commonness: 0.0,
                        at: at - 1,
                    });
                }
                spellings.push(word.to_owned());
            });
        }
        terms.sort_unstable_by_key(|term| (term.key, term.at));
        let terms: Vec<_> = terms.chunk_by(|a, b| a.key == b.key).map(Term::joined).collect();
        let chatter = terms.iter().map(|term| term.commonness).sum();
        Self { spellings, terms, chatter }
    }

    /// A term as the message spells it.
    pub(crate) fn spelling(&self, term: &Term) -> String {
        self.spellings[term.at..=term.at + usize::from(term.is_pair)].join(" ")
    }
}

impl Term {
    /// One term for all its occurrences. Repeating a word can at most double its weight.
    fn joined(occurrences: &[Self]) -> Self {
        let count = occurrences.len() as f32;
        let weight = occurrences.iter().map(|term| term.weight).fold(0.0, f32::max);
        Self { weight: weight * 2.0 * count / (count + 1.0), ..occurrences[0] }
    }
}
