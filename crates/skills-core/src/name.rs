//! The name that identifies a skill.

use std::{borrow::Borrow, fmt, ops::Deref, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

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
    ///
    /// Letters and digits of any script count. The name comes back in Unicode's form NFKC, in
    /// which the specification's validator compares names.
    pub fn portable(name: &str) -> Result<Self, NameError> {
        // No letter is composed of so many that this could cut an allowed name short.
        let normal: String = name.chars().take(8 * MAX_PORTABLE_CHARS).nfkc().collect();
        let is_letter = |c: char| c.is_alphanumeric() && !is_combining_mark(c);
        let is_word = |word: &str| !word.is_empty() && word.chars().all(is_letter);
        if normal.chars().count() > MAX_PORTABLE_CHARS {
            return Err(NameError::new(name, "use at most 64 characters"));
        }
        if !normal.split('-').all(is_word) || normal.to_lowercase() != normal {
            let rule = "use lowercase letters and digits, with single hyphens between words";
            return Err(NameError::new(name, rule));
        }
        Self::new(&normal)
    }

    /// Whether some disk would take the two for one folder: they differ at most in letter case
    /// and Unicode form.
    #[doc(hidden)]
    pub fn is_like(&self, other: &str) -> bool {
        if self.is_ascii() && other.is_ascii() {
            return self.eq_ignore_ascii_case(other);
        }
        self.nfkc().flat_map(char::to_lowercase).eq(other.nfkc().flat_map(char::to_lowercase))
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
