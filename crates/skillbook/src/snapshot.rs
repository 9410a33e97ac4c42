//! One view of the library, ready to be ranked.

use std::sync::Arc;

use skills_core::{Catalog, Hit, Ranker, Recalled};
use skills_recall::{Explanation, Index, Outcome, Query, TriggerTests};

/// The skills at one moment, with their index. It never changes, and clones are cheap.
///
/// Its methods compute, so they block.
#[derive(Clone, Debug)]
pub struct Snapshot {
    index: Index,
}

impl Snapshot {
    pub(crate) fn new(index: Index) -> Self {
        Self { index }
    }

    /// The skills.
    pub fn catalog(&self) -> &Arc<Catalog> {
        self.index.catalog()
    }

    /// The index of their words.
    pub fn index(&self) -> &Index {
        &self.index
    }

    /// The skills for a message, which may well be none.
    pub fn recall(&self, query: &Query) -> Vec<Recalled> {
        self.index.recall(query)
    }

    /// The skills that fit best, however badly.
    pub fn search(&self, query: &Query) -> Vec<Hit> {
        self.index.search(query)
    }

    /// Why [`recall`](Self::recall) does or does not return the skill `name`.
    pub fn why(&self, name: &str, query: &Query) -> Explanation {
        self.index.why(name, query)
    }

    /// Tries each case as the first message of a conversation.
    pub fn test(&self, tests: &TriggerTests) -> Vec<Outcome> {
        tests.cases.iter().map(|case| case.judge(self.why(&case.skill, &case.query()))).collect()
    }

    pub(crate) fn ranker(&self) -> &dyn Ranker {
        &self.index
    }
}
