//! What a skill says of itself.

use serde::{Deserialize, Serialize};

use crate::Requirements;

/// What a skill's frontmatter means, whichever vendor's spelling it used.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Meta {
    /// When to use the skill; failing that, its first line of prose.
    pub description: String,
    /// The description was taken from the body, since the frontmatter has none.
    pub description_inferred: bool,
    /// Other names that load it: a differing frontmatter `name`, and `metadata.aliases`.
    pub aliases: Vec<String>,
    /// Names of related skills.
    pub see_also: Vec<String>,
    /// The author's other hints for recall: `when_to_use`, `triggers`, `tags` and `keywords`.
    pub triggers: Vec<String>,
    /// The words of its body say little of when it applies (`recall-ignores-body`).
    pub recall_ignores_body: bool,
    /// What it needs of the machine.
    pub requires: Requirements,
    /// The body belongs in every prompt.
    pub always: bool,
    /// Only a person may call it (`disable-model-invocation`).
    pub user_only: bool,
    /// The names under `arguments`, which the body uses as `$name`, by position.
    #[serde(default)]
    pub arguments: Vec<String>,
    /// It has `arguments` or an `argument-hint`, so a `$1` in its body is a placeholder.
    #[serde(default)]
    pub declares_arguments: bool,
}
