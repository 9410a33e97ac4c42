//! Which tools are offered, and under what names.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use skills_core::tool::{Effect, Spec};

use crate::compact;

/// Handlers that create or replace in one call. They exist for the profiles that rename them.
const UPSERTS: [&str; 2] = ["skill_save", "skill_set"];

const RENAMED: [(Profile, &str, &str); 6] = [
    (Profile::Rockbot, "load_skill", "GetSkill"),
    (Profile::Rockbot, "skill_list", "ListSkills"),
    (Profile::Rockbot, "skill_save", "SaveSkill"),
    (Profile::Rockbot, "skill_delete", "DeleteSkill"),
    (Profile::Raggie, "load_skill", "GetSkill"),
    (Profile::Raggie, "skill_set", "SetSkill"),
];

/// A choice and naming of tools, over the same handlers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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
    /// All that the default profile can do, in under 3 KB: the reading tools in few words, and
    /// `skill_change`, whose actions are the tools that change the library.
    Compact,
}

impl Profile {
    /// Every profile.
    pub const ALL: &[Self] =
        &[Self::Default, Self::Compact, Self::ReadOnly, Self::Minimal, Self::Rockbot, Self::Raggie];

    /// Its name in configuration.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Compact => "compact",
            Self::ReadOnly => "read-only",
            Self::Minimal => "minimal",
            Self::Rockbot => "rockbot",
            Self::Raggie => "raggie",
        }
    }

    /// The first profile that gives a tool this name in place of its own.
    pub fn that_coined(name: &str) -> Option<Self> {
        if name == compact::CHANGE {
            return Some(Self::Compact);
        }
        RENAMED.iter().find(|(_, _, coined)| *coined == name).map(|(profile, ..)| *profile)
    }

    /// The name that this profile offers a tool under, if it offers it.
    pub(crate) fn name_of(self, tool: &Spec) -> Option<&str> {
        let name = tool.name.as_str();
        match self {
            Self::Default | Self::Compact => (!UPSERTS.contains(&name)).then_some(name),
            Self::ReadOnly => (tool.effect == Effect::Reads).then_some(name),
            Self::Minimal => (name == "load_skill").then_some(name),
            Self::Rockbot | Self::Raggie => (RENAMED.iter())
                .find(|(profile, own, _)| (*profile, *own) == (self, name))
                .map(|(.., coined)| *coined),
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

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
