//! Skills from elsewhere: fetches them, [vets](vet) them, and merges their updates.
//!
//! Knows nothing of how a change to a library is applied: [`plan()`] gives the files to write.
//!
//! ```
//! use skills_supply::{Config, Request, Status, plan};
//!
//! # let project = tempfile::tempdir()?;
//! # let project = project.path();
//! # std::fs::create_dir_all(project.join("shelf/deploy"))?;
//! # std::fs::write(project.join("shelf/deploy/SKILL.md"), "Ship from a tag.")?;
//! let mut config = Config::new(project.join(".agents/skills"), None);
//! config.working_dir = project.to_owned();
//! let plan = plan(&config, &Request::add("./shelf"))?;
//!
//! assert_eq!(plan.skills[0].status, Status::Added);
//! assert_eq!(plan.skills[0].edits()[0].path, "SKILL.md");
//! assert!(plan.lock.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Start at `planner.rs`. It opens a `source` as a `tree`, `discover`s its skills, and reads each
// as a `package`. That is `merge`d with what is `installed`, and must then pass the `gate`.
mod config;
mod discover;
mod error;
mod fetch;
mod files;
mod gate;
mod git;
mod installed;
mod lock;
mod merge;
mod monitor;
mod originals;
mod package;
mod plan;
mod planner;
mod request;
mod source;
mod tree;
mod version;
pub mod vet;

pub use self::{
    config::Config,
    error::Error,
    lock::LockEdit,
    merge::{Conflict, Side},
    monitor::Monitor,
    plan::{FileEdit, Plan, Planned, Status},
    planner::{plan, unlock},
    request::Request,
};
