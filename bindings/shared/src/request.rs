//! What a package can ask. Each request is named after the method that sends it.

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;
use skillbook::{Role, Speaker, skills_registry::Decision, skills_tools::Format};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Request {
    /// Are the options right?
    Check {},
    Close {},
    Embed {},
    Teach {
        speaker: Person,
        examples: Vec<Example>,
    },
    Prompt {
        session: Id,
        speaker: Option<Person>,
    },
    Turn {
        session: Id,
        speaker: Person,
        message: String,
        options: TurnOptions,
    },
    Prepare {
        session: Id,
        speaker: Person,
        messages: Vec<Option<String>>,
        options: TurnOptions,
    },
    Tools {
        session: Id,
        speaker: Person,
        #[serde(deserialize_with = "format")]
        format: Format,
    },
    Call {
        session: Id,
        speaker: Person,
        name: String,
        arguments: Value,
    },
    Answer {
        session: Id,
        speaker: Person,
        proposal: i64,
        decision: Verdict,
    },
    Compacted {
        session: Id,
    },
    Answered {
        session: Id,
        answer: String,
    },
    Rate {
        session: Id,
        speaker: Person,
        thumb: Thumb,
        note: String,
    },
}

/// A session's or a speaker's id. An empty one is a variable that was never set, and would have
/// strangers share their records.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Id(pub(crate) String);

impl TryFrom<String> for Id {
    type Error = &'static str;

    fn try_from(id: String) -> Result<Self, Self::Error> {
        if id.is_empty() { Err("the id is empty") } else { Ok(Self(id)) }
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a speaker, with an id and a role")]
pub(crate) struct Person {
    id: Id,
    role: Role,
}

impl From<Person> for Speaker {
    fn from(person: Person) -> Self {
        Self::new(person.id.0, person.role)
    }
}

#[derive(Deserialize)]
pub(crate) struct TurnOptions {
    withhold_memory: bool,
    is_from_model: bool,
}

impl From<TurnOptions> for skillbook::TurnOptions {
    fn from(given: TurnOptions) -> Self {
        let mut options = Self::default();
        options.withhold_memory = given.withhold_memory;
        options.is_from_model = given.is_from_model;
        options
    }
}

/// A line of `skillbook learn --examples`.
#[derive(Deserialize)]
#[serde(expecting = "an example, with a text and its skills")]
pub(crate) struct Example {
    text: String,
    skills: Vec<String>,
}

impl From<Example> for skillbook::Example {
    fn from(example: Example) -> Self {
        Self::new(example.text, example.skills)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Thumb {
    Up,
    Down,
}

impl From<Thumb> for skillbook::Thumb {
    fn from(thumb: Thumb) -> Self {
        match thumb {
            Thumb::Up => Self::Up,
            Thumb::Down => Self::Down,
        }
    }
}

/// What a consent callback returns. Only `true` approves: the text "no" must not pass for it.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected true, false, a rejection with a reason, or nothing")]
pub(crate) enum Verdict {
    Later,
    YesOrNo(bool),
    Reject { reject: String },
}

impl From<Verdict> for Decision {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Later => Self::Defer,
            Verdict::YesOrNo(true) => Self::Approve,
            Verdict::YesOrNo(false) => Self::Reject(None),
            Verdict::Reject { reject: reason } => Self::Reject(Some(reason)),
        }
    }
}

fn format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Format, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
}
