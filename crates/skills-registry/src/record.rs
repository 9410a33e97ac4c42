//! The facts that the registry keeps. Their JSON forms are a stored format.
//!
//! Each membership is a record of its own, so undoing one change never disturbs a later one.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use skills_core::{Digest, Scope, SkillKey, SkillName, StoreError};

use crate::tree::Node;

pub(crate) type Records = BTreeMap<Key, Value>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Key {
    pub(crate) scope: Scope,
    pub(crate) fact: Fact,
}

/// What a record is about. An `owner` is the agent whose own skill it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Fact {
    Skill { owner: Option<String>, name: SkillName },
    Written { owner: Option<String>, name: SkillName },
    Pinned { owner: Option<String>, name: SkillName },
    Disabled(SkillName),
    Link(String),
    Group(String),
    Member { group: String, skill: SkillName },
    Agent(String),
    Carried { agent: String, skill: SkillName },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Value {
    /// The fact holds, and there is no more to say.
    Set,
    Skill {
        category: Option<String>,
        files: Arc<Node>,
    },
    /// What a tool or the dream last wrote.
    Digest(Digest),
    /// The skills of a linked folder that are left out.
    Except(Vec<SkillName>),
    Description(String),
    /// The scope of a listed skill, so that deleting another project's namesake leaves it listed.
    From(Scope),
}

impl Value {
    /// The files of a stored skill, if one side of a step is that.
    pub(crate) fn files(side: &Option<Self>) -> Option<&Node> {
        match side {
            Some(Self::Skill { files, .. }) => Some(files),
            _ => None,
        }
    }
}

impl Fact {
    pub(crate) fn within(self, scope: &Scope) -> Key {
        Key { scope: scope.clone(), fact: self }
    }
}

impl Key {
    pub(crate) fn skill(SkillKey { scope, owner, name }: SkillKey) -> Self {
        Self { scope, fact: Fact::Skill { owner, name } }
    }

    pub(crate) fn written(SkillKey { scope, owner, name }: SkillKey) -> Self {
        Self { scope, fact: Fact::Written { owner, name } }
    }

    pub(crate) fn pinned(SkillKey { scope, owner, name }: SkillKey) -> Self {
        Self { scope, fact: Fact::Pinned { owner, name } }
    }

    /// Whether overwriting it unseen would lose someone's work.
    pub(crate) fn is_content(&self) -> bool {
        matches!(self.fact, Fact::Skill { .. } | Fact::Link(_) | Fact::Group(_) | Fact::Agent(_))
    }

    /// The group or agent whose list this is an item of, and the skill that it lists.
    pub(crate) fn listing(&self) -> Option<(Self, &SkillName)> {
        let (list, skill) = match &self.fact {
            Fact::Member { group, skill } => (Fact::Group(group.clone()), skill),
            Fact::Carried { agent, skill } => (Fact::Agent(agent.clone()), skill),
            _ => return None,
        };
        Some((list.within(&self.scope), skill))
    }

    /// The item for `skill` on the list of this group or agent.
    pub(crate) fn item(&self, skill: SkillName) -> Option<Self> {
        let item = match self.fact.clone() {
            Fact::Group(group) => Fact::Member { group, skill },
            Fact::Agent(agent) => Fact::Carried { agent, skill },
            _ => return None,
        };
        Some(item.within(&self.scope))
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Result<String, StoreError> {
    serde_json::to_string(value).map_err(StoreError::new)
}

pub(crate) fn decode<T: DeserializeOwned>(json: &str) -> Result<T, StoreError> {
    serde_json::from_str(json).map_err(|error| {
        StoreError::new(format!("a stored change is damaged, or from a later release: {error}"))
    })
}
