//! A request to change the library, as a value.

use serde::{Deserialize, Serialize};

use crate::{Digest, SkillName};

/// Who drafted a [`Change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// A person's own command, which needs no further consent.
    Person,
    /// A model's tool call.
    Tool,
    /// The background upkeep of the library.
    Dream,
}

/// Edits that are applied together or not at all, and undone together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// Who drafted it.
    pub origin: Origin,
    /// Why, in a sentence for the owner.
    pub reason: String,
    /// What to do.
    pub edits: Vec<Edit>,
    /// It needs a person's yes even where consent is automatic.
    pub needs_review: bool,
    /// What it is about, in a form that stays the same when it is drafted again in other words,
    /// such as `merge a b`. A topic that waits, was rejected or was undone is not proposed again.
    #[serde(default)]
    pub topic: Option<String>,
    /// A name shared by the changes of one run, such as a dream, so that one undo reverts them all.
    #[serde(default)]
    pub batch: Option<String>,
}

/// One step of a [`Change`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Edit {
    /// Adds a skill.
    Create {
        /// Its name, which no skill may have yet.
        name: SkillName,
        /// The `/`-separated folders above it.
        category: Option<String>,
        /// The whole `SKILL.md`.
        text: String,
    },
    /// Replaces a skill's `SKILL.md`, and keeps its resources.
    Update {
        /// The skill.
        name: SkillName,
        /// The version that the edit was drafted from. Any other version refuses the change.
        base: Digest,
        /// The whole new `SKILL.md`.
        text: String,
    },
    /// Archives a skill.
    Delete {
        /// The skill.
        name: SkillName,
        /// The version that the edit was drafted from. Any other version refuses the change.
        base: Digest,
        /// The skill that takes its place in groups and carry lists.
        successor: Option<SkillName>,
    },
}

impl Change {
    /// A change that follows the configured consent.
    pub fn new(origin: Origin, reason: impl Into<String>, edits: Vec<Edit>) -> Self {
        Self { origin, reason: reason.into(), edits, needs_review: false, topic: None, batch: None }
    }
}
