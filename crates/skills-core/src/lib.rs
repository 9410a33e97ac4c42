//! The contract that every Skillbook crate shares: what a skill is, how `SKILL.md` is read and
//! written, and the few traits through which plug-ins meet.
//!
//! Knows nothing of disks, networks or an async runtime.
//!
//! - A [`Skill`] is one `SKILL.md`. A [`Catalog`] is all that an agent has, each as an [`Entry`].
//! - A [`Problem`] is what went wrong with one of them: its place, cause and remedy.
//! - Implement [`SkillSource`] to supply skills, or embed a folder of them with [`ship_skills!`].
//! - Implement [`TypedTool`](tool::TypedTool) to give a model another tool, [`Model`] or
//!   [`Embedder`] to bring your own model, and [`Journal`] to store sessions elsewhere.
//!
//! ```
//! use skills_core::{Catalog, Skill};
//!
//! let text = "---\ndescription: Use when shipping a release\n---\nShip from a tag.\n";
//! let catalog: Catalog = [Skill::from_text("deploy", text)?].into_iter().collect();
//! assert_eq!(catalog["deploy"].body(), "Ship from a tag.");
//! # Ok::<(), skills_core::Problem>(())
//! ```

mod catalog;
mod change;
#[cfg(feature = "conformance")]
pub mod conformance;
mod digest;
mod files;
pub mod format;
mod given;
pub mod journal;
pub mod layout;
mod meta;
pub mod model;
mod name;
#[doc(hidden)]
pub mod overlap;
mod package;
#[doc(hidden)]
pub mod parallel;
mod placeholders;
#[doc(hidden)]
pub mod platform;
mod problem;
mod rank;
mod requirements;
mod scope;
pub mod secrets;
mod skill;
mod source;
mod speaker;
pub mod spec;
mod store;
#[doc(hidden)]
pub mod template;
pub mod text;
pub mod tool;

pub use catalog::{Authorship, Catalog, Entry, Hidden, HiddenBy, Layer, Lookup, Notes};
pub use change::{Change, Edit, Origin};
pub use digest::Digest;
pub use files::{Files, ResourceError, ResourcePath};
pub use given::Given;
pub use journal::Journal;
pub use meta::Meta;
pub use model::{Embedder, Model};
pub use name::{NameError, SkillName};
pub use package::Package;
pub use problem::{Problem, Severity};
pub use rank::{Cause, Hit, Ranker, Recalled};
pub use requirements::{Availability, MachineProbe, Missing, Requirements};
pub use scope::{Scope, SessionKey, SkillKey};
pub use skill::{ANTI_PATTERNS, Skill};
pub use source::{Registration, Scan, SkillSource};
pub use speaker::{Role, Speaker};
pub use store::{BoxError, StoreError};
pub use tool::Tool;

/// The former name of [`MachineProbe`]. It is the same trait.
// Rust does not warn of a deprecated re-export. A second trait would, but then a `&dyn Host` could
// no longer be passed where one was before.
#[deprecated(note = "renamed to `MachineProbe`")]
pub use requirements::MachineProbe as Host;

/// Re-exported so that an implementor of these traits needs no dependency of its own for it.
pub use async_trait::async_trait;

#[doc(hidden)]
pub mod __private {
    pub use {include_dir, inventory};
}
