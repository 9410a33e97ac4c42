//! Picks the few skills that fit a message, or none.
//!
//! Knows nothing of where skills come from: give it a [`Catalog`](skills_core::Catalog).
//!
//! ```
//! use skills_core::{Catalog, Skill};
//! use skills_recall::{Index, Query};
//!
//! let catalog = Catalog::from_iter([
//!     Skill::from_text("rollback", "Use when a deploy must be rolled back.")?,
//!     Skill::from_text("standup", "Use when writing the daily status update.")?,
//! ]);
//! let index = Index::build(catalog);
//!
//! assert_eq!(index.recall(&Query::new("roll back the deploy"))[0].name, "rollback");
//! assert_eq!(index.recall(&Query::new("thanks, that works")), []);
//! # Ok::<(), skills_core::Problem>(())
//! ```

mod document;
mod english;
mod index;
mod key;
mod mention;
mod message;
mod query;
mod recall;
mod rehearsal;
mod segment;
pub mod semantic;
mod triggers;
mod why;
mod words;

pub use index::Index;
pub use query::{Bar, Query, Similarity};
pub use triggers::{Case, Effect, ExpectedTool, Outcome, TriggerTests};
pub use why::{Explanation, Rival, Verdict, WordScore};
