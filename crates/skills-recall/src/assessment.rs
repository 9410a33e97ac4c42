//! The chances of the skills for one message.

use std::{cell::OnceCell, sync::Arc};

use foldhash::HashMap;
use serde::Serialize;
use skills_core::{Entry, Layer, Ranker};

use crate::{
    Evidence, Finding, Query,
    chance::{Fitted, Tally},
    evidence::{Kind, Situation, job::Jobs, words::Words},
    odds::{logistic, logit},
    semantic::UNRELATED,
};

/// How many skills an outsider's ranker is asked for.
const RANKED: usize = 32;
/// A built-in skill about skills needs a message that is at least this likely to be about them.
const ABOUT_SKILLS: f32 = 0.25;
/// Enough to rule a skill out, whatever else speaks for it.
const RULED_OUT: f32 = -20.0;

/// What one kind of evidence did to a skill's chance.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contribution {
    /// The kind: `message`, `words`, `job`, `project`, `meaning`, `previous`, `teaching`, or an outsider's.
    pub kind: String,
    /// What it added to the log-odds.
    pub log_odds: f32,
    /// The chance with it and the kinds before it.
    pub chance: f32,
    /// What it found, in plain words.
    pub reason: String,
}

/// How evidence becomes a chance, and what chance is enough. It is the same for every message.
#[derive(Clone)]
pub(crate) struct Weighing {
    pub(crate) fitted: Arc<Fitted>,
    pub(crate) least_chance: f32,
    /// Outsiders' kinds of evidence.
    pub(crate) evidence: Vec<Arc<dyn Evidence>>,
    /// An outsider's ranker, which takes the place of the built-in kinds.
    pub(crate) ranker: Option<Arc<dyn Ranker>>,
}

/// The evidence on one message. Skills are positions in the catalog.
pub(crate) struct Assessment<'a> {
    pub(crate) weighing: &'a Weighing,
    pub(crate) situation: &'a Situation<'a>,
    pub(crate) words: &'a Words<'a>,
    pub(crate) jobs: &'a Jobs<'a>,
    pub(crate) kinds: Vec<&'a dyn Kind>,
    /// The chances by an outsider's ranker, which take the place of `kinds`.
    ranked: Option<HashMap<usize, f32>>,
    /// What outsiders found, each with the name of its kind.
    findings: Vec<(usize, &'a str, Finding)>,
    scores: OnceCell<Vec<f32>>,
}

impl<'a> Assessment<'a> {
    pub(crate) fn new(
        weighing: &'a Weighing,
        situation: &'a Situation<'a>,
        words: &'a Words<'a>,
        jobs: &'a Jobs<'a>,
        kinds: Vec<&'a dyn Kind>,
    ) -> Self {
        let catalog = situation.index.catalog();
        let mut findings = Vec::new();
        for evidence in &weighing.evidence {
            for finding in evidence.find(situation.query, catalog) {
                let position = catalog.position(&finding.skill);
                if let Some(position) = position.filter(|_| finding.log_odds.is_finite()) {
                    findings.push((position, evidence.name(), finding));
                }
            }
        }
        let ranked = weighing.ranker.as_deref().map(|ranker| chances_by(ranker, situation));
        Self { weighing, situation, words, jobs, kinds, ranked, findings, scores: OnceCell::new() }
    }

    pub(crate) fn query(&self) -> &'a Query<'a> {
        self.situation.query
    }

    pub(crate) fn entry(&self, position: usize) -> &'a Entry {
        self.situation.entry(position)
    }

    /// The offered skills that any evidence speaks for.
    pub(crate) fn candidates(&self) -> Vec<usize> {
        let mut candidates: Vec<usize> = match &self.ranked {
            Some(ranked) => ranked.keys().copied().collect(),
            None => self.kinds.iter().flat_map(|kind| kind.candidates()).collect(),
        };
        candidates.extend(self.findings.iter().map(|(position, ..)| *position));
        candidates.sort_unstable();
        candidates.dedup();
        candidates.retain(|position| self.entry(*position).is_offered());
        candidates
    }

    /// The candidates with their chances, likeliest first.
    pub(crate) fn likeliest(&self) -> Vec<(usize, f32)> {
        let mut chances: Vec<_> = self
            .candidates()
            .into_iter()
            .map(|position| (position, self.chance(position)))
            .collect();
        chances.sort_by(|a, b| b.1.total_cmp(&a.1));
        chances
    }

    /// The probability that a skill is wanted now.
    pub(crate) fn chance(&self, position: usize) -> f32 {
        logistic(self.steps(position).last().map_or(RULED_OUT, |(_, log_odds)| *log_odds))
    }

    /// What each kind of evidence did to a skill's chance, after the kinds before it.
    pub(crate) fn contributions(&self, position: usize) -> Vec<Contribution> {
        let mut contributions = Vec::new();
        let mut before = self.tally().log_odds();
        for (step, after) in self.steps(position) {
            let (kind, reason) = step.describe(position);
            let log_odds = after - before;
            contributions.push(Contribution { kind, log_odds, chance: logistic(after), reason });
            before = after;
        }
        contributions
    }

    /// How well a skill's words, and its meaning if that is known, fit the whole message.
    pub(crate) fn score(&self, position: usize) -> f32 {
        self.scores()[position]
    }

    pub(crate) fn scores(&self) -> &[f32] {
        self.scores.get_or_init(|| self.situation.index.combined_scores(self.query()))
    }

    /// The skills that fit best, however badly. Small chances say little of which skill is the
    /// nearest, so the scores give the order, unless their best is unlikely and another is not.
    pub(crate) fn ranking(&self, keep: &dyn Fn(&Entry) -> bool) -> Vec<usize> {
        let limit = self.query().limit;
        let by_chance = self.likeliest().into_iter().map(|(position, _)| position);
        let mut by_chance = by_chance.filter(|position| keep(self.entry(*position)));
        if self.ranked.is_some() {
            return by_chance.take(limit).collect();
        }
        // Embeddings find any two texts a little alike.
        let unrelated = if self.query().likeness.is_some() { UNRELATED } else { 0.0 };
        let mut by_score = self.situation.index.best(self.scores(), limit, keep);
        by_score.retain(|(_, score)| *score >= unrelated);
        let mut ranking: Vec<usize> = by_score.into_iter().map(|(position, _)| position).collect();

        let is_likely = |position: &usize| self.chance(*position) >= self.weighing.least_chance;
        if let Some(likeliest) = by_chance.next().filter(is_likely)
            && !ranking.first().is_some_and(is_likely)
        {
            ranking.retain(|position| *position != likeliest);
            ranking.insert(0, likeliest);
            ranking.truncate(limit);
        }
        ranking
    }

    /// Each piece of evidence on a skill, with the log-odds once it is counted.
    fn steps(&self, position: usize) -> Vec<(Step<'_>, f32)> {
        let mut steps = Vec::new();
        let mut tally = self.tally();
        // The log-odds that do not come from the fitted network.
        let mut added = 0.0;
        if let Some(ranked) = &self.ranked {
            if let Some(chance) = ranked.get(&position) {
                added = logit(*chance) - tally.log_odds();
            }
            steps.push((Step::Ranker, tally.log_odds() + added));
        } else {
            for kind in &self.kinds {
                tally.add(kind.name(), &kind.measure(position));
                added += kind.shift(position);
                let bounds = kind.bounds(position);
                let unbound = tally.log_odds() + added;
                // A kind's rules overrule the network, and later kinds start from their result.
                let bounded = unbound.max(logit(*bounds.start())).min(logit(*bounds.end()));
                added += bounded - unbound;
                steps.push((Step::Kind(*kind), tally.log_odds() + added));
            }
            if self.is_out_of_place(position) {
                added += RULED_OUT;
                steps.push((Step::BuiltIn, tally.log_odds() + added));
            }
        }
        for (_, kind, finding) in self.findings.iter().filter(|(other, ..)| *other == position) {
            added += finding.log_odds;
            steps.push((Step::Finding(kind, finding), tally.log_odds() + added));
        }
        steps
    }

    fn tally(&self) -> Tally<'a> {
        let weights = &self.weighing.fitted.weights;
        Tally::new(if self.query().likeness.is_some() {
            &weights.semantic
        } else {
            &weights.lexical
        })
    }

    /// Everyone has the built-in skills without having chosen them, and their words ("writing",
    /// "design", "workflow") are those of ordinary work.
    pub(crate) fn is_out_of_place(&self, position: usize) -> bool {
        let jobs = &self.situation.jobs;
        is_about_skills(self.entry(position))
            && jobs.of_named("write-skill") < ABOUT_SKILLS.max(jobs.of_named("other"))
    }
}

/// Whether it is one of the built-in skills on writing and arranging skills.
pub(crate) fn is_about_skills(entry: &Entry) -> bool {
    entry.layer == Layer::BuiltIn && entry.name().contains("skill")
}

enum Step<'a> {
    Ranker,
    Kind(&'a dyn Kind),
    BuiltIn,
    Finding(&'a str, &'a Finding),
}

impl Step<'_> {
    /// Its kind, and what it found.
    fn describe(&self, position: usize) -> (String, String) {
        let (kind, reason) = match self {
            Self::Ranker => ("ranker", "the host's own ranker gave this chance".to_owned()),
            Self::Kind(kind) => (kind.name(), kind.describe(position)),
            Self::BuiltIn => ("built-in", "it is only for messages about agent skills".to_owned()),
            Self::Finding(kind, finding) => (*kind, finding.reason.clone()),
        };
        (kind.to_owned(), reason)
    }
}

fn chances_by(ranker: &dyn Ranker, situation: &Situation) -> HashMap<usize, f32> {
    let limit = situation.query.limit.max(RANKED);
    let hits = ranker.rank(situation.query.text, limit, &Entry::is_offered);
    let catalog = situation.index.catalog();
    let sound = hits.iter().filter(|hit| hit.score > 0.0);
    // Short of 1, so that the log-odds are finite.
    sound.filter_map(|hit| Some((catalog.position(&hit.name)?, hit.score.min(0.999)))).collect()
}
