//! The name that identifies a skill.

use std::{borrow::Borrow, fmt, ops::Deref, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};

const MAX_BYTES: usize = 255;
const MAX_PORTABLE_CHARS: usize = 64;

/// A skill's name: anything that can name one folder and be printed on one line.
///
/// Dots, capitals and spaces are read. What Skillbook writes is [portable](Self::portable).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "Arc<str>")]
pub struct SkillName(Arc<str>);

/// Why a text cannot be a [`SkillName`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name:?} cannot be a name: {reason}")]
pub struct NameError {
    name: String,
    reason: &'static str,
}

impl SkillName {
    /// Accepts any name that a folder of someone else's could have.
    pub fn new(name: &str) -> Result<Self, NameError> {
        Self::try_from(Arc::from(name))
    }

    /// Accepts only what the Agent Skills specification allows, so that every agent can read it.
    pub fn portable(name: &str) -> Result<Self, NameError> {
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
        };
        if !name.split('-').all(is_word) {
            let rule = "use lowercase letters and digits, with single hyphens between words";
            return Err(NameError::new(name, rule));
        }
        if name.len() > MAX_PORTABLE_CHARS {
            return Err(NameError::new(name, "use at most 64 characters"));
        }
        Self::new(name)
    }

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl NameError {
    fn new(name: &str, reason: &'static str) -> Self {
        Self { name: crate::text::shorten(name, 80).into_owned(), reason }
    }
}

impl TryFrom<Arc<str>> for SkillName {
    type Error = NameError;

    fn try_from(name: Arc<str>) -> Result<Self, NameError> {
        let reason = if name.trim().is_empty() {
            "it is empty"
        } else if name.len() > MAX_BYTES {
            "it is longer than 255 bytes"
        } else if matches!(&*name, "." | "..") || name.contains(['/', '\\']) {
            "it is a path"
        } else if name.chars().any(|c| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) {
            "it holds a control character"
        } else {
            return Ok(Self(name));
        };
        Err(NameError::new(&name, reason))
    }
}

impl FromStr for SkillName {
    type Err = NameError;

    fn from_str(name: &str) -> Result<Self, NameError> {
        Self::new(name)
    }
}

impl Deref for SkillName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for SkillName {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl PartialEq<str> for SkillName {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl PartialEq<&str> for SkillName {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl fmt::Display for SkillName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
