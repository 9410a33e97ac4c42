//! One view of the library, ready to be ranked.

use std::sync::{Arc, OnceLock};

use skills_core::{BoxError, Catalog, Entry, Hit, Problem, Ranker, Recalled};
use skills_recall::{
    Explanation, Index, Outcome, Pick, Query, Recaller, TriggerTests, semantic::Meanings,
};

use crate::semantic;

/// The skills at one moment, with their index. It never changes, and clones are cheap.
///
/// Its methods compute, so they block.
#[derive(Clone, Debug)]
pub struct Snapshot {
    recaller: Recaller,
    meanings: Option<Meanings>,
    /// Why it ranks by words alone, though semantic recall is on.
    notice: Arc<OnceLock<Problem>>,
    /// Why it knows nothing of the lessons.
    outage: Option<Problem>,
}

impl Snapshot {
    pub(crate) fn new(
        recaller: Recaller,
        meanings: Result<Option<Meanings>, Problem>,
        outage: Option<Problem>,
    ) -> Self {
        match meanings {
            Ok(meanings) => Self { recaller, meanings, notice: Arc::default(), outage },
            Err(notice) => {
                Self { recaller, meanings: None, notice: Arc::new(notice.into()), outage }
            }
        }
    }

    /// The catalog's problems, and what has kept any part of recall from working so far.
    pub fn problems(&self) -> Vec<Problem> {
        let own = self.notice.get().into_iter().chain(&self.outage);
        self.catalog().problems().iter().chain(own).cloned().collect()
    }

    /// The skills.
    pub fn catalog(&self) -> &Arc<Catalog> {
        self.index().catalog()
    }

    /// The index of their words.
    pub fn index(&self) -> &Index {
        self.recaller.index()
    }

    /// The skills for a message, which most often are none, each with its chance.
    pub fn picks(&self, query: &Query) -> Vec<Pick> {
        self.with_likeness(query, |query| self.recaller.recall(query))
    }

    /// The skills that fit best, however badly, each with its chance.
    pub fn nearest(&self, query: &Query) -> Vec<Pick> {
        self.with_likeness(query, |query| self.recaller.search(query))
    }

    /// Up to the query's limit of skills for a closer judge, such as a model, to choose from.
    pub fn shortlist(&self, query: &Query) -> Vec<&Entry> {
        let names = self.with_likeness(query, |query| self.recaller.shortlist(query));
        names.iter().filter_map(|name| self.catalog().get(name)).collect()
    }

    /// [`picks`](Self::picks), without the chances.
    pub fn recall(&self, query: &Query) -> Vec<Recalled> {
        self.picks(query).into_iter().map(Recalled::from).collect()
    }

    /// [`nearest`](Self::nearest), without the chances.
    pub fn search(&self, query: &Query) -> Vec<Hit> {
        self.hits(&self.nearest(query))
    }

    /// Why [`recall`](Self::recall) does or does not return the skill `name`.
    pub fn why(&self, name: &str, query: &Query) -> Explanation {
        self.with_likeness(query, |query| self.recaller.why(name, query))
    }

    /// Tries each case as the first message of a conversation.
    pub fn test(&self, tests: &TriggerTests) -> Vec<Outcome> {
        tests.cases.iter().map(|case| case.judge(self.why(&case.skill, &case.query()))).collect()
    }

    fn hits(&self, picks: &[Pick]) -> Vec<Hit> {
        let hit = |pick: &Pick| {
            Some(Hit { name: self.catalog().get(&pick.name)?.name().clone(), score: pick.score })
        };
        picks.iter().filter_map(hit).collect()
    }

    fn with_likeness<T>(&self, query: &Query, ask: impl FnOnce(&Query) -> T) -> T {
        match self.by_meaning(|meanings| meanings.likeness(query)) {
            Some(likeness) => ask(&query.likeness(&likeness)),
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
        let query = Query::new(text).limit(limit);
        self.hits(&self.with_likeness(&query, |query| self.recaller.rank(query, keep)))
    }
}
