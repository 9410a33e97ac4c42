//! Access to the files behind a skill, without knowing where they are kept.

use std::{fmt, io};

use crate::Skill;

/// Where a skill's text and bundled resources are kept. One value can serve many skills.
///
/// These methods may block.
pub trait Files: fmt::Debug + Send + Sync {
    /// The bytes of the skill's `SKILL.md`, as they are now.
    fn source(&self, skill: &Skill) -> io::Result<Vec<u8>>;
    /// The skill's other files, as sorted `/`-separated paths inside its folder.
    fn resources(&self, skill: &Skill) -> Vec<String>;
    /// The bytes of one of those files.
    fn resource(&self, skill: &Skill, path: &ResourcePath) -> Result<Vec<u8>, ResourceError>;
}

/// A relative path that, as text, stays inside a skill's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourcePath(String);

/// Why a bundled resource cannot be served.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ResourceError {
    /// The path is absolute, or leaves by `..` or a symlink.
    #[error("{0:?} is outside the skill's folder; give a relative path inside it")]
    Outside(String),
    /// There is no such file.
    #[error("the skill has no resource {0:?}")]
    NotFound(String),
    /// The file is there, but is too large, not a regular file, or not permitted.
    #[error("cannot read the resource {path:?}: {cause}")]
    Unreadable {
        /// The path that was asked for.
        path: String,
        /// What went wrong.
        cause: String,
    },
    /// The path is, or leads to, a [hidden](crate::layout::is_hidden_resource) file.
    #[error("{0:?} is a hidden file, a credential or a dependency, and those are never served")]
    Hidden(String),
}

impl ResourcePath {
    /// Accepts either kind of slash, and drops `.` and empty steps.
    pub fn new(path: &str) -> Result<Self, ResourceError> {
        let steps: Vec<_> = path.split(['/', '\\']).filter(|s| !matches!(*s, "" | ".")).collect();
        let has_drive = steps.iter().any(|step| step.as_bytes().get(1) == Some(&b':'));
        if path.starts_with(['/', '\\']) || has_drive || steps.contains(&"..") {
            return Err(ResourceError::Outside(path.to_owned()));
        }
        if steps.is_empty() || path.contains('\0') {
            return Err(ResourceError::NotFound(path.to_owned()));
        }
        Ok(Self(steps.join("/")))
    }

    /// The path with `/` between its steps.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}
