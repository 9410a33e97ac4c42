//! Who is talking to the agent.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// What a speaker may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// The person whose library it is.
    Owner,
    /// Someone who may change the library too.
    Admin,
    /// Someone who may only use it.
    Member,
}

/// The author of a message. It comes from the host, never from a tool's arguments.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Speaker {
    /// The host's stable name for the person.
    pub id: String,
    /// What they may do.
    pub role: Role,
}

impl Speaker {
    /// A speaker with the given role.
    pub fn new(id: impl Into<String>, role: Role) -> Self {
        Self { id: id.into(), role }
    }

    /// Whether they may change the library.
    pub fn may_write(&self) -> bool {
        matches!(self.role, Role::Owner | Role::Admin)
    }
}

impl Role {
    /// `owner`, `admin` or `member`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Owner => "owner",
            Self::Admin => "admin",
            Self::Member => "member",
        }
    }
}

impl FromStr for Role {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        [Self::Owner, Self::Admin, Self::Member]
            .into_iter()
            .find(|role| role.as_str() == text)
            .ok_or_else(|| format!("{text:?} is no role; use owner, admin or member"))
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
