//! Turns a [`Catalog`](skills_core::Catalog) into text for a model, within a budget.
//!
//! Knows nothing of where skills come from.
//!
//! - A [`Prompt`] is rendered once a session, from [`PromptOptions`]. Its [`Budget`] is in
//!   [estimated tokens](skills_core::text::tokens).
//! - Its parts can be taken alone: the [`Index`] of skills and the [`AlwaysOn`] bodies.
//! - An [`Injection`] holds the skills recalled for one turn.
//! - A [`Roster`] tells which skills were added, changed or removed since the prompt.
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
