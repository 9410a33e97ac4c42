//! What can be asked of the registry besides a [`Change`](skills_core::Change).

use skills_core::Scope;

use crate::{Bundle, Install};

/// A request for [`Registry::perform`](crate::Registry::perform). Names are checked there, and are
/// never guessed at: a skill goes by `name`, `category/name` or `agent/name`.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's doc covers its fields")]
pub enum Action {
    /// Adds the bundle as a skill with its bytes kept, or overwrites the skill of that name in the
    /// write folder or the store, whose files stay unless an import put them there. With
    /// `agent`, it is that agent's own.
    Import { name: String, category: Option<String>, agent: Option<String>, bundle: Bundle },
    /// Archives a skill, and takes it off every agent and group.
    Delete { name: String },
    /// Archives one of an agent's own skills.
    DeleteOwn { agent: String, name: String },
    /// Pins a skill, or unpins it.
    Pin { name: String, pinned: bool },
    /// Puts a name on the disabled list of a scope.
    Disable { name: String, scope: Scope },
    /// Takes a name off the disabled list of a scope, or of every visible one.
    Enable { name: String, scope: Option<Scope> },
    /// Follows the skills at `path` in the repository `repo`.
    Link { repo: String, path: String },
    /// Stops following a linked skill, and takes it off every agent and group.
    Unlink { name: String },
    /// Creates or replaces a group.
    SetGroup { name: String, description: String, skills: Vec<String> },
    /// Deletes a group, and keeps its skills.
    DeleteGroup { name: String },
    /// Creates an agent that carries `skills`.
    CreateAgent { name: String, skills: Vec<String> },
    /// Changes what an agent carries.
    Carry { agent: String, add: Vec<String>, remove: Vec<String> },
    /// Removes an agent and its carry list. Its own skills stay.
    RemoveAgent { name: String },
    /// As `Disable`, for several names in one change. One unknown name refuses them all.
    DisableAll { names: Vec<String>, scope: Scope },
    /// As `Enable`, for several names in one change. One unknown name refuses them all.
    EnableAll { names: Vec<String>, scope: Option<Scope> },
    /// As [`Edit::Create`](skills_core::Edit::Create), with the text of a `triggers.toml` beside it.
    CreateWithTests { name: String, category: Option<String>, text: String, tests: String },
    /// Writes skills from elsewhere to the write folder, together with their lock file.
    #[doc(hidden)]
    Install(Install),
}
