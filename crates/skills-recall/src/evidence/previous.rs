//! The message before this one. "Same with the other button" is about whatever that one was.
//!
//! It brings no candidates, and only strengthens what this message suggests by itself. So "yes, go
//! on" stays empty, whatever came before.

use super::{Kind, Situation, job::Jobs, magnitude, words::Words};
use crate::{
    chance::Measure,
    jobs::{Classifier, Likelihoods},
    message::Message,
    split_message::SplitMessage,
};

pub(crate) struct Previous<'a> {
    words: &'a Words<'a>,
    jobs: &'a Jobs<'a>,
    earlier_jobs: Likelihoods,
    earlier_scores: Vec<f32>,
    earlier_best: f32,
}

impl<'a> Previous<'a> {
    pub(crate) fn new(
        text: &str,
        classifier: &Classifier,
        situation: &Situation,
        words: &'a Words<'a>,
        jobs: &'a Jobs<'a>,
    ) -> Self {
        let earlier = SplitMessage::new(text);
        let earlier_scores = situation.index.matches(&Message::new(&earlier.topics())).scores();
        let earlier_best = earlier_scores.iter().copied().fold(0.5, f32::max);
        Self {
            words,
            jobs,
            earlier_jobs: classifier.classify(&earlier),
            earlier_scores,
            earlier_best,
        }
    }

    /// How likely the previous message was about the job that this skill is the best for.
    fn same_job(&self, position: usize) -> f32 {
        let role = self.jobs.role(position).filter(|role| role.is_best);
        role.map_or(0.0, |role| self.earlier_jobs.of(role.job))
    }

    /// From 0 to 1, which is the skill whose words fitted the previous message best.
    fn same_topic(&self, position: usize) -> f32 {
        self.earlier_scores[position] / self.earlier_best
    }
}

impl Kind for Previous<'_> {
    fn name(&self) -> &'static str {
        "previous"
    }

    fn candidates(&self) -> Vec<usize> {
        Vec::new()
    }

    fn measure(&self, position: usize) -> Vec<Measure> {
        let now = self.jobs.role(position).map_or(0.0, |role| magnitude(role.likelihood, 0.02));
        vec![
            ("same-job", now.min(1.0) * self.same_job(position)),
            (
                "same-topic",
                self.words.strength(position).min(1.0) * self.same_topic(position).powi(2),
            ),
        ]
    }

    fn describe(&self, position: usize) -> String {
        let words = if self.same_job(position) >= 0.2 {
            "the previous message seemed to be about its job too"
        } else if self.same_topic(position) >= 0.5 {
            "the previous message had its words too"
        } else {
            "the previous message had little to do with it"
        };
        words.to_owned()
    }
}
