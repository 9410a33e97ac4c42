//! What a host sends to a hook.

use std::{fmt, io::BufRead, path::Path};

use anyhow::{Context, Result};
use serde::{Deserialize, Deserializer, de};

use crate::host::Host;

const MAX_BYTES: u64 = 16 << 20;

/// How the prompts begin that a host writes itself.
const MACHINE_MADE: [&str; 16] = [
    "<task-notification",
    "<subagent_notification",
    "<subagent-notification",
    "<teammate-message",
    "<agent-message",
    "<system-reminder",
    "<local-command-",
    "<bash-input",
    "<bash-stdout",
    "<bash-stderr",
    "<user_shell_command",
    "<turn_aborted",
    "<hook_prompt",
    "[SYSTEM NOTIFICATION",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
];

#[derive(Debug, Deserialize)]
pub(super) struct Event {
    hook_event_name: String,
    session_id: Option<String>,
    /// Present inside a subagent, which has a conversation of its own.
    agent_id: Option<String>,
    cwd: Option<String>,
    source: Option<String>,
    prompt: Option<Lossy>,
    tool_name: Option<String>,
    tool_input: Option<serde_json::Value>,
    transcript_path: Option<String>,
    /// Only Codex sends this.
    turn_id: Option<de::IgnoredAny>,
    /// Only Claude Code sends this.
    prompt_id: Option<de::IgnoredAny>,
}

/// An event that the hook has something to do for.
pub(super) enum Kind<'a> {
    Start {
        has_forgotten: bool,
    },
    Prompt(&'a str),
    /// The model loaded this skill with the host's own tool.
    Load(&'a str),
}

impl Event {
    /// Stops at the end of the document, so the input need not ever close.
    pub(super) fn read(mut input: impl BufRead) -> Result<Self> {
        // PowerShell puts a byte order mark before what it pipes.
        if input.fill_buf()?.starts_with("\u{feff}".as_bytes()) {
            input.consume(3);
        }
        Self::deserialize(&mut serde_json::Deserializer::from_reader(input.take(MAX_BYTES)))
            .context("standard input is not a hook's event in JSON, of at most 16 MiB")
    }

    pub(super) fn name(&self) -> &str {
        &self.hook_event_name
    }

    pub(super) fn cwd(&self) -> &str {
        self.cwd.as_deref().unwrap_or(".")
    }

    pub(super) fn session(&self) -> Option<String> {
        let id = self.session_id.as_ref().filter(|id| !id.is_empty())?;
        Some(self.agent_id.as_ref().map_or_else(|| id.clone(), |agent| format!("{id}/{agent}")))
    }

    /// Whether it opens a session, or takes one up again. A compaction does neither.
    pub(super) fn opens_session(&self) -> bool {
        self.name() == "SessionStart" && self.source.as_deref() != Some("compact")
    }

    /// The host that sent it, where that shows.
    pub(super) fn host(&self) -> Option<Host> {
        let transcript = self.transcript_path.as_ref().and_then(|path| Path::new(path).file_name());
        let is_rollout =
            transcript.is_some_and(|name| name.to_string_lossy().starts_with("rollout-"));
        if self.turn_id.is_some() || is_rollout {
            return Some(Host::Codex);
        }
        self.prompt_id.map(|_| Host::Claude)
    }

    pub(super) fn kind(&self) -> Option<Kind<'_>> {
        match self.name() {
            "SessionStart" => {
                let has_forgotten = matches!(self.source.as_deref(), Some("compact" | "clear"));
                Some(Kind::Start { has_forgotten })
            }
            "UserPromptSubmit" => {
                let prompt = self.prompt.as_ref()?.0.trim();
                let is_machine_made = self.agent_id.is_some()
                    || MACHINE_MADE.iter().any(|opening| prompt.starts_with(opening));
                (!prompt.is_empty() && !is_machine_made).then_some(Kind::Prompt(prompt))
            }
            "PostToolUse" if self.tool_name.as_deref() == Some("Skill") => {
                let name = self.tool_input.as_ref()?["skill"].as_str()?;
                Some(Kind::Load(name.trim().trim_start_matches('/')))
            }
            _ => None,
        }
    }
}

/// A string that may hold half of a surrogate pair, as JavaScript's can.
#[derive(Debug)]
struct Lossy(String);

impl<'de> Deserialize<'de> for Lossy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl de::Visitor<'_> for Bytes {
            type Value = Lossy;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Lossy, E> {
                Ok(Lossy(String::from_utf8_lossy(bytes).into_owned()))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}
