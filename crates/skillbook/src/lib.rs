//! Skills for an LLM agent: a lean prompt, the few skills that matter for each message, and tools.
//!
//! This crate wires the `skills-*` crates together, and knows nothing of terminals. A first
//! program needs five types:
//!
//! - a [`Builder`] chooses the folders, settings and stores, and opens
//! - a [`Skillbook`], which is one agent's skills. It gives out
//! - a [`Session`] for each conversation. That takes each message of
//! - a [`Speaker`], and answers with
//! - a [`Turn`]: the text to put beside the message.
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
//!
//! If you have a model but no agent framework, [`Conversation`] runs that loop for you.
//! [`Config::load`] reads the user's configuration files. Everything that is no part of a
//! conversation, such as undoing a change, is behind one of the [handles](Skillbook#handles).
//!
//! | To add | Implement | And pass it to |
//! |---|---|---|
//! | a source of skills | [`SkillSource`](skills_core::SkillSource) | [`Builder::source`] |
//! | a kind of evidence | [`Evidence`](skills_recall::Evidence) | [`Builder::evidence`] |
//! | a tool | [`Tool`](skills_core::Tool) | [`Builder::tool`] |
//! | a store | [`Journal`](skills_core::Journal), or a plug-in's store | [`Builder::journal`], and its like |
//!
//! Other people's agents are in the crate `skillbook-hosts`.

// To follow one message, start at `session/turn.rs`.
pub mod behaviour;
mod book;
mod builder;
mod catalog;
pub mod config;
mod conversation;
mod error;
mod host;
mod indexing;
mod library;
mod model;
mod old_names;
mod prompt;
mod recall;
mod records;
mod semantic;
mod session;
mod snapshot;
mod sources;
mod state;
mod stores;
#[cfg(feature = "supply")]
mod supply;
mod tools;
#[cfg(feature = "supply")]
mod vetting;

// The optional parts. Where one is left out, a stand-in with the same functions does nothing, so
// that the code which calls them needs no feature gate.
#[cfg_attr(not(feature = "feedback"), path = "left_out/feedback.rs")]
mod feedback;
#[cfg_attr(not(feature = "sqlite"), path = "left_out/maintenance.rs")]
mod maintenance;
#[cfg_attr(not(feature = "memory"), path = "left_out/memory.rs")]
mod memory;
#[cfg_attr(not(feature = "registry"), path = "left_out/registry.rs")]
mod registry;

pub use book::Skillbook;
pub use builder::Builder;
pub use config::Config;
pub use conversation::{Answer, Conversation, Step};
pub use error::{Error, Result, is_failure};
pub use host::{HostOptions, Switch};
pub use library::Library;
pub use records::{Erased, Records};
pub use semantic::{Embeddings, Progress};
pub use session::{Prepared, Replay, Session, Turn, TurnOptions};
pub use skills_core::{Role, Speaker};
pub use skills_loader::Environment;
#[cfg(feature = "memory")]
pub use skills_memory;
pub use snapshot::Snapshot;
pub use sources::built_in;
pub use state::State;
#[cfg(feature = "feedback")]
pub use {
    feedback::{
        DreamOptions, DreamTimer, Example, Forgotten, History, Kept, Learning, Taught, UnknownSkill,
    },
    skills_feedback::{self, Thumb},
};
#[cfg(feature = "sqlite")]
pub use {
    maintenance::{Adopted, Maintenance, StrandedProject},
    skills_sql,
};
#[cfg(feature = "registry")]
pub use {registry::Changes, skills_registry};
pub use {skills_context, skills_core, skills_loader, skills_recall, skills_tools};
#[cfg(feature = "supply")]
pub use {
    skills_supply,
    supply::{Cost, Effects, Namesake, Preview, Supply, TakenMessage},
    vetting::vet_proposal,
};

#[cfg(all(doctest, feature = "feedback", feature = "memory"))]
#[doc = include_str!("../../../docs/embedding.md")]
struct Manual;
