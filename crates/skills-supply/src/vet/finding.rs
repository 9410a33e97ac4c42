//! What vetting reports.

use std::fmt;

use serde::{Deserialize, Serialize};
use skills_core::text::shorten;

use super::characters::is_invisible;

const MAX_QUOTED_CHARS: usize = 160;

/// How much a [`Finding`] matters. The greater is the graver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing, and usually innocent.
    Low,
    /// Could do harm, but honest skills often do it too.
    Medium,
    /// Should not be installed until a person has read it.
    High,
}

/// Something in a skill that a person should look at before trusting it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The skill's name.
    pub skill: String,
    /// The kind of finding, such as `download-and-run`.
    pub code: String,
    /// How much it matters.
    pub severity: Severity,
    /// The file. Its name is someone else's text, so escape it before printing it.
    pub path: String,
    /// The line, from 1. A finding about a whole file is on its first.
    pub line: usize,
    /// What was found, with a short quotation. It is one line, and safe to print.
    pub message: String,
}

impl Finding {
    pub(super) fn spot(&self) -> (&str, usize, &str) {
        (&self.path, self.line, &self.code)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        })
    }
}

/// One line that is safe to print: `high[code] path:line: message`.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { severity, code, line, message, .. } = self;
        write!(f, "{severity}[{code}] {}:{line}: {message}", visible(&self.path))
    }
}

/// The start of a text, on one line, with all that is invisible written out.
pub(super) fn quote(text: &str) -> String {
    // Indentation takes no room in a quotation, so more is read than is shown.
    let text = text.trim_start();
    let start = &text[..text.floor_char_boundary(8 * MAX_QUOTED_CHARS)];
    let words: Vec<_> = start.split_whitespace().collect();
    shorten(&visible(&words.join(" ")), MAX_QUOTED_CHARS).into_owned()
}

fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || is_invisible(c) {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    shown
}
