//! Compares a message with every lesson. A pass over 5,000 needs no inverted index.

use foldhash::HashMap;

use super::{Lesson, Lessons, Profile, terms};
use crate::{
    jobs::{Job, Likelihoods},
    semantic::Likeness,
    split_message::SplitMessage,
};

/// How near a lesson lies to a message, in three ways that each go up to 1.
#[derive(Clone, Copy)]
pub(crate) struct Nearness {
    pub(crate) words: f32,
    pub(crate) jobs: f32,
    pub(crate) meaning: f32,
}

impl Lessons {
    /// Each lesson, with how near it lies to the message.
    pub(crate) fn near(
        &self,
        message: &SplitMessage,
        likelihoods: &Likelihoods,
        likeness: Option<&Likeness>,
    ) -> impl Iterator<Item = (&Lesson, Nearness)> {
        let factors = self.term_factors(&terms(message));
        let jobs: Vec<f32> = Job::all().map(|job| likelihoods.of(job)).collect();
        let embedded = likeness.map(|likeness| &likeness.message);
        self.lessons.iter().map(move |lesson| {
            let Profile { terms, vector, .. } = &lesson.message;
            let shared =
                terms.iter().filter_map(|(term, weight)| Some(factors.get(term)? * weight));
            let same_jobs = lesson.message.jobs.iter();
            let same_jobs =
                same_jobs.filter_map(|(job, own)| Some(jobs.get(usize::from(*job))? * own));
            let cosine =
                vector.as_ref().zip(embedded).and_then(|(own, other)| own.cosine(other).ok());
            let nearness = Nearness {
                words: shared.sum::<f32>() / lesson.length,
                jobs: same_jobs.sum::<f32>().min(1.0),
                meaning: cosine.unwrap_or(0.0),
            };
            (lesson, nearness)
        })
    }

    /// What to multiply a lesson's weight for each of these terms by, on the way to a cosine.
    fn term_factors(&self, terms: &[(u32, f32)]) -> HashMap<u32, f32> {
        let mut holders: HashMap<u32, usize> = terms.iter().map(|(term, _)| (*term, 0)).collect();
        for (term, _) in self.lessons.iter().flat_map(|lesson| &lesson.message.terms) {
            if let Some(count) = holders.get_mut(term) {
                *count += 1;
            }
        }
        let rarity = |term: &u32| rarity(holders[term], self.lessons.len());
        let length = length(terms, rarity);
        terms.iter().map(|(term, weight)| (*term, weight * rarity(term).powi(2) / length)).collect()
    }
}

/// Each lesson's length depends on how rare its terms are among all of them.
pub(super) fn set_lengths(lessons: &mut [Lesson]) {
    let mut holders: HashMap<u32, usize> = HashMap::default();
    for (term, _) in lessons.iter().flat_map(|lesson| &lesson.message.terms) {
        *holders.entry(*term).or_default() += 1;
    }
    let count = lessons.len();
    for lesson in lessons {
        lesson.length = length(&lesson.message.terms, |term| rarity(holders[term], count));
    }
}

/// An inverse document frequency that stays sound among a handful of lessons.
fn rarity(holders: usize, lessons: usize) -> f32 {
    ((lessons as f32 + 20.0) / (holders as f32 + 1.0)).ln()
}

/// Never 0, so that it can divide.
fn length(terms: &[(u32, f32)], rarity: impl Fn(&u32) -> f32) -> f32 {
    let squares: f32 = terms.iter().map(|(term, weight)| (weight * rarity(term)).powi(2)).sum();
    squares.sqrt().max(f32::EPSILON)
}
