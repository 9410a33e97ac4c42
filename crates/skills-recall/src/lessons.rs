//! Taught messages, kept in a form that is quick to compare with a new one.

mod file;
mod nearness;

use std::{fmt, ops::ControlFlow};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use skills_core::{BoxError, Catalog, Digest, Embedder, Scope, SkillKey};

pub(crate) use self::nearness::Nearness;
use crate::{
    chance::Fitted,
    jobs::{Job, Likelihoods},
    message::Message,
    semantic::vector::{self, Vector},
    split_message::SplitMessage,
};

/// A long message keeps its weightiest terms.
const MAX_TERMS: usize = 64;
/// A lesson keeps the jobs that it is at least this likely to be about.
const LEAST_LIKELY: f32 = 0.05;
/// Lessons that are embedded and reported together.
const STEP: usize = 16;

/// A message, and the skills that it needed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Example {
    /// The message.
    pub text: String,
    /// The skills. None means that it needed none.
    pub skills: Vec<SkillKey>,
    /// The project where it was said.
    pub scope: Scope,
    /// It is from a fair sample of messages, and was not picked because a skill was used. Only
    /// such examples can show that a skill is never needed.
    pub is_sampled: bool,
    /// Nobody sent it: it was written to suit its skills. It speaks for messages that are like it,
    /// and says nothing of how often a skill is needed.
    pub is_made_up: bool,
}

impl Example {
    /// A [sampled](Self::is_sampled) example.
    pub fn new(text: impl Into<String>, skills: Vec<SkillKey>, scope: Scope) -> Self {
        Self { text: text.into(), skills, scope, is_sampled: true, is_made_up: false }
    }
}

/// The index of some [`Example`]s. It holds hashes of their words, and none of their text.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lessons {
    skills: Vec<SkillKey>,
    scopes: Vec<Scope>,
    lessons: Vec<Lesson>,
    /// The id of the model that gave the vectors.
    embedder: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Lesson {
    message: Profile,
    /// The length of its terms as a vector, with each weighted by its rarity among the lessons.
    length: f32,
    skills: Vec<usize>,
    scope: usize,
    pub(crate) is_complete: bool,
    pub(crate) is_made_up: bool,
}

/// What is kept of a message. It depends on no other, so an update can reuse it.
#[derive(Clone, Serialize, Deserialize)]
struct Profile {
    text: Digest,
    terms: Vec<(u32, f32)>,
    jobs: Vec<(u8, f32)>,
    vector: Option<Vector>,
}

impl Lessons {
    /// Indexes `examples`.
    pub fn build(examples: &[Example]) -> Self {
        Self::default().synced(examples)
    }

    /// The index of `examples`, for which only the messages that are new to this one are read.
    pub fn synced(&self, examples: &[Example]) -> Self {
        self.synced_with(examples, &Fitted::shipped())
    }

    pub(crate) fn synced_with(&self, examples: &[Example], fitted: &Fitted) -> Self {
        let known: HashMap<_, _> =
            self.lessons.iter().map(|lesson| (lesson.message.text, &lesson.message)).collect();
        let mut skills = Numbering::default();
        let mut scopes = Numbering::default();
        let mut lessons = Vec::new();
        for example in examples {
            let message = match known.get(&Digest::of(&example.text)) {
                Some(profile) => Profile::clone(profile),
                None => Profile::new(&example.text, fitted),
            };
            lessons.push(Lesson {
                message,
                length: 0.0,
                skills: example.skills.iter().map(|skill| skills.number(skill)).collect(),
                scope: scopes.number(&example.scope),
                is_complete: example.is_sampled,
                is_made_up: example.is_made_up,
            });
        }
        nearness::set_lengths(&mut lessons);
        Self {
            skills: skills.items,
            scopes: scopes.items,
            lessons,
            embedder: self.embedder.clone(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.lessons.is_empty()
    }

    /// Embeds those of `examples` that are in this index and have no vector yet, the last first.
    /// Without a vector, a lesson is compared by its words alone.
    ///
    /// Before each step and after the last, `progress` is told how many are done and how many
    /// there are, and may stop the run. With nothing to do, it is not called.
    pub fn embed(
        &mut self,
        examples: &[Example],
        embedder: &dyn Embedder,
        mut progress: impl FnMut(usize, usize) -> ControlFlow<()>,
    ) -> Result<(), BoxError> {
        if self.embedder != embedder.id() {
            self.embedder = embedder.id().to_owned();
            self.lessons.iter_mut().for_each(|lesson| lesson.message.vector = None);
        }
        let texts: HashMap<_, _> =
            examples.iter().map(|example| (Digest::of(&example.text), &*example.text)).collect();
        let mut lacking: Vec<_> = (self.lessons.iter_mut().rev())
            .filter(|lesson| lesson.message.vector.is_none())
            .filter_map(|lesson| Some((*texts.get(&lesson.message.text)?, lesson)))
            .collect();
        let total = lacking.len();
        for (step, lessons) in lacking.chunks_mut(STEP).enumerate() {
            if progress(step * STEP, total).is_break() {
                return Ok(());
            }
            let texts: Vec<&str> = lessons.iter().map(|(text, _)| *text).collect();
            for ((_, lesson), vector) in lessons.iter_mut().zip(vector::embed(embedder, &texts)?) {
                lesson.message.vector = Some(Vector::mean(&[vector]));
            }
        }
        if total > 0 {
            let _ = progress(total, total);
        }
        Ok(())
    }

    /// Where the catalog has each skill that a lesson can name. A skill that was merged into
    /// another is found by the alias that it left.
    pub(crate) fn positions_in(&self, catalog: &Catalog) -> Vec<Option<usize>> {
        let position = |key: &SkillKey| {
            let entry = catalog.resolve(key.name.as_str())?;
            let is_it = entry.scope == key.scope && entry.key().owner == key.owner;
            catalog.position(entry.name()).filter(|_| is_it)
        };
        self.skills.iter().map(position).collect()
    }

    pub(crate) fn scope_of(&self, lesson: &Lesson) -> &Scope {
        &self.scopes[lesson.scope]
    }
}

impl Lesson {
    /// Numbers into [`Lessons::positions_in`].
    pub(crate) fn skills(&self) -> impl Iterator<Item = usize> {
        self.skills.iter().copied()
    }
}

impl Profile {
    fn new(text: &str, fitted: &Fitted) -> Self {
        let message = SplitMessage::new(text);
        let jobs = likely_jobs(&fitted.classifier.classify(&message));
        Self { text: Digest::of(text), terms: terms(&message), jobs, vector: None }
    }
}

fn likely_jobs(likelihoods: &Likelihoods) -> Vec<(u8, f32)> {
    let likely = Job::all().filter(|job| likelihoods.of(*job) >= LEAST_LIKELY);
    likely.map(|job| (job.number() as u8, likelihoods.of(job))).collect()
}

/// Those of the prose, or of the paste if that is all there is.
fn terms(message: &SplitMessage) -> Vec<(u32, f32)> {
    let mut terms = Message::new(&message.prose).terms;
    if terms.is_empty() {
        terms = Message::new(&message.pasted).terms;
    }
    terms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    terms.iter().take(MAX_TERMS).map(|term| (term.key.tag(), term.weight)).collect()
}

/// Gives each distinct item a number.
struct Numbering<T> {
    items: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: HashMap::default() }
    }
}

impl<T: Clone + Eq + std::hash::Hash> Numbering<T> {
    fn number(&mut self, item: &T) -> usize {
        *self.numbers.entry(item.clone()).or_insert_with(|| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}

impl fmt::Debug for Lessons {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lessons").field("lessons", &self.lessons.len()).finish_non_exhaustive()
    }
}
