//! What a dream tells of itself.

use std::fmt;

use serde::Serialize;

/// A kind of upkeep, in the order that a dream takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Pass {
    /// Archives a skill that has long gone unused.
    Prune,
    /// Turns repeated corrections into a constraint.
    AntiPattern,
    /// Joins two skills that overlap.
    Merge,
    /// Fills out a thin skill from feedback.
    Expand,
    /// Tightens a skill that is often used, or mends one that drew a thumbs down.
    Optimize,
    /// Writes a skill that leads to several related ones.
    Parent,
    /// Writes a missing summary.
    Summarize,
    /// Drafts a skill for what a person has spelled out in several sessions.
    Repetition,
}

/// What became of a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// It was done.
    Applied,
    /// It waits for consent.
    Proposed,
    /// The model's reply was invalid, or did not prove itself. Nothing changed.
    Rejected,
    /// The model or the write path failed. Nothing changed.
    Failed,
    /// The model saw nothing to do.
    Declined,
    /// The dream will not act on it, but the owner may want to.
    Reported,
    /// It was not taken up: in a dry run, without a model, past the cap or after a stop.
    Candidate,
}

/// One candidate, and what became of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Action {
    /// The pass that found it.
    pub kind: Pass,
    /// The skills concerned. One that was written anew comes first.
    pub skills: Vec<String>,
    /// Why it is a candidate.
    pub reason: String,
    /// What became of it.
    pub status: Status,
    /// Why it went no further.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The id of its proposal, or of its change in the history.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<i64>,
}

/// A call to the model that a dream is about to make.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// Its number, from 1.
    pub call: usize,
    /// The most calls that this dream will make.
    pub most_calls: usize,
    /// The candidate that it is for.
    pub action: &'a Action,
}

/// Why a dream ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ending {
    /// It went through its candidates.
    Finished,
    /// It used up its model calls.
    OutOfCalls,
    /// The model failed three times in a row.
    ModelDown,
    /// The host told it to stop, or it lost its lease.
    Stopped,
    /// It did not start, since another dream is running in this library.
    AlreadyRunning,
    /// It did not start, since the agent is not idle.
    NotIdle,
}

/// All that a dream found and did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The candidates, by pass.
    pub actions: Vec<Action>,
    /// How often the model was asked.
    pub calls: usize,
    /// Why it ended.
    pub ending: Ending,
}

impl Report {
    /// The report of a dream that did nothing.
    pub fn empty(ending: Ending) -> Self {
        Self { actions: Vec::new(), calls: 0, ending }
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
