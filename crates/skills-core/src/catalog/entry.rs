//! A skill in its place: its layer, its availability, and what is known of its use.

use std::{borrow::Cow, fmt, ops::Deref, sync::Arc};

use serde::{Deserialize, Serialize};

use super::HiddenBy;
use crate::{
    Availability, Scope, Skill, SkillKey,
    journal::{Pushes, Usage},
};

/// The kind of place that a skill comes from, in the default order from low to high.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Layer {
    /// Shipped with Skillbook.
    BuiltIn,
    /// Registered by a linked crate.
    Package,
    /// Followed in a repository, read-only.
    Linked,
    /// Written to the database.
    Database,
    /// In one of the project's folders.
    Project,
    /// In one of the user's folders.
    User,
    /// One agent's own. Its category is the agent's name.
    Agent,
}

/// Who wrote a skill's present content, which decides what may happen to it unasked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Authorship {
    /// It lies where tools and the dream cannot write.
    #[default]
    ReadOnly,
    /// A person wrote or last edited it.
    Person,
    /// Its content is what a tool or the dream last wrote.
    Agent,
}

/// What other parts of the system know about a skill. Plug-ins meet through these values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notes {
    /// When it was first seen, and how it has been used.
    pub usage: Usage,
    /// How often recall gave it unasked.
    pub pushes: Pushes,
    /// It stays in the prompt longest, and is never pruned.
    pub pinned: bool,
    /// The asking agent does not carry it, so it is out of the prompt and recall.
    pub uncarried: bool,
    /// Who wrote it.
    pub authorship: Authorship,
    /// A model's one line on it, for the index.
    pub summary: Option<String>,
    /// The groups that it is in.
    pub groups: Vec<String>,
    /// The agents that carry it.
    pub carriers: Vec<String>,
    /// Redacted messages that led to its use, which recall indexes.
    pub prompts: Vec<String>,
}

/// A [`Skill`] as one [`Catalog`](crate::Catalog) holds it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// The skill, shared between snapshots.
    pub skill: Arc<Skill>,
    /// The kind of place that it comes from.
    pub layer: Layer,
    /// The scope of that place.
    pub scope: Scope,
    /// Whether this machine meets its requirements.
    pub availability: Availability,
    /// What is known of it.
    pub notes: Notes,
    /// Why it does not have its name to itself, if a listed skill would have the same key.
    pub(super) outranked: Option<HiddenBy>,
}

impl Entry {
    /// An available entry in the user's scope, with nothing known of it.
    pub fn new(skill: impl Into<Arc<Skill>>, layer: Layer) -> Self {
        Self {
            skill: skill.into(),
            layer,
            scope: Scope::USER,
            availability: Availability::Available,
            notes: Notes::default(),
            outranked: None,
        }
    }

    /// What its records are stored under. A skill that is hidden by a namesake of the same scope
    /// has its place for an owner, such as `./web`, so that the two share nothing.
    pub fn key(&self) -> SkillKey {
        let owner = match (self.layer, self.outranked) {
            (Layer::Agent, _) => self.category().map(str::to_owned),
            // The store finds its own skills by their keys, so theirs never change.
            (Layer::Database, _) | (_, None) => None,
            (_, Some(HiddenBy::Clash)) => Some(format!("./{}", self.category().unwrap_or("."))),
            (layer, Some(_)) => Some(format!("../{layer}")),
        };
        SkillKey { scope: self.scope.clone(), owner, name: self.name().clone() }
    }

    /// The name to show: `agent/name` for an agent's own skill, `category/name` for one that lost
    /// a name clash, and else the name.
    pub fn label(&self) -> Cow<'_, str> {
        match (self.layer, self.outranked) {
            (Layer::Agent, _) => self.qualified_name(),
            (_, Some(HiddenBy::Clash)) => {
                format!("{}/{}", self.category().unwrap_or("."), self.name()).into()
            }
            _ => self.name().as_str().into(),
        }
    }

    /// Its summary where one was written, else its description.
    pub fn summary(&self) -> &str {
        self.notes.summary.as_deref().unwrap_or(self.description())
    }

    /// Whether this machine meets its requirements.
    pub fn is_available(&self) -> bool {
        self.availability == Availability::Available
    }

    /// Whether the prompt may name it: open to models, and carried.
    pub fn is_visible(&self) -> bool {
        !self.meta().user_only && !self.notes.uncarried
    }

    /// Whether the prompt and recall may offer it: [visible](Self::is_visible) and available.
    pub fn is_offered(&self) -> bool {
        self.is_available() && self.is_visible()
    }
}

impl Deref for Entry {
    type Target = Skill;

    fn deref(&self) -> &Skill {
        &self.skill
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
