//! What the registry needs of a database: current records, a log of changes, and one lock.
//!
//! A store knows none of the rules. Keys, values, heads and plans are JSON texts that it keeps as
//! they are, and no text that it is given holds a NUL.

mod memory;

use std::time::Duration;

use serde::Serialize;
use skills_core::{Scope, StoreError, async_trait};

pub use self::memory::MemoryStore;

/// Storage for a [`Registry`](crate::Registry).
#[async_trait]
pub trait Store: Send + Sync {
    /// Whether the records have changed, or a change is unfinished. This runs before every turn,
    /// so it must be cheap.
    async fn pulse(&self) -> Result<StoreState, StoreError>;

    /// The records of these scopes at one moment, in any order.
    async fn records(&self, scopes: &[Scope]) -> Result<Vec<Record>, StoreError>;

    /// The rows with one of these statuses, oldest first. `None` stands for every scope.
    async fn rows(
        &self,
        scopes: Option<&[Scope]>,
        statuses: &[Status],
    ) -> Result<Vec<Row>, StoreError>;

    /// The plan of a row, which can be large.
    async fn plan(&self, id: i64) -> Result<Option<String>, StoreError>;

    /// Waits until no other writer exists, in any process. Reading goes on meanwhile.
    async fn lock(&self) -> Result<Box<dyn Writer>, StoreError>;

    /// Takes the lock if no other writer has it. Readers call this to finish an interrupted change.
    ///
    /// The default gives [`lock`](Self::lock) half a second, on the runtime's timer.
    async fn try_lock(&self) -> Result<Option<Box<dyn Writer>>, StoreError> {
        tokio::time::timeout(Duration::from_millis(500), self.lock()).await.ok().transpose()
    }
}

/// The right to write. It ends when it is dropped, or its process dies.
#[async_trait]
pub trait Writer: Send {
    /// Stores all of `commit` or nothing, and gives the id of its new row. Ids only grow.
    async fn commit(&mut self, commit: Commit) -> Result<Option<i64>, StoreError>;
}

/// The state of a store, in brief.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StoreState {
    /// Differs after any commit that had records.
    pub revision: i64,
    /// Some row, in any scope, is [`Status::Pending`].
    pub has_pending: bool,
}

/// The former name of [`StoreState`].
#[deprecated(note = "renamed to `StoreState`")]
pub type Pulse = StoreState;

/// One current fact, such as a pin or a database skill.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Record {
    /// Whose it is.
    pub scope: Scope,
    /// What it is about. One scope has each key once.
    pub key: String,
    /// What it says.
    pub value: String,
}

/// A change or a proposal in the log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// Its number.
    pub id: i64,
    /// Whose it is.
    pub scope: Scope,
    /// What became of it.
    pub status: Status,
    /// What a listing shows of it.
    pub head: String,
    /// Why it has this status.
    pub remark: Option<String>,
}

/// A row to add to the log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewRow {
    /// Whose it is.
    pub scope: Scope,
    /// Its first status.
    pub status: Status,
    /// What a listing shows of it.
    pub head: String,
    /// Why it has this status.
    pub remark: Option<String>,
    /// Its steps, each with the content before and after.
    pub plan: String,
}

/// One transaction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Commit {
    /// A row to add.
    pub row: Option<NewRow>,
    /// The new status and remark of existing rows, by id.
    pub statuses: Vec<(i64, Status, Option<String>)>,
    /// Records to add or replace.
    pub put: Vec<Record>,
    /// Records to remove, by scope and key.
    pub remove: Vec<(Scope, String)>,
}

/// What became of a change or a proposal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// A proposal that needs a person's answer.
    Waiting,
    /// A proposal that was approved. The change has a row of its own.
    Approved,
    /// A proposal that was turned down.
    Rejected,
    /// A proposal that no longer fitted when it was approved.
    Lapsed,
    /// A change whose files are being written.
    Pending,
    /// A change that is in effect.
    Applied,
    /// A change that was reverted.
    Undone,
    /// A change that could not be finished, and was rolled back.
    Abandoned,
}

impl Status {
    /// Every status.
    pub const ALL: &[Self] = &[
        Self::Waiting,
        Self::Approved,
        Self::Rejected,
        Self::Lapsed,
        Self::Pending,
        Self::Applied,
        Self::Undone,
        Self::Abandoned,
    ];

    /// The word to store or show.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Approved => "approved",
            Self::Rejected => "rejected",
            Self::Lapsed => "lapsed",
            Self::Pending => "pending",
            Self::Applied => "applied",
            Self::Undone => "undone",
            Self::Abandoned => "abandoned",
        }
    }
}
