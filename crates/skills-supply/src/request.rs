//! What a person asks for.

use std::fmt;

use crate::Side;

/// Skills to add, restore or update.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    pub(crate) goal: Goal,
    /// The skills that it is about. If empty, that is all that the source or the lock has.
    pub skills: Vec<String>,
    /// The high findings to accept, each as `code` or `skill:code`.
    pub allow: Vec<String>,
    /// The side that wins each conflict. With none, a conflict leaves its skill as it is.
    pub prefer: Option<Side>,
    /// Whether a skill may take the place of a namesake that came from elsewhere.
    pub replace: bool,
}

#[derive(Clone)]
pub(crate) enum Goal {
    Add { source: String },
    Restore,
    Update,
}

impl Request {
    /// The skills of `owner/repo[/path][#ref]`, a git URL, a folder, or a `.skill` or `.zip` file.
    pub fn add(source: impl Into<String>) -> Self {
        Self::new(Goal::Add { source: source.into() })
    }

    /// The very versions that the lock names.
    pub fn restore() -> Self {
        Self::new(Goal::Restore)
    }

    /// The latest versions of the skills that the lock names.
    pub fn update() -> Self {
        Self::new(Goal::Update)
    }

    fn new(goal: Goal) -> Self {
        Self { goal, skills: Vec::new(), allow: Vec::new(), prefer: None, replace: false }
    }
}

/// Leaves the source out, since it may hold a password.
impl fmt::Debug for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Add { .. } => "Add",
            Self::Restore => "Restore",
            Self::Update => "Update",
        })
    }
}
