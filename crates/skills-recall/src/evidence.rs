//! The kinds of evidence that a skill is wanted, each in a module of its own.
//!
//! A built-in kind is a [`Kind`]: it names its candidates and measures each one, and the fitted
//! [network](crate::chance) weighs the measures. To add one, write a module, list it in
//! `Recaller::assess`, and run `cargo xtask fit --write` on labelled sessions of your own: a
//! measure counts for nothing until it has a weight. An outsider implements [`Evidence`] instead,
//! which needs no fitting.

pub(crate) mod job;
pub(crate) mod meaning;
pub(crate) mod message;
pub(crate) mod previous;
pub(crate) mod project;
pub(crate) mod teaching;
pub(crate) mod words;

use std::ops::RangeInclusive;

use skills_core::{Catalog, Entry};

use crate::{
    Index, Languages, Query, chance::Measure, jobs::Likelihoods, split_message::SplitMessage,
};

/// A kind of evidence of your own, such as the file that is open in an editor.
///
/// ```
/// use std::sync::Arc;
///
/// use skills_core::{Catalog, Skill};
/// use skills_recall::{Evidence, Finding, Index, Query, Recaller};
///
/// struct Pager;
///
/// impl Evidence for Pager {
///     fn name(&self) -> &str {
///         "pager"
///     }
///
///     fn find(&self, _: &Query, _: &Catalog) -> Vec<Finding> {
///         vec![Finding::new("incident", 8.0, "an alert is open")]
///     }
/// }
///
/// let catalog = Catalog::from_iter([Skill::from_text("incident", "Use during an outage.")?]);
/// let recaller = Recaller::new(Index::build(catalog)).with_evidence(Arc::new(Pager));
/// assert_eq!(recaller.recall(&Query::new("what now?"))[0].name, "incident");
/// # Ok::<(), skills_core::Problem>(())
/// ```
pub trait Evidence: Send + Sync {
    /// What explanations call it.
    fn name(&self) -> &str;

    /// What it knows of this message, for the few skills of which it knows anything. It runs
    /// before every message, and may block.
    fn find(&self, query: &Query, catalog: &Catalog) -> Vec<Finding>;
}

/// What an [`Evidence`] knows of one skill.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The skill's name in the catalog.
    pub skill: String,
    /// What to add to the log-odds that it is wanted. 0.7 doubles the odds, and -0.7 halves them.
    /// A skill with no other evidence needs about 6 to be recalled.
    pub log_odds: f32,
    /// Why, in a few plain words.
    pub reason: String,
}

impl Finding {
    /// Adds `log_odds` for the skill of this name.
    pub fn new(skill: impl Into<String>, log_odds: f32, reason: impl Into<String>) -> Self {
        Self { skill: skill.into(), log_odds, reason: reason.into() }
    }
}

/// A built-in kind of evidence, made for one message. Skills are positions in the catalog.
pub(crate) trait Kind {
    /// Its name, in the weights and in explanations.
    fn name(&self) -> &'static str;

    /// The few skills that it speaks for.
    fn candidates(&self) -> Vec<usize>;

    /// What it finds for a skill, which may be another kind's candidate.
    fn measure(&self, position: usize) -> Vec<Measure>;

    /// What a rule of its own adds to the log-odds that the network gives.
    fn shift(&self, _position: usize) -> f32 {
        0.0
    }

    /// The chances that it allows, whatever the network makes of the kinds so far. The network
    /// knows typical libraries, and this holds what must be so in any.
    fn bounds(&self, _position: usize) -> RangeInclusive<f32> {
        0.0..=1.0
    }

    /// What it finds, in plain words.
    fn describe(&self, position: usize) -> String;
}

/// What all kinds of evidence know of one message.
pub(crate) struct Situation<'a> {
    pub(crate) index: &'a Index,
    pub(crate) query: &'a Query<'a>,
    pub(crate) message: SplitMessage<'a>,
    pub(crate) jobs: Likelihoods,
    /// Those of the project, and those that the message speaks of.
    pub(crate) languages: Languages,
}

impl<'a> Situation<'a> {
    pub(crate) fn entry(&self, position: usize) -> &'a Entry {
        &self.index.catalog().entries()[position]
    }

    /// The offered skills with the highest of these scores, best first.
    pub(crate) fn best(&self, scores: &[f32], limit: usize) -> Vec<(usize, f32)> {
        self.index.best(scores, limit, &Entry::is_offered)
    }
}

/// 0 for 0, and about 1 more each time that `value` triples beyond `unit`. Log-odds follow most
/// evidence on this scale.
pub(crate) fn magnitude(value: f32, unit: f32) -> f32 {
    (value.max(0.0) / unit).ln_1p()
}

/// 1 for yes, and 0 for no.
pub(crate) fn flag(is_so: bool) -> f32 {
    f32::from(u8::from(is_so))
}
