//! What other people's skills would do to a library.

use std::path::PathBuf;

use serde::Serialize;
use skills_core::{Layer, Missing};
use skills_recall::Outcome;
use skills_supply::{Plan, Planned};

/// What [`Supply::apply`](crate::Supply::apply) would change, and what would follow from that.
#[derive(Clone, Debug)]
pub struct Preview {
    pub(super) plan: Plan,
    /// One for each of the plan's skills.
    pub(super) effects: Vec<Effects>,
    pub(super) broken_tests: Vec<Outcome>,
}

/// What one skill would do to the library. For one whose files stay as they are, all is empty.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Effects {
    /// What it costs in a model's context.
    pub tokens: Option<Cost>,
    /// What it requires, and this machine lacks.
    #[serde(skip)]
    pub missing: Option<Missing>,
    /// Whether its name is on a disabled list.
    pub is_disabled: bool,
    /// The skill of its name that it would hide.
    pub shadows: Option<Namesake>,
    /// The skill of its name that would be used in its place.
    pub shadowed_by: Option<Namesake>,
    /// The skills that say much the same.
    pub duplicates: Vec<String>,
    /// The skills whose messages would recall it, those that lose the most first.
    pub takes_from: Vec<String>,
    /// One such message for each of those skills.
    pub taken: Vec<TakenMessage>,
    /// How its own trigger tests would go.
    pub tests: Vec<Outcome>,
    /// Why its trigger tests cannot be read.
    pub tests_problem: Option<String>,
}

/// A skill's cost, in estimated tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// In every prompt: its line in the index, and its body too if it is always on.
    pub prompt: usize,
    /// Each time that it is loaded.
    pub body: usize,
    /// Whether it is always on.
    pub is_always_on: bool,
}

/// Another skill of the same name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Namesake {
    /// The kind of place that it comes from.
    pub source: Layer,
    /// Its file, if it has one.
    pub path: Option<PathBuf>,
}

/// A message that is another skill's, and would recall the previewed one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TakenMessage {
    /// The other skill.
    pub from: String,
    /// The message.
    pub text: String,
}

impl Preview {
    /// Each skill that the request is about, by name.
    pub fn skills(&self) -> impl Iterator<Item = (&Planned, &Effects)> {
        self.plan.skills.iter().zip(&self.effects)
    }

    /// The trigger tests of other skills that pass now, and would fail.
    pub fn broken_tests(&self) -> &[Outcome] {
        &self.broken_tests
    }

    /// Whether there is nothing to apply.
    pub fn is_empty(&self) -> bool {
        self.plan.is_empty()
    }
}
