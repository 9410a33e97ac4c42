//! The text that a new skill starts from. It says nothing of any one skill, so comparisons skip it.

/// Stands in for a description that is yet to be written.
pub const DESCRIPTION: &str = "Say what this does, then when to use it, in the words of a request.";

/// The recommended sections, each with a line on what belongs there.
pub const BODY: &str = include_str!("template.md");
