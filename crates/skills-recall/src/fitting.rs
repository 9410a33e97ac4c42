//! What `cargo xtask fit` needs of the internals. It is no part of the stable interface.

use std::sync::Arc;

use crate::{
    Example, Lessons, Query, Recaller, evidence::job::DOES_JOB, jobs::cues,
    split_message::SplitMessage,
};
pub use crate::{
    chance::{Fitted, Measure, Network, Weights},
    jobs::{Classifier, Job},
};

/// A candidate for one message.
#[derive(Debug)]
pub struct Measured {
    /// The skill's name.
    pub skill: String,
    /// Its measures, by their kinds of evidence.
    pub kinds: Vec<(&'static str, Vec<Measure>)>,
}

/// What the job classifier sees of a message.
pub fn cues(text: &str) -> Vec<(String, f32)> {
    cues::of(&SplitMessage::new(text))
}

/// The same recaller with other weights, and another chance that a skill needs.
pub fn refitted(mut recaller: Recaller, fitted: Arc<Fitted>, least_chance: f32) -> Recaller {
    recaller.weighing.fitted = fitted;
    recaller.weighing.least_chance = least_chance;
    recaller
}

/// Like [`Lessons::build`], with other weights.
pub fn lessons(examples: &[Example], fitted: &Fitted) -> Lessons {
    Lessons::default().synced_with(examples, fitted)
}

/// Every candidate for a message.
pub fn measure(recaller: &Recaller, query: &Query) -> Vec<Measured> {
    recaller.assess(query, |assessment| {
        if crate::choice::opens_with_call(assessment) {
            return Vec::new();
        }
        let mut candidates = assessment.candidates();
        candidates.retain(|position| !assessment.is_out_of_place(*position));
        let measured = |position: usize| Measured {
            skill: assessment.entry(position).name().to_string(),
            kinds: assessment
                .kinds
                .iter()
                .map(|kind| (kind.name(), kind.measure(position)))
                .collect(),
        };
        candidates.into_iter().map(measured).collect()
    })
}

/// The names of the skills that do a job in the recaller's project, best first, with how well.
pub fn skills_for(recaller: &Recaller, job: Job) -> Vec<(String, f32)> {
    recaller.assess(&Query::new(""), |assessment| {
        let mut skills = assessment.jobs.skills_for(job);
        skills.retain(|(_, suitability)| *suitability >= DOES_JOB);
        let named =
            |(position, suitability)| (assessment.entry(position).name().to_string(), suitability);
        skills.into_iter().map(named).collect()
    })
}
