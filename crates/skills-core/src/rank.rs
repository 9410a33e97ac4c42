//! The values that pass between whoever ranks skills and whoever uses the ranking.

use serde::Serialize;

use crate::{Entry, SkillName};

/// A skill and how well it fits a text.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    /// The skill's name in the catalog.
    pub name: SkillName,
    /// Higher is better. Scores of different rankers do not compare.
    pub score: f32,
}

/// Orders the skills of one catalog by how well they fit a text.
pub trait Ranker: Send + Sync {
    /// The best `limit` of the entries that `keep` accepts, best first. It does not abstain,
    /// though it leaves out skills that have nothing in common with the text.
    fn rank(&self, text: &str, limit: usize, keep: &(dyn Fn(&Entry) -> bool + Sync)) -> Vec<Hit>;
}

/// A skill chosen for one message.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recalled {
    /// The skill's name in the catalog, or `category/name` for one that lost a name clash.
    pub name: String,
    /// How well it fits the message.
    pub score: f32,
    /// Why it was chosen.
    pub cause: Cause,
}

/// Why a skill was [`Recalled`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// The message named it, as `$name` or `/name`.
    Mention,
    /// It fits the message.
    Match,
    /// This other recalled skill links to it.
    SeeAlso(SkillName),
}
