//! Whose records are whose: the user's, or one project's.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::SkillName;

/// The owner of a stored record. Two projects' same-named skills share nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Scope(Option<Arc<str>>);

impl Scope {
    /// The scope of what the user has in every project.
    pub const USER: Self = Self(None);

    /// The scope with this name: a project's path, or any name that a host or fleet agrees on.
    ///
    /// This is the inverse of [`as_str`](Self::as_str), so `"user"` gives [`Scope::USER`].
    pub fn named(name: &str) -> Self {
        Self((name != "user").then(|| name.into()))
    }

    /// The text to store.
    pub fn as_str(&self) -> &str {
        self.0.as_deref().unwrap_or("user")
    }
}

impl From<String> for Scope {
    fn from(name: String) -> Self {
        Self::named(&name)
    }
}

impl From<Scope> for String {
    fn from(scope: Scope) -> Self {
        scope.as_str().to_owned()
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// What a skill's usage, history and feedback are stored under.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SkillKey {
    /// The scope of the place that the skill lives in.
    pub scope: Scope,
    /// The agent whose own skill it is, since two agents may each have one of this name. For a
    /// skill that a namesake hides, it is [its place](crate::Entry::key), which starts with a dot.
    pub owner: Option<String>,
    /// The skill's name.
    pub name: SkillName,
}

impl SkillKey {
    /// The key of a skill that belongs to no agent.
    pub fn new(scope: Scope, name: SkillName) -> Self {
        Self { scope, owner: None, name }
    }
}

/// The name, or `agent/name` for an agent's own skill.
impl fmt::Display for SkillKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.owner {
            Some(owner) => write!(f, "{}/{}", owner.trim_start_matches("./"), self.name),
            None => self.name.fmt(f),
        }
    }
}

/// What a conversation's records are stored under.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SessionKey {
    /// The scope that the conversation takes place in.
    pub scope: Scope,
    /// The host's name for the conversation.
    pub id: String,
}
