//! Settings, as a `skillbook.toml` spells them.

mod file;
mod given;
mod keys;
mod left_out;
mod project;

use std::path::PathBuf;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use skills_context::Style;
use skills_core::{Layer, Problem};
use skills_recall::Eagerness;
use skills_tools::Profile;

/// Every setting. The default reads no file; [`Config::load`] does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Config {
    /// Skills to leave out, by name or `category/name`.
    pub disabled: Vec<String>,
    /// Skills whose requirements are not checked, by name or `category/name`.
    pub assume_available: Vec<String>,
    /// Skill folders besides the default ones, and below them.
    pub folders: Vec<PathBuf>,
    /// The layers from low to high, where the default order does not suit.
    pub layers: Vec<Layer>,
    /// A folder that takes the place of the built-in skills.
    pub builtin_dir: Option<PathBuf>,
    /// The folder whose repositories `skill_link` may link.
    pub repos_dir: Option<PathBuf>,
    /// The folder for the database and caches, or a `postgres://` URL.
    pub state: Option<String>,
    /// The name that this project's records are kept under, in place of its path.
    pub scope: Option<String>,
    /// An IANA time zone, in place of the system's.
    pub timezone: Option<String>,
    /// Where new skills go.
    #[cfg(feature = "registry")]
    pub write_to: skills_registry::WriteTo,
    /// Which changes need a person's yes.
    #[cfg(feature = "registry")]
    pub consent: ConsentSettings,
    // Their types are the registry's. Without it they are private, but still read and checked.
    #[cfg(not(feature = "registry"))]
    write_to: crate::registry::WriteTo,
    #[cfg(not(feature = "registry"))]
    consent: crate::registry::ConsentSettings,
    /// Which parts are switched on.
    pub addons: Addons,
    /// The block of facts that each turn adds.
    pub memory: MemorySettings,
    /// The language model, for the parts that need one.
    pub model: ModelSettings,
    /// The system prompt.
    pub prompt: PromptSettings,
    /// What each turn adds.
    pub recall: RecallSettings,
    /// The model's tools.
    pub tools: ToolSettings,
    /// What is learned from use.
    pub feedback: FeedbackSettings,
    /// When the library is kept up, and at what cost.
    pub dream: DreamSettings,
    /// The files that these settings came from, the one that wins last.
    #[serde(skip)]
    pub files: Vec<PathBuf>,
    /// A warning for each setting that has no effect. Every catalog has these among its problems.
    #[serde(skip)]
    pub(crate) ignored: Vec<Problem>,
    /// The folders that the project's own file names, whose links are not trusted.
    #[serde(skip)]
    pub(crate) untrusted: Vec<PathBuf>,
}

/// The `[consent]` table.
#[cfg(feature = "registry")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ConsentSettings {
    /// For a model's tool calls.
    pub tools: skills_registry::Policy,
    /// For the dream.
    pub dream: skills_registry::Policy,
}

/// Parts that can be switched off. Their stored data stays.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Addons {
    /// The skill tools, the prompt's skill sections, and recall.
    pub skills: bool,
    /// The memory tools and block.
    pub memory: bool,
}

impl Default for Addons {
    fn default() -> Self {
        Self { skills: true, memory: true }
    }
}

/// The `[memory]` table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct MemorySettings {
    /// Whether turns have the block. Switch it off where others can read the conversation.
    pub block: bool,
    /// The most tokens that the block may have.
    pub budget: usize,
}

impl Default for MemorySettings {
    fn default() -> Self {
        Self { block: true, budget: 1000 }
    }
}

/// The `[model]` table. Without a `name`, nothing leaves the machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ModelSettings {
    /// The signed-in agent whose program serves as the model, in place of a provider's API.
    pub command: Option<ModelCommand>,
    /// The model's name, which also tells the provider. With a `command`, it is passed to that.
    pub name: Option<String>,
    /// An OpenAI-compatible endpoint.
    pub base_url: Option<String>,
    /// The variable that holds the key, where it is not the provider's usual one.
    pub api_key_env: Option<String>,
    /// How many seconds one answer may take.
    pub timeout_seconds: Option<u64>,
}

/// An agent's program that can serve as the model. Its calls spend the user's plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ModelCommand {
    /// Claude Code.
    Claude,
    /// Codex.
    Codex,
    /// Gemini CLI.
    Gemini,
}

impl ModelCommand {
    /// The program's name.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }
}

/// The `[prompt]` table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PromptSettings {
    /// The prompt's opening: who the agent is.
    pub role: Option<String>,
    /// The most tokens in all. Without it, skills get 4,000 and the rest what it needs.
    pub budget: Option<usize>,
    /// How the index is written.
    pub style: Style,
}

/// The `[recall]` table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RecallSettings {
    /// The most skills for one message.
    pub limit: usize,
    /// The most tokens that they may add to it.
    pub budget: usize,
    /// For a host with a sliding window: after this many turns a skill may be given again.
    pub window: Option<usize>,
    /// How readily recall speaks up.
    pub eagerness: Eagerness,
    /// Fuse word matches with sentence embeddings.
    pub semantic: bool,
    /// The embedding model: `OWNER/MODEL` on Hugging Face, or a folder, whose path is whole or
    /// starts with `.` or `~`. The default is all-MiniLM-L6-v2.
    pub model: Option<String>,
}

impl Default for RecallSettings {
    fn default() -> Self {
        Self {
            limit: 3,
            budget: 4000,
            window: None,
            eagerness: Eagerness::default(),
            semantic: false,
            model: None,
        }
    }
}

/// The `[tools]` table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ToolSettings {
    /// Which tools are offered, and under what names.
    pub profile: Profile,
}

/// The `[feedback]` table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FeedbackSettings {
    /// Keep each session's latest message, and the messages that led to a skill's use.
    pub keep_prompts: bool,
}

impl Default for FeedbackSettings {
    fn default() -> Self {
        Self { keep_prompts: true }
    }
}

/// The `[dream]` table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct DreamSettings {
    /// How long after one dream a timer starts the next. With 0, it starts none.
    pub interval_seconds: u32,
    /// How long nothing must have happened for the agent to count as idle.
    pub idle_seconds: u32,
    /// The most model calls in one dream.
    pub max_calls: usize,
    /// How long a skill goes unused before it is pruned.
    pub prune_after_days: u32,
}

impl Default for DreamSettings {
    fn default() -> Self {
        Self { interval_seconds: 4 * 3600, idle_seconds: 600, max_calls: 20, prune_after_days: 180 }
    }
}

impl Config {
    /// The configured time zone, if there is one.
    pub(crate) fn time_zone(&self) -> Result<Option<TimeZone>, Problem> {
        let named = |name: &str| {
            TimeZone::get(name).map_err(|_| {
                let cause = format!("`timezone` is {name:?}, which is no known time zone");
                Problem::error("invalid-config", cause, "use an IANA name, such as Europe/Paris")
            })
        };
        self.timezone.as_deref().map(named).transpose()
    }
}
