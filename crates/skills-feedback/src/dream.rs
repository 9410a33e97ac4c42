//! The upkeep of a library while its agent is idle.
//!
//! Candidates are found without a model. A model drafts a text for each, which is parsed, proved
//! and handed to the [`DreamHost`] as a [`Change`]. Nothing that a model says is ever an
//! instruction.

mod candidate;
mod draft;
mod facts;
mod families;
mod lessons;
mod merges;
mod outcome;
mod plan;
mod proof;
mod prune;
mod question;
mod queue;
mod repetition;
mod rewrites;
mod run;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use jiff::{SignedDuration, Timestamp};
use skills_core::{
    BoxError, Catalog, Change, Digest, Model, Scope, SkillName, StoreError, async_trait,
};

pub use self::outcome::{Action, Ending, Pass, Progress, Report, Status};
use crate::{FeedbackStore, Lesson};

/// What a dream needs of the system around it.
#[async_trait]
pub trait DreamHost: Send + Sync {
    /// The time. It is asked again at each step, to renew the lease.
    fn now(&self) -> Timestamp;

    /// Whether the agent is at work again, or the host is shutting down. It is asked before
    /// each step, and every second while one lasts.
    async fn should_stop(&self) -> bool;

    /// What the owner has yet to answer, or has said no to.
    async fn closed(&self) -> Result<Closed, BoxError>;

    /// Whether each of the `prompts` that recalls `skill` now would still recall it, or its
    /// successor, after `change`.
    async fn rehearse(
        &self,
        change: &Change,
        skill: &SkillName,
        prompts: &[String],
    ) -> Result<bool, BoxError>;

    /// Sends a change down the write path. An error refuses this one change.
    async fn submit(&self, change: Change) -> Result<Submitted, BoxError>;

    /// Is told of each call to the model, before it is made.
    fn before_call(&self, _progress: Progress<'_>) {}
}

/// The former name of [`DreamHost`]. It is the same trait.
#[deprecated(note = "renamed to `DreamHost`")]
pub use self::DreamHost as Host;

/// What a dream leaves alone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Closed {
    /// The names of the skills that proposals are waiting on.
    pub skills: HashSet<String>,
    /// The [topics](Change::topic) that are waiting, were rejected or were undone.
    pub topics: HashSet<String>,
}

/// What the [`DreamHost`] did with a change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Submitted {
    /// It was applied, and has this id in the history.
    Applied(i64),
    /// It waits for consent, as the proposal with this id.
    Proposed(i64),
}

/// A dream's limits and thresholds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Only report the candidates: ask no model, and write nothing.
    pub dry_run: bool,
    /// The most model calls in one dream: 20.
    pub max_calls: usize,
    /// How long a skill goes unused before it is pruned: 180 days.
    pub prune_after: SignedDuration,
    /// The [labels](skills_core::Entry::label) of the skills that were changed within that time.
    /// They are not pruned.
    pub changed_lately: HashSet<String>,
    /// The project's instructions, such as its `AGENTS.md`. A skill that they name is not pruned.
    pub instructions: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            dry_run: false,
            max_calls: 20,
            prune_after: SignedDuration::from_hours(180 * 24),
            changed_lately: HashSet::new(),
            instructions: Vec::new(),
        }
    }
}

/// One round of upkeep.
pub struct Dream<'a> {
    store: &'a dyn FeedbackStore,
    host: &'a dyn DreamHost,
    library: Scope,
    model: Option<&'a dyn Model>,
    lessons: Arc<[Lesson]>,
    repeats: Arc<HashMap<Digest, usize>>,
    options: Options,
}

impl<'a> Dream<'a> {
    /// A dream on the feedback of the sessions in the scope `library`. Without a model, it prunes
    /// and reports its other candidates.
    pub fn new(store: &'a dyn FeedbackStore, host: &'a dyn DreamHost, library: Scope) -> Self {
        Self {
            store,
            host,
            library,
            model: None,
            lessons: Arc::default(),
            repeats: Arc::default(),
            options: Options::default(),
        }
    }

    /// Sets the model that drafts the changes.
    pub fn model(self, model: Option<&'a dyn Model>) -> Self {
        Self { model, ..self }
    }

    /// Sets the lessons in which it looks for requests that recur. It takes those of its library.
    pub fn lessons(self, mut lessons: Vec<Lesson>) -> Self {
        lessons.retain(|lesson| lesson.scope == self.library);
        Self { lessons: lessons.into(), ..self }
    }

    /// A message has one lesson however often it is sent. This gives, by the lesson's
    /// [key](Lesson::key), the number of sessions for those that were sent in several.
    pub fn repeats(self, repeats: HashMap<Digest, usize>) -> Self {
        Self { repeats: Arc::new(repeats), ..self }
    }

    /// Sets the limits.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Dreams on a catalog whose notes tell of usage, pins, authorship and summaries.
    ///
    /// What goes wrong with one candidate is in the report. If the future is dropped, the lease
    /// runs out within a minute.
    pub async fn run(&self, catalog: Arc<Catalog>) -> Result<Report, StoreError> {
        run::Run::new(self, catalog).all().await
    }
}
