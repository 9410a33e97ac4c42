//! Turns a [`Catalog`](skills_core::Catalog) into text for a model, within a budget.
//!
//! Knows nothing of where skills come from. A [`Prompt`] is rendered once a session, and each of
//! its parts can be taken alone; an [`Injection`] and a [`Roster`]'s news come with each turn.
//! Budgets are in [estimated tokens](skills_core::text::tokens).
//!
//! ```
//! use skills_context::{Prompt, PromptOptions};
//! use skills_core::{Catalog, Skill};
//!
//! let text = "---\ndescription: Use when shipping a release\n---\nShip from a tag.\n";
//! let catalog: Catalog = [Skill::from_text("deploy", text)?].into_iter().collect();
//!
//! let prompt = Prompt::render(&catalog, &PromptOptions::default());
//! assert!(prompt.text.contains("- deploy: Use when shipping a release"));
//! assert!(prompt.omitted.is_empty());
//! # Ok::<(), skills_core::Problem>(())
//! ```

mod always_on;
mod index;
mod injection;
mod machine;
mod prompt;
mod roster;
mod section;
mod verbs;

pub use always_on::AlwaysOn;
pub use index::{Index, IndexOptions, Style};
pub use injection::{Delivery, Injection, InjectionOptions};
pub use machine::Machine;
pub use prompt::{Budget, Prompt, PromptOptions, project_instructions};
pub use roster::Roster;
pub use verbs::Verbs;
