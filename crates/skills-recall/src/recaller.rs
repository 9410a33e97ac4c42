//! Gathers the evidence on a message, and estimates each candidate's chance.

use std::{fmt, sync::Arc};

use skills_core::{Cause, Entry, Ranker, Scope};

use crate::{
    Eagerness, Evidence, Index, Languages, Lessons, Pick, Query,
    assessment::{Assessment, Weighing},
    chance::Fitted,
    choice,
    evidence::{
        Kind, Situation, job::Jobs, meaning::Meaning, message::MessageSort, previous::Previous,
        project::Project, teaching::Teaching, words::Words,
    },
    shortlist,
    split_message::SplitMessage,
};

/// Recall with everything that is known beside the skills' words: the project, what was taught,
/// and evidence of your own. Clones are cheap. Its methods may block, as an [`Index`]'s do.
#[derive(Clone)]
#[must_use]
pub struct Recaller {
    index: Index,
    languages: Languages,
    lessons: Option<(Arc<Lessons>, Scope)>,
    pub(crate) weighing: Weighing,
}

impl Recaller {
    /// Recalls from `index`, knowing nothing else.
    pub fn new(index: Index) -> Self {
        let weighing = Weighing {
            fitted: Fitted::shipped(),
            least_chance: Eagerness::default().least_chance(),
            evidence: Vec::new(),
            ranker: None,
        };
        Self { index, languages: Languages::default(), lessons: None, weighing }
    }

    /// Moves the trade-off between missed skills and wrong ones.
    pub fn with_eagerness(mut self, eagerness: Eagerness) -> Self {
        self.weighing.least_chance = eagerness.least_chance();
        self
    }

    /// Prefers the skills for the project's programming languages to those for others.
    pub fn with_languages(self, languages: Languages) -> Self {
        Self { languages, ..self }
    }

    /// Goes by what was taught. The lessons of `project` count for more than the others.
    pub fn with_lessons(self, lessons: Arc<Lessons>, project: Scope) -> Self {
        let lessons = if lessons.is_empty() { None } else { Some((lessons, project)) };
        Self { lessons, ..self }
    }

    /// Adds a kind of evidence.
    pub fn with_evidence(mut self, evidence: Arc<dyn Evidence>) -> Self {
        self.weighing.evidence.push(evidence);
        self
    }

    /// Replaces the built-in evidence with a ranker of the same catalog, whose scores are taken
    /// for chances from 0 to 1. Mentions, links, sessions and added evidence work as before.
    pub fn with_ranker(mut self, ranker: Arc<dyn Ranker>) -> Self {
        self.weighing.ranker = Some(ranker);
        self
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

    /// The names of up to the query's limit of offered skills, for a closer judge to choose from.
    /// Unlike [`search`](Self::search), it aims to hold the right skill anywhere, and not first.
    pub fn shortlist(&self, query: &Query) -> Vec<String> {
        self.assess(query, |assessment| {
            let positions = shortlist::of(assessment).into_iter();
            positions.map(|position| assessment.entry(position).name().to_string()).collect()
        })
    }

    /// Lends `work` the evidence on a message. The kinds borrow from each other, so they cannot
    /// be returned.
    pub(crate) fn assess<T>(&self, query: &Query, work: impl FnOnce(&Assessment) -> T) -> T {
        // A test must not pass because its own prompt was once kept for the skill.
        let untaught = if query.is_test { self.index.without_prompt(query.text) } else { None };
        let classifier = &self.weighing.fitted.classifier;
        let message = SplitMessage::new(query.text);
        let situation = Situation {
            index: untaught.as_ref().unwrap_or(&self.index),
            query,
            jobs: classifier.classify(&message),
            languages: self.languages.and(Languages::in_text(&message.prose)),
            message,
        };

        let sort = MessageSort(&situation);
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
        if let Some(meaning) = &meaning {
            kinds.push(meaning);
        }
        if let Some(previous) = &previous {
            kinds.push(previous);
        }
        if let Some(teaching) = &teaching {
            kinds.push(teaching);
        }
        work(&Assessment::new(&self.weighing, &situation, &words, &jobs, kinds))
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
