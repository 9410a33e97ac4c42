//! Makes a library of skills better with use: thumbs, corrections, lessons, summaries, and the
//! dream that turns them into changes.
//!
//! Knows nothing of how a change is applied or how recall ranks: the dream asks its host.
//!
//! - A [`Listener`] follows a conversation, and records each thumb and correction as [`Feedback`].
//! - A [`Teacher`](lesson::Teacher) makes [`Lesson`]s of it, from which recall learns.
//! - A [`Study`](history::Study) finds the same in past conversations, and a model can add its
//!   [labels](labelling).
//! - A [`Dream`](dream::Dream) drafts changes from the feedback, and hands them to your
//!   [`DreamHost`](dream::DreamHost).
//! - All of it is kept in a [`FeedbackStore`] and a [`LessonStore`]. [`MemoryStore`] is both.
//!
//! ```
//! use skills_core::{Role, Scope, SessionKey, Speaker};
//! use skills_feedback::{FeedbackStore, Listener, MemoryStore};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), skills_core::StoreError> {
//! let store = MemoryStore::default();
//! let session = SessionKey { scope: Scope::USER, id: "chat-42".into() };
//! let owner = Speaker::new("ada", Role::Owner);
//!
//! let listener = Listener::new(&store, &session, jiff::Timestamp::now());
//! listener.message(&owner, "Ship the release", &[]).await?;
//! listener.message(&owner, "No, we deploy from tags", &[]).await?;
//!
//! assert_eq!(store.list(&[Scope::USER]).await?[0].text.as_str(), "No, we deploy from tags");
//! # Ok(()) }
//! ```

#[cfg(feature = "conformance")]
pub mod conformance;
mod correction;
pub mod dream;
pub mod history;
pub mod labelling;
pub mod lesson;
mod listener;
mod overlap;
mod record;
pub mod store;
mod summary;
mod terms;

pub use correction::is_correction;
pub use lesson::{Lesson, LessonStore};
pub use listener::{Listener, Rated, Thumb};
pub use overlap::{Overlap, overlaps};
pub use record::{Exchange, Feedback, Kind, Prompt, Redacted};
pub use store::{FeedbackStore, MemoryStore};
pub use summary::{SummaryError, summarize};
