//! One view of the library, ready to be ranked.

use std::sync::{Arc, OnceLock};

use skills_core::{BoxError, Catalog, Entry, Hit, Problem, Ranker, Recalled};
use skills_recall::{Explanation, Index, Outcome, Query, TriggerTests, semantic::Meanings};

use crate::semantic;

/// The skills at one moment, with their index. It never changes, and clones are cheap.
///
/// Its methods compute, so they block.
#[derive(Clone, Debug)]
pub struct Snapshot {
    index: Index,
    meanings: Option<Meanings>,
    /// Why it ranks by words alone, though semantic recall is on.
    notice: Arc<OnceLock<Problem>>,
}

impl Snapshot {
    pub(crate) fn new(index: Index, meanings: Result<Option<Meanings>, Problem>) -> Self {
        match meanings {
            Ok(meanings) => Self { index, meanings, notice: Arc::default() },
            Err(notice) => Self { index, meanings: None, notice: Arc::new(notice.into()) },
        }
    }

    /// The catalog's problems, and what has kept semantic recall from working so far.
    pub fn problems(&self) -> Vec<Problem> {
        self.catalog().problems().iter().chain(self.notice.get()).cloned().collect()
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
        self.fused(query, |query| self.index.recall(query))
    }

    /// The skills that fit best, however badly.
    pub fn search(&self, query: &Query) -> Vec<Hit> {
        self.fused(query, |query| self.index.search(query))
    }

    /// Why [`recall`](Self::recall) does or does not return the skill `name`.
    pub fn why(&self, name: &str, query: &Query) -> Explanation {
        self.fused(query, |query| self.index.why(name, query))
    }

    /// Tries each case as the first message of a conversation.
    pub fn test(&self, tests: &TriggerTests) -> Vec<Outcome> {
        tests.cases.iter().map(|case| case.judge(self.why(&case.skill, &case.query()))).collect()
    }

    pub(crate) fn ranker(&self) -> &dyn Ranker {
        self
    }

    fn fused<T>(&self, query: &Query, ask: impl FnOnce(&Query) -> T) -> T {
        match self.by_meaning(|meanings| meanings.likeness(query)) {
            Some(likeness) => ask(&query.similarity(likeness.similarity())),
            None => ask(query),
        }
    }

    fn by_meaning<T>(&self, work: impl FnOnce(&Meanings) -> Result<T, BoxError>) -> Option<T> {
        let note = |error| self.notice.get_or_init(|| semantic::model_failed(error));
        work(self.meanings.as_ref()?).map_err(note).ok()
    }
}

impl Ranker for Snapshot {
    fn rank(&self, text: &str, limit: usize, keep: &(dyn Fn(&Entry) -> bool + Sync)) -> Vec<Hit> {
        let hits = self.by_meaning(|meanings| meanings.rank(&self.index, text, limit, keep));
        hits.unwrap_or_else(|| self.index.rank(text, limit, keep))
    }
}
