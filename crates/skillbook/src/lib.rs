//! Skills for an LLM agent: a lean prompt, the few skills that matter for each message, and tools.
//!
//! This crate wires the `skills-*` crates together, and knows nothing of terminals.
//!
//! ```
//! use serde_json::json;
//! use skillbook::{Role, Skillbook, Speaker, State};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # std::fs::write(folder.path().join("rollback.md"), "Use when a deploy must be rolled back.")?;
//! let book = Skillbook::builder().folder(&folder).state(State::Memory).open().await?;
//! let session = book.session("chat-42").await?;
//! let speaker = Speaker::new("u1", Role::Owner);
//!
//! let system = session.prompt().await?; // once
//! let turn = session.turn(&speaker, "roll back the deploy").await?; // for each message
//! assert_eq!(turn.skills, ["rollback"]);
//!
//! let tools = session.tools(&speaker); // to send to the model
//! let reply = session.call(&speaker, "load_skill", json!({"name": "rollback"})).await?;
//! # Ok(())
//! # }
//! ```

pub mod behaviour;
mod book;
mod builder;
pub mod config;
mod conversation;
mod error;
#[cfg(feature = "feedback")]
mod feedback;
#[cfg(feature = "sqlite")]
mod health;
mod host;
mod library;
#[cfg(feature = "memory")]
mod memory;
mod model;
#[cfg(feature = "sqlite")]
mod moving;
mod prompt;
mod recall;
#[cfg(feature = "registry")]
mod registry;
mod retention;
mod semantic;
mod session;
mod snapshot;
mod sources;
mod state;
#[cfg(feature = "feedback")]
mod teaching;
mod tools;

pub use book::Skillbook;
pub use builder::Builder;
pub use config::Config;
pub use conversation::{Answer, Conversation, Step};
pub use error::{Error, Result};
#[cfg(feature = "feedback")]
pub use feedback::{DreamOptions, DreamTimer};
pub use host::{HostOptions, Switch};
#[cfg(feature = "sqlite")]
pub use moving::{Adopted, StrandedProject};
pub use retention::Erased;
pub use semantic::Progress;
pub use session::{Session, Turn, TurnOptions};
pub use skills_core::{Role, Speaker};
#[cfg(feature = "feedback")]
pub use skills_feedback::{self, Thumb};
pub use skills_loader::Environment;
#[cfg(feature = "memory")]
pub use skills_memory;
#[cfg(feature = "registry")]
pub use skills_registry;
#[cfg(feature = "sqlite")]
pub use skills_sql;
pub use snapshot::Snapshot;
pub use sources::built_in;
pub use state::State;
#[cfg(feature = "feedback")]
pub use teaching::{Example, Taught, UnknownSkill};
pub use {skills_context, skills_core, skills_loader, skills_recall, skills_tools};

#[cfg(all(doctest, feature = "feedback"))]
#[doc = include_str!("../../../docs/embedding.md")]
struct Manual;
