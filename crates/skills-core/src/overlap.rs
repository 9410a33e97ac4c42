//! What makes two skills duplicates, for the dream, the report and the tool that creates a skill.
//! It is no part of the stable interface.
//!
//! Each skill is tf-idf vectors: of its heading (name and description), of its description alone,
//! and of its body. Only skills that stand near each other in the ranking of a term that marks
//! them both are compared, so the cost grows with the size of the library and not with its square.

mod terms;
mod vector;

use foldhash::HashSet;

pub use self::terms::{term, words};
use self::vector::{Lexicon, Vector, cosine, has, skills_with_each_term, weighed, weightiest};
use crate::{Entry, template};

/// The likeness from which two skills overlap.
pub const OVERLAP: f32 = 0.55;
/// Descriptions this alike, in at least this many terms, are of one job whatever the bodies say.
const SAME_JOB: f32 = 0.65;
const SAME_JOB_TERMS: usize = 4;
/// The weightiest terms of a body that stand for it.
const BODY_TERMS: usize = 64;
/// The weightiest terms of each vector that lead to candidates.
const MARKING_TERMS: usize = 8;
/// How many of the next skills in a term's ranking each is paired with.
const WINDOW: usize = 12;

/// The skill that a new one of this name and description would overlap most, if any.
///
/// It compares headings alone, since reading every body is too much for one call of a tool.
pub fn closest_by_heading<'a>(
    entries: &[&'a Entry],
    name: &str,
    description: &str,
) -> Option<&'a Entry> {
    let mut lexicon = Lexicon::default();
    let new = lexicon.count(&heading(name, description));
    // One word in common says nothing, even where it is the only word.
    if new.len() < 2 {
        return None;
    }
    let mut counts = vec![new];
    for entry in entries {
        counts.push(lexicon.count(&heading(entry.name(), entry.description())));
    }
    let headings = weighed(counts, usize::MAX);

    let mut closest = None;
    let mut highest = OVERLAP;
    for (entry, its_heading) in entries.iter().zip(&headings[1..]) {
        let likeness = cosine(&headings[0], its_heading);
        if likeness >= highest {
            closest = Some(*entry);
            highest = likeness;
        }
    }
    closest
}

/// Skills as vectors, in the order that they were given.
pub struct Space {
    headings: Vec<Vector>,
    descriptions: Vec<Vector>,
    bodies: Vec<Vector>,
    /// The terms of each name.
    names: Vec<Vector>,
}

impl Space {
    /// This reads every body, so it blocks.
    pub fn new(entries: &[&Entry]) -> Self {
        let mut lexicon = Lexicon::default();
        let mut count = |text_of: &dyn Fn(&Entry) -> String| -> Vec<Vector> {
            entries.iter().map(|entry| lexicon.count(&text_of(entry))).collect()
        };
        let headings = count(&|entry| heading(entry.name(), entry.description()));
        let bodies = count(&own_body);
        Self {
            headings: weighed(headings, usize::MAX),
            descriptions: weighed(
                count(&|entry| own_description(entry.description()).to_owned()),
                usize::MAX,
            ),
            bodies: weighed(bodies, BODY_TERMS),
            names: count(&|entry| entry.name().to_string()),
        }
    }

    /// How alike the skills at these two positions are, up to 1.
    pub fn likeness(&self, a: usize, b: usize) -> f32 {
        let heading = cosine(&self.headings[a], &self.headings[b]);
        let body = cosine(&self.bodies[a], &self.bodies[b]);
        // A copy under another name is as alike as its body, whatever the heading says.
        ((heading + body) / 2.).max(body.powi(4)).max(self.same_job(a, b)).min(1.)
    }

    /// The likeness of two descriptions, if it is enough to go by alone.
    fn same_job(&self, a: usize, b: usize) -> f32 {
        let ours = &self.descriptions[a];
        let theirs = &self.descriptions[b];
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
    pub fn pairs(&self, min: f32) -> Vec<(usize, usize, f32)> {
        let mut met = [neighbours(&self.headings), neighbours(&self.bodies)].concat();
        met.sort_unstable();
        let mut pairs = Vec::new();
        for meetings in met.chunk_by(|a, b| a == b) {
            // Two skills can meet at one term by chance.
            if meetings.len() < 2 {
                continue;
            }
            let a = meetings[0].0 as usize;
            let b = meetings[0].1 as usize;
            let likeness = self.likeness(a, b);
            if likeness >= min {
                pairs.push((a, b, likeness));
            }
        }
        pairs.sort_by(|a, b| b.2.total_cmp(&a.2));
        pairs
    }
}

/// A skill's name, which counts twice, and its description.
fn heading(name: &str, description: &str) -> String {
    format!("{name} {name} {}", own_description(description))
}

/// The description, unless it is still that of the template.
fn own_description(description: &str) -> &str {
    if description == template::DESCRIPTION { "" } else { description }
}

/// The body without the lines that every new skill starts with.
fn own_body(entry: &Entry) -> String {
    let body = entry.exact_body().unwrap_or_default();
    let given: HashSet<_> = template::BODY.lines().collect();
    body.lines().filter(|line| !given.contains(line)).collect::<Vec<_>>().join("\n")
}

/// Each pair of skills, once for each term in whose ranking they stand near each other.
fn neighbours(vectors: &[Vector]) -> Vec<(u32, u32)> {
    let skills_with = skills_with_each_term(vectors);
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
