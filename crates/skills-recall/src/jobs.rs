//! Everyday jobs, which join a message to a skill that shares no word with it.
//!
//! People describe a symptom ("still getting a 500"), and the skill says "systematic debugging".
//! So a [`Classifier`] tells which job a message is about, and [`suitability`] tells which jobs a
//! skill is for. Neither knows the other's words.

mod classifier;
pub(crate) mod cues;
pub(crate) mod suitability;

use std::sync::LazyLock;

use foldhash::HashMap;
use serde::Deserialize;

pub use classifier::Classifier;

use crate::key::Key;

/// An everyday job, or a kind of message that wants none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Job(usize);

#[derive(Deserialize)]
struct Table {
    neutral: String,
    job: Vec<Definition>,
}

/// `jobs.toml` explains the fields.
#[derive(Deserialize)]
struct Definition {
    id: String,
    about: String,
    #[serde(default)]
    names: Vec<String>,
    #[serde(default)]
    hints: Vec<String>,
    #[serde(default)]
    words: Vec<String>,
    #[serde(default)]
    beside: String,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("jobs/jobs.toml")).expect("every test reads this file")
});

static BY_ID: LazyLock<HashMap<&str, Job>> =
    LazyLock::new(|| Job::all().map(|job| (job.id(), job)).collect());

impl Job {
    /// Every one, in the order of their [numbers](Self::number).
    pub fn all() -> impl Iterator<Item = Self> {
        (0..TABLE.job.len()).map(Self)
    }

    /// The one with this id.
    pub fn named(id: &str) -> Option<Self> {
        BY_ID.get(id).copied()
    }

    /// Its place in a list that has a value for each job.
    pub fn number(self) -> usize {
        self.0
    }

    /// Its name in labels and weights, such as `debug`.
    pub fn id(self) -> &'static str {
        &self.definition().id
    }

    /// Whether a skill can do it. If not, it is a kind of message that wants no job.
    pub fn is_for_skills(self) -> bool {
        !self.definition().names.is_empty()
    }

    /// Words that go on from "the message is about".
    pub(crate) fn about(self) -> &'static str {
        &self.definition().about
    }

    /// What the index files the skills that suit it under.
    pub(crate) fn key(self) -> Key {
        // No word has a space in it.
        Key::of(&format!("job {}", self.id()))
    }

    fn definition(self) -> &'static Definition {
        &TABLE.job[self.0]
    }
}

/// How likely one message is to be about each job. It may be about several.
#[derive(Clone, Debug)]
pub(crate) struct Likelihoods(Vec<f32>);

impl Likelihoods {
    pub(crate) fn of(&self, job: Job) -> f32 {
        self.0[job.number()]
    }

    pub(crate) fn of_named(&self, id: &str) -> f32 {
        Job::named(id).map_or(0.0, |job| self.of(job))
    }

    pub(crate) fn likeliest(&self) -> Option<Job> {
        Job::all().max_by(|a, b| self.of(*a).total_cmp(&self.of(*b)))
    }
}
