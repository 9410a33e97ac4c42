//! One thing that is known about a speaker.

use std::fmt;

use jiff::{Timestamp, civil::Date};
use serde::Serialize;
use skills_core::{Digest, text};
use unicode_normalization::UnicodeNormalization;

pub(crate) const MAX_CHARS: usize = 1000;

/// When a fact is shown without being asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", content = "date", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// Always. It is stable, and about the speaker.
    Core,
    /// Never. A search finds it.
    Note,
    /// Until the end of this day.
    Event(Date),
}

/// One line of at most 1,000 characters, and its kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fact {
    #[serde(rename = "fact")]
    text: String,
    #[serde(flatten)]
    kind: Kind,
}

/// A fact as it is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// A number that is higher for a later fact, and never given out twice.
    pub id: i64,
    /// The fact.
    #[serde(flatten)]
    pub fact: Fact,
    /// When it was first added.
    pub added_at: Timestamp,
}

/// Why something cannot be a [`Fact`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FactError {
    /// There is no text.
    #[error("the fact is empty")]
    Empty,
    /// There is too much text.
    #[error("the fact is over {MAX_CHARS} characters; shorten it, or split it into several")]
    TooLong,
    /// The kind is none of the three.
    #[error("{0:?} is no kind; use core, note or event")]
    UnknownKind(String),
    /// An event has no date.
    #[error("an event needs a date, as YYYY-MM-DD")]
    Undated,
    /// What is no event has a date.
    #[error("only an event has a date; make it an event, or leave the date out")]
    Dated,
    /// The date is malformed, or the calendar has no such day.
    #[error("{0:?} is not a day of the calendar, written as YYYY-MM-DD")]
    InvalidDate(String),
}

impl Kind {
    /// The kind with this [name](Self::name) and, for an event, this `YYYY-MM-DD` date.
    pub fn parse(name: &str, date: Option<&str>) -> Result<Self, FactError> {
        let quoted = |text| text::shorten(text, 40).into_owned();
        match (name, date) {
            ("core", None) => Ok(Self::Core),
            ("note", None) => Ok(Self::Note),
            ("core" | "note", Some(_)) => Err(FactError::Dated),
            ("event", None) => Err(FactError::Undated),
            ("event", Some(written)) => written
                .parse::<Date>()
                .ok()
                // Any other form could name a time, and so another day in another zone.
                .filter(|date| date.year() >= 0 && date.to_string() == written)
                .map(Self::Event)
                .ok_or_else(|| FactError::InvalidDate(quoted(written))),
            _ => Err(FactError::UnknownKind(quoted(name))),
        }
    }

    /// `core`, `note` or `event`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Core => "core",
            Self::Note => "note",
            Self::Event(_) => "event",
        }
    }

    /// The date of an event.
    pub fn date(self) -> Option<Date> {
        match self {
            Self::Event(date) => Some(date),
            Self::Core | Self::Note => None,
        }
    }

    /// Whether a fact of this kind belongs in the block on this day.
    pub fn is_current(self, today: Date) -> bool {
        self == Self::Core || self.date().is_some_and(|date| date >= today)
    }
}

/// The name, and an event's date.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.date() {
            Some(date) => f.pad(&format!("{} {date}", self.name())),
            None => f.pad(self.name()),
        }
    }
}

impl Fact {
    /// A fact of this text, with line ends and control characters turned into single spaces.
    pub fn new(text: &str, kind: Kind) -> Result<Self, FactError> {
        let text = text::one_line(text);
        match text.chars().count() {
            0 => Err(FactError::Empty),
            1..=MAX_CHARS => Ok(Self { text, kind }),
            _ => Err(FactError::TooLong),
        }
    }

    /// What it says.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// When it is shown.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// What two statements of one fact share: the date and the text, whatever its letter case,
    /// Unicode form or closing full stop. This is a stored format.
    pub fn identity(&self) -> Digest {
        let date = self.kind.date().map(|date| date.to_string()).unwrap_or_default();
        Digest::of(format!("{date}\n{}", fold(&self.text).trim_end_matches(['.', '。'])))
    }
}

impl Record {
    /// A record, as a store has read it.
    pub fn new(id: i64, fact: Fact, added_at: Timestamp) -> Self {
        Self { id, fact, added_at }
    }
}

/// The form in which texts are compared. Capitals come first, so that `ß` meets `SS`; and a
/// letter is lowered alone, so that a sigma is the same at the end of a word as within one.
pub(crate) fn fold(text: &str) -> String {
    let letters = text.nfkc().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    letters.map(|c| if c == '’' { '\'' } else { c }).collect()
}
