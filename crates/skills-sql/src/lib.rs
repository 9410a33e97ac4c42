//! Skillbook's storage traits on SQLite and PostgreSQL.
//!
//! A [`Database`] is a [`Journal`](skills_core::Journal), and the store of each plug-in whose
//! feature is on. It knows no policy: what to store, and for how long, is the caller's to decide.
//!
//! Open one with [`Database::sqlite`] or [`Database::postgres`]. [`Database::export`] and
//! [`Database::import`] back it up, or move it from one engine to the other.
//!
//! ```
//! use skills_core::{Journal, Scope, SessionKey, journal::Event};
//! use skills_sql::Database;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), skills_core::StoreError> {
//! let database = Database::in_memory();
//! let chat = SessionKey { scope: Scope::USER, id: "chat-42".into() };
//! database.append(&chat, None, &[Event::Turn], jiff::Timestamp::now()).await?;
//! assert_eq!(database.session(&chat).await?.events, [Event::Turn]);
//! # Ok(()) }
//! ```

mod columns;
mod database;
mod engine;
#[cfg(feature = "feedback")]
mod feedback;
mod health;
mod journal;
#[cfg(feature = "memory")]
mod memory;
mod query;
#[cfg(feature = "registry")]
mod registry;
mod schema;
mod scopes;
mod transfer;
mod waiting;

pub use database::Database;
pub use scopes::ScopeSummary;
pub use transfer::{Existing, TransferError};
