//! How a caller follows a fetch, and stops it.

/// Follows the slow steps of [`plan`](crate::plan()). Every text is one line without credentials.
pub trait Monitor: Send + Sync {
    /// A fetch starts, such as that of `acme/skills`.
    fn fetching(&self, _what: &str) {}

    /// How far it is, such as `Receiving objects: 40% (2/5)`.
    fn progress(&self, _line: &str) {}

    /// Whether to stop, and fail with [`Error::Cancelled`](crate::Error::Cancelled).
    fn is_cancelled(&self) -> bool {
        false
    }

    /// Whether `git` may ask for a password at the terminal.
    fn may_prompt(&self) -> bool {
        false
    }
}

/// Shows nothing, and never stops a fetch.
impl Monitor for () {}
