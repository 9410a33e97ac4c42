//! The one write path: validate, check permission, get consent, apply all or nothing, record.
//! It also keeps agents, groups, links, pins and disabled names, and has the writing tools.
//!
//! Knows nothing of models, or of how skills are found: each call brings a catalog.
//!
//! - A [`Registry`], set up by a [`Config`], takes a [`Change`](skills_core::Change) or a person's
//!   [`Action`], with the [`Call`] that says who asks. It answers with an [`Outcome`].
//! - Implement [`Consent`] to ask a person at once. Without it, a change waits as a [`Proposal`].
//! - A [`Snapshot`] has what a turn reads: stored skills, agents, groups, links and pins.
//! - A [`Store`] keeps those and the history. [`store::MemoryStore`] lasts as long as the process.
//!
//! ```
//! use std::sync::Arc;
//!
//! use skills_core::{Catalog, Change, Edit, Origin, Role, Scope, Speaker};
//! use skills_registry::{Call, Config, Outcome, Registry, store::MemoryStore};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let folder = tempfile::tempdir()?;
//! let config = Config::new(folder.path(), Scope::USER);
//! let registry = Registry::new(Arc::new(MemoryStore::default()), config);
//! let owner = Speaker::new("me", Role::Owner);
//! let catalog = Catalog::default();
//! let call = Call::new(&owner, &catalog, jiff::Timestamp::now());
//!
//! let text = "---\nname: deploy\ndescription: Use when shipping\n---\nShip from a tag.\n".into();
//! let edit = Edit::Create { name: "deploy".parse()?, category: None, text };
//! let change = Change::new(Origin::Tool, "It recurs.", vec![edit]);
//!
//! // There is nobody to ask, so the change waits.
//! let Outcome::Proposed { id, .. } = registry.submit(call, change).await? else { panic!() };
//! registry.approve(call, id).await?;
//! assert!(folder.path().join("deploy/SKILL.md").exists());
//!
//! registry.undo(call, None).await?;
//! assert!(!folder.path().join("deploy").exists());
//! # Ok(())
//! # }
//! ```

mod action;
mod apply;
mod bundle;
mod config;
#[cfg(feature = "conformance")]
pub mod conformance;
mod consent;
mod draft;
mod error;
mod folder;
mod install;
mod plan;
mod recheck;
mod record;
mod registry;
mod snapshot;
pub mod store;
mod tools;
mod tree;

#[allow(deprecated)]
pub use self::snapshot::Shelf;
pub use self::{
    action::Action,
    bundle::{Bundle, LeftOut, Omission, template},
    config::{Config, OtherFolder, Policy, WriteTo},
    consent::{Consent, Decision, Question},
    error::Error,
    install::{FileEdit, Install},
    registry::{Call, Logged, Outcome, Proposal, Registry, Undone, Unfinished},
    snapshot::{Agent, DEFAULT_AGENT, Group, Link, Snapshot, StoredSkills},
    store::{Status, Store},
};
