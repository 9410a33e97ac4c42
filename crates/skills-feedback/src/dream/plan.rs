//! Finds a dream's candidates, without a model.

use std::{cmp::Reverse, collections::HashMap};

use jiff::Timestamp;
use skills_core::{Authorship, Catalog, Digest, Entry, Layer, overlap::Space};

use super::{
    Options, Pass,
    candidate::{Candidate, FeedbackBySkill},
    families, lessons, merges, prune, repetition, rewrites,
};
use crate::{Feedback, Lesson, store::Mark};

/// What the candidates are found from.
pub(super) struct Survey<'a> {
    pub(super) catalog: &'a Catalog,
    pub(super) feedback: &'a [Feedback],
    pub(super) lessons: &'a [Lesson],
    pub(super) repeats: &'a HashMap<Digest, usize>,
    pub(super) marks: &'a HashMap<Digest, Mark>,
    pub(super) now: Timestamp,
    pub(super) options: &'a Options,
}

impl Survey<'_> {
    /// The candidates by pass, each pass's best first. This reads every writable skill.
    pub(super) fn candidates(&self) -> Vec<Candidate> {
        let mut by_skill = FeedbackBySkill::new();
        for feedback in self.feedback {
            for skill in &feedback.skills {
                by_skill.entry(skill).or_default().push(feedback);
            }
        }
        let is_writable = |entry: &&Entry| entry.notes.authorship != Authorship::ReadOnly;
        let writable: Vec<_> = self.catalog.entries().iter().filter(is_writable).collect();
        let space = Space::new(&writable);

        let mut all = prune::candidates(self.catalog, &writable, self.now, self.options);
        all.extend(lessons::candidates(self.catalog, self.feedback, self.marks));
        all.extend(merges::candidates(&writable, &space, &by_skill));
        all.extend(rewrites::candidates(&writable, &by_skill));
        all.extend(families::candidates(self.catalog, &writable, &space));
        all.extend(self.unsummarized());
        all.extend(repetition::candidates(self.lessons, self.repeats, self.marks));
        all.retain(|candidate| self.marks.get(&candidate.topic()) != Some(&Mark::Settled));
        all.sort_by_key(|candidate| candidate.pass);
        all
    }

    fn unsummarized(&self) -> Vec<Candidate> {
        let is_wanted = |entry: &&Entry| {
            entry.notes.summary.is_none()
                && entry.layer != Layer::BuiltIn
                && !entry.is_anti_pattern()
        };
        let mut entries: Vec<_> = self.catalog.offered().filter(is_wanted).collect();
        entries.sort_by_key(|entry| Reverse((entry.notes.usage.uses, entry.description().len())));
        let candidate = |entry| Candidate::new(Pass::Summarize, &[entry], "has no summary".into());
        entries.into_iter().map(candidate).collect()
    }
}
