//! Picks the few skills that fit a message, or none.
//!
//! Knows nothing of where skills come from: give it a [`Catalog`](skills_core::Catalog).
//!
//! - An [`Index`] knows the skills' words and the everyday jobs that they are for. Ask it a
//!   [`Query`].
//! - A [`Recaller`] adds the project's [`Languages`] and what was taught ([`Lessons`]), and gives
//!   each [`Pick`] its chance of being wanted.
//! - Implement [`Evidence`] to add what only your host knows. [`semantic`] adds embeddings.
//! - An [`Explanation`] tells why a skill was or was not picked.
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

// The fitted model's types are public only through `fitting`.
#![cfg_attr(not(feature = "unstable-fitting"), allow(unreachable_pub))]

mod assessment;
mod chance;
mod choice;
mod document;
mod english;
mod evidence;
#[cfg(feature = "unstable-fitting")]
#[doc(hidden)]
pub mod fitting;
mod index;
mod jobs;
mod key;
mod language;
mod lessons;
mod mention;
mod message;
mod odds;
mod query;
mod recall;
mod recaller;
mod rehearsal;
mod segment;
pub mod semantic;
mod shortlist;
mod similarity;
mod split_message;
mod triggers;
mod why;
mod words;

pub use assessment::Contribution;
pub use choice::{Eagerness, Pick};
pub use evidence::{Evidence, Finding};
pub use index::{Index, WordScore};
pub use language::Languages;
pub use lessons::{Example, Lessons};
pub use query::Query;
pub use recaller::Recaller;
pub use similarity::{Bar, Similarity};
pub use triggers::{Case, Effect, ExpectedTool, Outcome, TriggerTests};
pub use why::{Explanation, Rival, Verdict};
