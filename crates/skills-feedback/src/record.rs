//! What is remembered of a conversation.

mod excerpt;

use std::{fmt, ops::Deref, str::FromStr};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skills_core::{SessionKey, SkillKey, Speaker, secrets, text};

const MAX_CHARS: usize = 1000;
/// Well past what is kept, so that a credential that the cut would split is still recognised.
const MAX_SCANNED_BYTES: usize = 16 << 10;

/// Someone's words as they may be stored: short, and without credentials or control characters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Redacted(String);

impl Redacted {
    /// Redacts `text`, and cuts it to one line of at most 1,000 characters.
    pub fn new(text: &str) -> Self {
        let scanned = &text[..text.floor_char_boundary(MAX_SCANNED_BYTES)];
        Self(text::shorten(&text::one_line(&secrets::redact(scanned)), MAX_CHARS).into())
    }

    /// Redacts `text`, and keeps its line breaks. Past 2,000 characters, its middle is left out.
    pub fn excerpt(text: &str) -> Self {
        Self(excerpt::of(text))
    }

    /// For a store to hand back what it was given.
    pub fn from_stored(text: String) -> Self {
        Self(text)
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// What a piece of [`Feedback`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// The answer was good.
    Up,
    /// The answer was bad.
    Down,
    /// A message that [put the agent right](crate::is_correction).
    Correction,
}

impl Kind {
    /// `up`, `down` or `correction`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Up => "up",
            Self::Down => "down",
            Self::Correction => "correction",
        }
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        [Self::Up, Self::Down, Self::Correction]
            .into_iter()
            .find(|kind| kind.as_str() == text)
            .ok_or_else(|| format!("{text:?} is no kind of feedback; use up, down or correction"))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A request and the agent's answer. A correction continues the exchange that it corrects.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Exchange {
    /// Who asked.
    pub speaker: Speaker,
    /// What they asked.
    pub message: Redacted,
    /// What the agent answered, or nothing if the host does not tell.
    pub answer: Redacted,
    /// The message as an [excerpt](Redacted::excerpt), where that differs. A lesson is made of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Redacted>,
    /// A correction has followed, so the session's latest turn is not this message's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_corrected: bool,
}

impl Exchange {
    /// An exchange that has no answer yet.
    pub fn new(speaker: Speaker, message: Redacted) -> Self {
        Self { speaker, message, answer: Redacted::default(), excerpt: None, is_corrected: false }
    }
}

/// A thumb or a correction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Feedback {
    /// The store's number for it, by which skills cite it. It is 0 until it is stored.
    pub id: u64,
    /// What it says.
    pub kind: Kind,
    /// The conversation.
    pub session: SessionKey,
    /// Who gave it.
    pub speaker: Speaker,
    /// The correction, or the note that came with a thumb.
    pub text: Redacted,
    /// The exchange that it is about.
    pub exchange: Option<Exchange>,
    /// The skills that were in play, latest first.
    pub skills: Vec<SkillKey>,
    /// When it was given.
    pub at: Timestamp,
}

impl Feedback {
    /// Feedback with no text, about no exchange or skill.
    pub fn new(kind: Kind, session: SessionKey, speaker: Speaker, at: Timestamp) -> Self {
        let text = Redacted::default();
        Self { id: 0, kind, session, speaker, text, exchange: None, skills: Vec::new(), at }
    }

    /// Whether it finds fault.
    pub fn is_complaint(&self) -> bool {
        self.kind != Kind::Up
    }
}

/// A message that led to a skill's use. A rewrite of the skill must still be recalled by it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prompt {
    /// The skill.
    pub skill: SkillKey,
    /// The message.
    pub text: Redacted,
    /// The conversation that it came from.
    pub session: SessionKey,
    /// The id of its speaker.
    pub speaker: String,
    /// Recall had missed the skill, and is to index this message. Indexing those that it got
    /// right by itself would only harden its mistakes.
    pub teaches: bool,
}

impl Prompt {
    /// The most that are kept for one skill.
    pub const MAX_PER_SKILL: usize = 20;

    /// A prompt that teaches recall nothing.
    pub fn new(skill: SkillKey, text: Redacted, session: SessionKey, speaker: String) -> Self {
        Self { skill, text, session, speaker, teaches: false }
    }
}
