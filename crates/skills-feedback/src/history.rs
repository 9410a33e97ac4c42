//! What past conversations teach: the uses, corrections and lessons in another agent's records.
//!
//! Knows nothing of any host's files. A reader turns those into [`PastTurn`]s, a [`Study`] decides
//! what each one shows, and the [`Findings`] are what is kept.

mod findings;
mod names;
mod store;
mod study;

use std::path::PathBuf;

use jiff::Timestamp;
use skills_core::Digest;

pub use self::{
    findings::{Findings, MAX_CORRECTIONS},
    store::{HistoryStore, MAX_BOOKMARKS, MAX_PAST_USES, PastUsage, PastUse},
    study::{SessionStudy, Study},
};

/// A message in a past conversation, with what followed it before the next.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PastTurn {
    /// Tells it from every other turn. A copy of it, as in a forked conversation, has the same.
    pub id: Digest,
    /// When it began.
    pub at: Timestamp,
    /// What the person typed, not yet redacted. A subagent's turn has nothing.
    pub message: Option<String>,
    /// No earlier reading saw its message. The turn at which one stopped is read again, since it
    /// may have gone on.
    pub is_new: bool,
    /// The conversation was shortened since the turn before.
    pub follows_compaction: bool,
    /// The skills that were loaded, in order.
    pub loads: Vec<Load>,
    /// The names of the skills that Skillbook's own recall added to the message.
    pub pushed: Vec<String>,
}

impl PastTurn {
    /// A new turn in which nothing was loaded.
    pub fn new(id: Digest, at: Timestamp, message: Option<String>) -> Self {
        Self {
            id,
            at,
            message,
            is_new: true,
            follows_compaction: false,
            loads: Vec::new(),
            pushed: Vec::new(),
        }
    }
}

/// The model or the person chose a skill.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Load {
    /// Which, and by what means.
    pub route: Route,
    /// When.
    pub at: Timestamp,
    /// No earlier reading saw it.
    pub is_new: bool,
}

impl Load {
    /// A load that no earlier reading saw.
    pub fn new(route: Route, at: Timestamp) -> Self {
        Self { route, at, is_new: true }
    }
}

/// How a skill was loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// By its name, with the host's own tool or command.
    Named(String),
    /// By reading this `SKILL.md`.
    File(PathBuf),
    /// By its name, with Skillbook's own tool, which counted the use at the time.
    Served(String),
}
