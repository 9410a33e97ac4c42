//! Tells which jobs a message is about: one logistic regression for each, on the message's cues.

use std::{borrow::Cow, ops::Range};

use super::{Job, Likelihoods, cues};
use crate::{odds::logistic, split_message::SplitMessage};

/// The weights of the cues, as lines in the order of their bytes.
///
/// A line is a cue, and then a tab before each `job weight`. Only the lines of a message's own
/// cues are ever parsed, since most processes read one message and end.
#[derive(Debug)]
pub struct Classifier {
    text: Cow<'static, str>,
    lines: Vec<Range<usize>>,
}

impl Classifier {
    /// Reads weights as `cargo xtask fit` writes them.
    pub fn new(text: impl Into<Cow<'static, str>>) -> Self {
        let text = text.into();
        let mut lines = Vec::new();
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            lines.push(start..start + line.trim_end().len());
            start += line.len();
        }
        Self { text, lines }
    }

    /// The weights as they were read.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub(crate) fn classify(&self, message: &SplitMessage) -> Likelihoods {
        let mut sums: Vec<f32> = Job::all().map(|_| 0.0).collect();
        for (cue, value) in cues::of(message) {
            for (job, weight) in self.weights_of(&cue) {
                sums[job.number()] += weight * value;
            }
        }
        Likelihoods(sums.into_iter().map(logistic).collect())
    }

    fn weights_of(&self, cue: &str) -> impl Iterator<Item = (Job, f32)> {
        let fields = |line: &Range<usize>| self.text[line.clone()].split('\t');
        let found = self.lines.binary_search_by(|line| fields(line).next().cmp(&Some(cue)));
        let weights = found.ok().into_iter().flat_map(move |at| fields(&self.lines[at]).skip(1));
        weights.filter_map(|field| {
            let (job, weight) = field.split_once(' ')?;
            Some((Job::named(job)?, weight.parse().ok()?))
        })
    }
}
