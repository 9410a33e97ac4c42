//! Finds skills that say the same, without a model and without comparing all pairs.
//!
//! Each skill is tf-idf vectors: of its heading (name and description), of its description alone,
//! and of its body. Only skills that stand near each other in the ranking of a term that marks
//! them both are compared, so the cost grows with the size of the library and not with its square.

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use skills_core::{Catalog, Entry, SkillName, template};

use crate::terms::{term, words};

/// The likeness from which two skills overlap.
pub(crate) const OVERLAP: f32 = 0.55;
/// Descriptions this alike, in at least this many terms, are of one job whatever the bodies say.
const SAME_JOB: f32 = 0.65;
const SAME_JOB_TERMS: usize = 4;
/// The weightiest terms of a body that stand for it.
const BODY_TERMS: usize = 64;
/// The weightiest terms of each vector that lead to candidates.
const MARKING_TERMS: usize = 8;
/// How many of the next skills in a term's ranking each is paired with.
const WINDOW: usize = 12;
/// In a library of two, every shared word would be a common one. So the counts are taken as those
/// of a library that has this many unrelated skills more.
const UNSEEN_SKILLS: f32 = 50.;

/// Two skills that seem to do the same job.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Overlap {
    /// Their names, in the catalog's order.
    pub skills: [SkillName; 2],
    /// How alike their words are, up to 1.
    pub likeness: f32,
}

/// The overlapping skills of a catalog, most alike first. This reads every body, so it blocks.
pub fn overlaps(catalog: &Catalog) -> Vec<Overlap> {
    let entries: Vec<_> = catalog.entries().iter().collect();
    let overlap = |(a, b, likeness): (usize, usize, f32)| Overlap {
        skills: [a, b].map(|at| entries[at].name().clone()),
        likeness,
    };
    Space::new(&entries).pairs(OVERLAP).into_iter().map(overlap).collect()
}

/// Terms and their weights, by term, at length 1.
type Vector = Vec<(u32, f32)>;

/// Skills as vectors, in the order that they were given.
pub(crate) struct Space {
    headings: Vec<Vector>,
    descriptions: Vec<Vector>,
    bodies: Vec<Vector>,
    /// The terms of each name.
    names: Vec<Vector>,
}

impl Space {
    pub(crate) fn new(entries: &[&Entry]) -> Self {
        let mut lexicon = Lexicon::default();
        let mut count = |text_of: &dyn Fn(&Entry) -> String| -> Vec<Vector> {
            entries.iter().map(|entry| lexicon.count(&text_of(entry))).collect()
        };
        let headings = count(&|entry| format!("{0} {0} {1}", entry.name(), own_description(entry)));
        let bodies = count(&own_body);
        Self {
            headings: weighed(headings, usize::MAX),
            descriptions: weighed(count(&|entry| own_description(entry).to_owned()), usize::MAX),
            bodies: weighed(bodies, BODY_TERMS),
            names: count(&|entry| entry.name().to_string()),
        }
    }

    pub(crate) fn likeness(&self, a: usize, b: usize) -> f32 {
        let heading = cosine(&self.headings[a], &self.headings[b]);
        let body = cosine(&self.bodies[a], &self.bodies[b]);
        // A copy under another name is as alike as its body, whatever the heading says.
        ((heading + body) / 2.).max(body.powi(4)).max(self.same_job(a, b)).min(1.)
    }

    /// The likeness of two descriptions, if it is enough to go by alone.
    fn same_job(&self, a: usize, b: usize) -> f32 {
        let (ours, theirs) = (&self.descriptions[a], &self.descriptions[b]);
        let likeness = cosine(ours, theirs);
        let shared = ours.iter().filter(|(term, _)| has(theirs, *term)).count();
        let is_same = likeness >= SAME_JOB
            && shared >= SAME_JOB_TERMS
            && !self.names_difference(a, b)
            && !self.names_difference(b, a);
        if is_same { likeness } else { 0. }
    }

    /// Whether a skill is named for a word that sets its description apart from the other's, as
    /// `sdk-java` is beside `sdk-python`.
    fn names_difference(&self, skill: usize, other: usize) -> bool {
        let mut named = self.names[skill].iter().map(|(term, _)| *term);
        named.any(|term| has(&self.descriptions[skill], term) && !has(&self.headings[other], term))
    }

    /// The pairs that are at least this alike, most alike first.
    pub(crate) fn pairs(&self, min: f32) -> Vec<(usize, usize, f32)> {
        let mut met = [neighbours(&self.headings), neighbours(&self.bodies)].concat();
        met.sort_unstable();
        let met_twice = met.chunk_by(|a, b| a == b).filter(|times| times.len() > 1);
        let mut pairs: Vec<_> = met_twice
            .map(|times| (times[0].0 as usize, times[0].1 as usize))
            .map(|(a, b)| (a, b, self.likeness(a, b)))
            .filter(|(.., likeness)| *likeness >= min)
            .collect();
        pairs.sort_by(|a, b| b.2.total_cmp(&a.2));
        pairs
    }
}

/// The description, unless it is still that of the template.
fn own_description(entry: &Entry) -> &str {
    if entry.description() == template::DESCRIPTION { "" } else { entry.description() }
}

/// The body without the lines that every new skill starts with.
fn own_body(entry: &Entry) -> String {
    let body = entry.exact_body().unwrap_or_default();
    let given: HashSet<_> = template::BODY.lines().collect();
    body.lines().filter(|line| !given.contains(line)).collect::<Vec<_>>().join("\n")
}

fn has(vector: &[(u32, f32)], term: u32) -> bool {
    vector.binary_search_by_key(&term, |(term, _)| *term).is_ok()
}

/// Numbers the terms, and stems each distinct word once.
#[derive(Default)]
struct Lexicon {
    words: HashMap<Box<str>, Option<u32>>,
    terms: HashMap<String, u32>,
}

impl Lexicon {
    fn count(&mut self, text: &str) -> Vector {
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

fn weighed(mut counts: Vec<Vector>, keep: usize) -> Vec<Vector> {
    let mut skills_with = HashMap::<u32, f32>::default();
    for (term, _) in counts.iter().flatten() {
        *skills_with.entry(*term).or_default() += 1.;
    }
    let skills = counts.len() as f32 + UNSEEN_SKILLS;
    for vector in &mut counts {
        for (term, weight) in vector.iter_mut() {
            // A term of one skill weighs no more than one of two, which is the rarest they share.
            *weight = (1. + weight.ln()) * (skills / skills_with[term].max(2.)).ln();
        }
        *vector = weightiest(vector, keep);
        vector.sort_unstable_by_key(|(term, _)| *term);
        let length = vector.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        vector.iter_mut().for_each(|(_, weight)| *weight /= length);
    }
    counts
}

fn weightiest(vector: &[(u32, f32)], keep: usize) -> Vector {
    let mut sorted = vector.to_vec();
    sorted.sort_by(|a, b| b.1.total_cmp(&a.1));
    sorted[..keep.min(sorted.len())].to_vec()
}

/// Each pair of skills, once for each term in whose ranking they stand near each other.
fn neighbours(vectors: &[Vector]) -> Vec<(u32, u32)> {
    let mut skills_with = HashMap::<u32, u32>::default();
    for (term, _) in vectors.iter().flatten() {
        *skills_with.entry(*term).or_default() += 1;
    }
    let mut marks = Vec::new();
    for (skill, vector) in (0u32..).zip(vectors) {
        let shared: Vector =
            vector.iter().filter(|(term, _)| skills_with[term] > 1).copied().collect();
        marks.extend(weightiest(&shared, MARKING_TERMS).into_iter().map(|(t, w)| (t, w, skill)));
    }
    marks.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let mut pairs = Vec::new();
    for ranking in marks.chunk_by(|a, b| a.0 == b.0) {
        for (at, &(.., a)) in ranking.iter().enumerate() {
            let next = ranking[at + 1..].iter().take(WINDOW);
            pairs.extend(next.map(|&(.., b)| (a.min(b), a.max(b))));
        }
    }
    pairs
}

fn cosine(a: &[(u32, f32)], b: &[(u32, f32)]) -> f32 {
    let mut others = b.iter().peekable();
    let product = |(term, weight): &(u32, f32)| {
        while others.next_if(|(other, _)| other < term).is_some() {}
        others.next_if(|(other, _)| other == term).map_or(0., |(_, other)| weight * other)
    };
    a.iter().map(product).sum()
}
