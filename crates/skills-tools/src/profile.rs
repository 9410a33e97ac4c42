//! Which tools are offered, and under what names.

use std::{fmt, str::FromStr};

use serde::Deserialize;
use skills_core::tool::{Effect, Spec};

/// Handlers that create or replace in one call. They exist for the profiles that rename them.
const UPSERTS: [&str; 2] = ["skill_save", "skill_set"];

/// A choice and naming of tools, over the same handlers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
#[non_exhaustive]
pub enum Profile {
    /// Every tool, under its own name.
    #[default]
    Default,
    /// The tools that change nothing.
    ReadOnly,
    /// `load_skill` alone.
    Minimal,
    /// `GetSkill`, `ListSkills`, `SaveSkill` and `DeleteSkill`.
    Rockbot,
    /// `GetSkill` and `SetSkill`.
    Raggie,
}

impl Profile {
    /// Every profile.
    pub const ALL: &[Self] =
        &[Self::Default, Self::ReadOnly, Self::Minimal, Self::Rockbot, Self::Raggie];

    /// Its name in configuration.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::ReadOnly => "read-only",
            Self::Minimal => "minimal",
            Self::Rockbot => "rockbot",
            Self::Raggie => "raggie",
        }
    }

    /// The name that this profile offers a tool under, if it offers it.
    pub(crate) fn name_of(self, tool: &Spec) -> Option<&str> {
        match (self, tool.name.as_str()) {
            (Self::Default, name) if !UPSERTS.contains(&name) => Some(name),
            (Self::ReadOnly, name) if tool.effect == Effect::Reads => Some(name),
            (Self::Minimal, name @ "load_skill") => Some(name),
            (Self::Rockbot | Self::Raggie, "load_skill") => Some("GetSkill"),
            (Self::Rockbot, "skill_list") => Some("ListSkills"),
            (Self::Rockbot, "skill_save") => Some("SaveSkill"),
            (Self::Rockbot, "skill_delete") => Some("DeleteSkill"),
            (Self::Raggie, "skill_set") => Some("SetSkill"),
            _ => None,
        }
    }
}

impl FromStr for Profile {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|profile| profile.as_str() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|profile| profile.as_str()).collect();
            format!("{name:?} is no profile; use one of {}", names.join(", "))
        })
    }
}

impl TryFrom<String> for Profile {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
