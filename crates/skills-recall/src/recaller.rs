//! Gathers the evidence on a message, and estimates each candidate's chance.

use std::{fmt, sync::Arc};

use skills_core::{Cause, Entry, Ranker, Scope};

use crate::{
    Eagerness, Evidence, Index, Languages, Lessons, Outcome, Pick, Query, TriggerTests,
    assessment::Assessment,
    chance::Fitted,
    choice,
    evidence::{
        Kind, Situation, job::Jobs, meaning::Meaning, message::Sort, previous::Previous,
        project::Project, teaching::Teaching, words::Words,
    },
    typed::Typed,
};

/// Recall with everything that is known beside the skills' words: the project, what was taught,
/// and evidence of your own. Clones are cheap. Its methods may block, as an [`Index`]'s do.
#[derive(Clone)]
#[must_use]
pub struct Recaller {
    index: Index,
    pub(crate) fitted: Arc<Fitted>,
    pub(crate) least_chance: f32,
    languages: Languages,
    lessons: Option<(Arc<Lessons>, Scope)>,
    pub(crate) evidence: Vec<Arc<dyn Evidence>>,
    pub(crate) ranker: Option<Arc<dyn Ranker>>,
}

impl Recaller {
    /// Recalls from `index`, knowing nothing else.
    pub fn new(index: Index) -> Self {
        Self {
            index,
            fitted: Fitted::shipped(),
            least_chance: Eagerness::default().least_chance(),
            languages: Languages::default(),
            lessons: None,
            evidence: Vec::new(),
            ranker: None,
        }
    }

    /// Moves the trade-off between missed skills and wrong ones.
    pub fn with_eagerness(self, eagerness: Eagerness) -> Self {
        Self { least_chance: eagerness.least_chance(), ..self }
    }

    /// Prefers the skills for the project's programming languages to those for others.
    pub fn with_languages(self, languages: Languages) -> Self {
        Self { languages, ..self }
    }

    /// Goes by what was taught. The lessons of `project` count for more than the others.
    pub fn with_lessons(self, lessons: Arc<Lessons>, project: Scope) -> Self {
        let lessons = Some((lessons, project)).filter(|(lessons, _)| !lessons.is_empty());
        Self { lessons, ..self }
    }

    /// Adds a kind of evidence.
    pub fn with_evidence(mut self, evidence: Arc<dyn Evidence>) -> Self {
        self.evidence.push(evidence);
        self
    }

    /// Replaces the built-in evidence with a ranker of the same catalog, whose scores are taken
    /// for chances from 0 to 1. Mentions, links, sessions and added evidence work as before.
    pub fn with_ranker(self, ranker: Arc<dyn Ranker>) -> Self {
        Self { ranker: Some(ranker), ..self }
    }

    /// The index that it recalls from.
    pub fn index(&self) -> &Index {
        &self.index
    }

    /// The skills to add to a conversation for this message, which most often are none: those
    /// that it calls by name, then those that are likely to be wanted, then their links.
    pub fn recall(&self, query: &Query) -> Vec<Pick> {
        self.assess(query, |assessment| {
            let mut chosen = choice::choose(assessment).chosen;
            chosen.retain(|choice| choice.is_new(query));
            in_order(chosen.iter().map(|choice| choice.pick(assessment)).collect())
        })
    }

    /// The offered skills that fit best, up to the query's limit. It does not abstain, and takes
    /// no notice of mentions or of what was given.
    pub fn search(&self, query: &Query) -> Vec<Pick> {
        self.rank(query, &Entry::is_offered)
    }

    /// Like [`search`](Self::search), among the skills that `keep` accepts.
    pub fn rank(&self, query: &Query, keep: &(dyn Fn(&Entry) -> bool + Sync)) -> Vec<Pick> {
        self.assess(query, |assessment| {
            let pick = |position: usize| Pick {
                name: assessment.entry(position).name().to_string(),
                score: assessment.score(position),
                chance: assessment.chance(position),
                cause: Cause::Match,
                is_whole: false,
            };
            in_order(assessment.ranking(keep).into_iter().map(pick).collect())
        })
    }

    /// Tries each case as the first message of a conversation.
    pub fn test(&self, tests: &TriggerTests) -> Vec<Outcome> {
        tests.cases.iter().map(|case| case.judge(self.why(&case.skill, &case.query()))).collect()
    }

    /// Lends `work` the evidence on a message. The kinds borrow from each other, so they cannot
    /// be returned.
    pub(crate) fn assess<T>(&self, query: &Query, work: impl FnOnce(&Assessment) -> T) -> T {
        let untaught = query.is_test.then(|| self.index.without_prompt(query.text)).flatten();
        let classifier = &self.fitted.classifier;
        let message = Typed::new(query.text);
        let situation = Situation {
            index: untaught.as_ref().unwrap_or(&self.index),
            query,
            jobs: classifier.classify(&message),
            languages: self.languages.and(Languages::in_text(&message.prose)),
            message,
        };

        let sort = Sort(&situation);
        let words = Words::new(&situation);
        let jobs = Jobs::new(&situation, &words);
        let project = Project(&situation);
        let meaning = query.likeness.map(|likeness| Meaning::new(&situation, likeness));
        let previous = query
            .previous
            .filter(|text| !text.is_empty())
            .map(|text| Previous::new(text, classifier, &situation, &words, &jobs));
        let teaching = (self.lessons.as_ref())
            .map(|(lessons, project)| Teaching::new(lessons, project, &situation, &jobs));

        let mut kinds: Vec<&dyn Kind> = vec![&sort, &words, &jobs, &project];
        kinds.extend(meaning.as_ref().map(|kind| kind as &dyn Kind));
        kinds.extend(previous.as_ref().map(|kind| kind as &dyn Kind));
        kinds.extend(teaching.as_ref().map(|kind| kind as &dyn Kind));
        work(&Assessment::new(self, &situation, &words, &jobs, kinds))
    }
}

/// Raises each match's score to that of the next. A skill that its job put first may share no word
/// with the message, and callers rely on the first match having the highest score.
fn in_order(mut picks: Vec<Pick>) -> Vec<Pick> {
    let mut next = 0.0;
    for pick in picks.iter_mut().rev().filter(|pick| pick.cause == Cause::Match) {
        pick.score = pick.score.max(next);
        next = pick.score;
    }
    picks
}

impl fmt::Debug for Recaller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recaller").field("index", &self.index).finish_non_exhaustive()
    }
}
