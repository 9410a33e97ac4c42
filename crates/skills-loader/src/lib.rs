//! Loads folders and packages of skills into a [`Catalog`](skills_core::Catalog), and checks them.
//!
//! Knows nothing of prompts, ranking or how skills are written.
//!
//! - A [`Loader`] layers its sources into one catalog. A [`Folder`] is the usual source.
//! - [`Places`] finds the default folders of a user and a project, in an [`Environment`].
//! - [`Check`](check::Check) lints a library.
//! - With the feature `watch`, a `Watcher` tells a long-running host when its folders change.
//!
//! ```
//! use skills_core::{Layer, Scope};
//! use skills_loader::{Folder, Loader};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> std::io::Result<()> {
//! let skills = tempfile::tempdir()?;
//! std::fs::write(skills.path().join("deploy.md"), "Ship from a tag.")?;
//!
//! let loader = Loader::new().source(Layer::User, Scope::USER, Folder::new(skills.path()));
//! let catalog = loader.load().await;
//! assert_eq!(catalog["deploy"].body(), "Ship from a tag.");
//! # Ok(())
//! # }
//! ```

pub mod check;
mod confinement;
mod disk;
mod environment;
mod folder;
mod loader;
mod own_folders;
mod parallel;
mod places;
#[cfg(feature = "watch")]
mod watcher;

pub use environment::Environment;
pub use folder::{Folder, MAX_DEPTH};
pub use loader::Loader;
pub use places::{Instructions, Place, Places};
#[cfg(feature = "watch")]
pub use watcher::Watcher;
