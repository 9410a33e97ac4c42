//! Texts as tf-idf vectors.

use foldhash::HashMap;

use super::terms::{term, words};

/// In a library of two, every shared word would be a common one. So the counts are taken as those
/// of a library that has this many unrelated skills more.
const UNSEEN_SKILLS: f32 = 50.;

/// Terms and their weights, in the order of the terms' numbers.
pub(super) type Vector = Vec<(u32, f32)>;

/// Numbers the terms, and stems each distinct word once.
#[derive(Default)]
pub(super) struct Lexicon {
    words: HashMap<Box<str>, Option<u32>>,
    terms: HashMap<String, u32>,
}

impl Lexicon {
    /// How often the text has each of its terms.
    pub(super) fn count(&mut self, text: &str) -> Vector {
        let mut terms: Vec<_> = words(text).filter_map(|word| self.number(word)).collect();
        terms.sort_unstable();
        terms.chunk_by(|a, b| a == b).map(|same| (same[0], same.len() as f32)).collect()
    }

    fn number(&mut self, word: &str) -> Option<u32> {
        if let Some(known) = self.words.get(word) {
            return *known;
        }
        let next = self.terms.len() as u32;
        let number = term(word).map(|term| *self.terms.entry(term).or_insert(next));
        self.words.insert(word.into(), number);
        number
    }
}

/// Turns counts into weights, keeps the `keep` weightiest of each vector, and scales it to length 1.
pub(super) fn weighed(mut counts: Vec<Vector>, keep: usize) -> Vec<Vector> {
    let skills_with = skills_with_each_term(&counts);
    let skills = counts.len() as f32 + UNSEEN_SKILLS;
    for vector in &mut counts {
        for (term, weight) in vector.iter_mut() {
            // A term of one skill weighs no more than one of two, which is the rarest they share.
            let holders = skills_with[term].max(2) as f32;
            *weight = (1. + weight.ln()) * (skills / holders).ln();
        }
        *vector = weightiest(vector, keep);
        vector.sort_unstable_by_key(|(term, _)| *term);
        let length = vector.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        for (_, weight) in vector.iter_mut() {
            *weight /= length;
        }
    }
    counts
}

pub(super) fn skills_with_each_term(vectors: &[Vector]) -> HashMap<u32, u32> {
    let mut skills_with = HashMap::default();
    for (term, _) in vectors.iter().flatten() {
        *skills_with.entry(*term).or_default() += 1;
    }
    skills_with
}

/// In the order of their weights.
pub(super) fn weightiest(vector: &[(u32, f32)], keep: usize) -> Vec<(u32, f32)> {
    let mut sorted = vector.to_vec();
    sorted.sort_by(|a, b| b.1.total_cmp(&a.1));
    // A copy, so that the room for a whole body's terms is given back.
    sorted[..keep.min(sorted.len())].to_vec()
}

pub(super) fn has(vector: &[(u32, f32)], term: u32) -> bool {
    vector.binary_search_by_key(&term, |(term, _)| *term).is_ok()
}

pub(super) fn cosine(a: &[(u32, f32)], b: &[(u32, f32)]) -> f32 {
    let mut others = b.iter().peekable();
    let mut sum = 0.;
    for (term, weight) in a {
        // Both are in order, so one pass over each finds the terms that they share.
        while others.next_if(|(other, _)| other < term).is_some() {}
        if let Some((_, other_weight)) = others.next_if(|(other, _)| other == term) {
            sum += weight * other_weight;
        }
    }
    sum
}
