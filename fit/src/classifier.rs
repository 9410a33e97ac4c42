//! Fits the job classifier: a logistic regression for each job, by stochastic gradient descent.

use std::{collections::BTreeMap, fmt::Write};

use foldhash::{HashMap, HashSet};
use skills_recall::{
    Recaller,
    fitting::{self, Classifier, Job},
};

use crate::{
    examples::JobExample,
    network::logistic,
    set::{Label, Message, Set},
};

const EPOCHS: usize = 10;
const RATE: f32 = 1.0;
/// Keeps the first steps of a cue in proportion to its error, so that a rare one stays small.
const DAMPING: f32 = 1.0;
/// A weight stays 0 until its errors add up to this, which keeps the file small.
const SPARSITY: f32 = 1.0;
/// A smaller weight is left out of the file.
const LEAST_WEIGHT: f32 = 0.15;
/// A cue must occur in this many written examples or projects, so no project's own words are kept.
const LEAST_SOURCES: usize = 2;
/// How much a message is about a job whose skill is only acceptable for it.
const ACCEPTABLE: f32 = 0.3;

/// One message, as the classifier learns from it.
pub(crate) struct Row {
    cues: Vec<(String, f32)>,
    /// For each job, how much the message is about it, if the labels can tell.
    targets: Vec<Option<f32>>,
    source: String,
}

impl Row {
    pub(crate) fn of_example(example: &JobExample) -> Self {
        let target = |job| Some(if example.jobs.contains(&job) { 1.0 } else { 0.0 });
        Self {
            cues: fitting::cues(&example.text),
            targets: Job::all().map(target).collect(),
            source: example.text.clone(),
        }
    }
}

/// A message, and for each job what each set's labels say of it.
type Votes<'s> = (&'s Message, Vec<Vec<f32>>);

/// A row for each distinct message of the sets that teach jobs. A message is about a job if the
/// library's skill for that job is relevant. Where several sets label it, they vote.
pub(crate) fn rows_of_sets(sets: &[Set]) -> Vec<(&Message, Row)> {
    let mut votes: BTreeMap<(&str, &str), Votes> = BTreeMap::new();
    for set in sets.iter().filter(|set| set.teaches_jobs) {
        for session in set.sessions() {
            let recaller = Recaller::new(set.index.clone()).with_languages(session[0].languages);
            let skills: Vec<_> =
                Job::all().map(|job| fitting::skills_for(&recaller, job)).collect();
            for message in session {
                let no_votes = || (message, vec![Vec::new(); skills.len()]);
                let (_, votes) =
                    votes.entry((&message.origin, &message.text)).or_insert_with(no_votes);
                for (job, votes) in Job::all().zip(votes) {
                    votes.extend(match job.id() {
                        "subject" => Some(subject_target(message, &skills)),
                        _ => target(set, message, &skills[job.number()]),
                    });
                }
            }
        }
    }
    let mean = |votes: &Vec<f32>| {
        (!votes.is_empty()).then(|| votes.iter().sum::<f32>() / votes.len() as f32)
    };
    let row = |(message, votes): Votes| Row {
        cues: fitting::cues(&message.text),
        targets: votes.iter().map(mean).collect(),
        source: if message.origin.is_empty() { &message.session } else { &message.origin }.clone(),
    };
    votes.into_values().map(|voted| (voted.0, row(voted))).collect()
}

/// What the labels say of the job that these skills do. With no skill for it, they say nothing.
fn target(set: &Set, message: &Message, skills: &[(String, f32)]) -> Option<f32> {
    let names_only_the_best = set.unlabelled < 1.0 && !message.relevant.is_empty();
    let value = |(skill, _): &(String, f32)| match set.label(message, skill) {
        Label::Relevant => Some(1.0),
        Label::Acceptable => Some(ACCEPTABLE),
        Label::Wrong => (!names_only_the_best).then_some(0.0),
    };
    skills.iter().take(2).filter_map(value).reduce(f32::max)
}

/// A message has a subject of its own if it needs a skill that does no everyday job.
fn subject_target(message: &Message, by_job: &[Vec<(String, f32)>]) -> f32 {
    let does_a_job = |skill: &String| by_job.iter().flatten().any(|(other, _)| other == skill);
    f32::from(u8::from(!message.relevant.iter().all(does_a_job)))
}

pub(crate) fn fit(rows: &[&Row]) -> Classifier {
    let vocabulary = vocabulary(rows);
    let numbers: HashMap<&str, usize> = vocabulary.iter().copied().zip(0..).collect();
    let known = |(cue, value): &(String, f32)| Some((*numbers.get(cue.as_str())?, *value));
    let mut rows: Vec<(Vec<(usize, f32)>, &Row)> =
        rows.iter().map(|row| (row.cues.iter().filter_map(known).collect(), *row)).collect();

    let mut descent = Descent::new(vocabulary.len());
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..EPOCHS {
        random.shuffle(&mut rows);
        for (cues, row) in &rows {
            descent.step(cues, &row.targets);
        }
    }
    Classifier::new(descent.to_text(&vocabulary))
}

/// The cues that several sources have, in the order of their bytes.
fn vocabulary<'r>(rows: &[&'r Row]) -> Vec<&'r str> {
    let mut sources: BTreeMap<&str, HashSet<&str>> = BTreeMap::new();
    for row in rows {
        for (cue, _) in &row.cues {
            sources.entry(cue).or_default().insert(&row.source);
        }
    }
    sources.retain(|_, sources| sources.len() >= LEAST_SOURCES);
    sources.into_keys().collect()
}

/// FTRL-Proximal descent, on a table with a row for each cue and
/// a column for each job.
struct Descent {
    weights: Vec<Vec<f32>>,
    /// The sums of the gradients so far, less what the weights have taken up.
    sums: Vec<Vec<f32>>,
    /// The roots of the sums of their squares.
    spreads: Vec<Vec<f32>>,
}

impl Descent {
    fn new(cues: usize) -> Self {
        let zeros = vec![vec![0.0; Job::all().count()]; cues];
        Self { weights: zeros.clone(), sums: zeros.clone(), spreads: zeros }
    }

    fn step(&mut self, cues: &[(usize, f32)], targets: &[Option<f32>]) {
        let mut log_odds = vec![0.0; targets.len()];
        for (cue, value) in cues {
            for (sum, weight) in log_odds.iter_mut().zip(&self.weights[*cue]) {
                *sum += weight * value;
            }
        }
        let error =
            |(sum, target): (f32, &Option<f32>)| target.map_or(0.0, |it| logistic(sum) - it);
        let errors: Vec<f32> = log_odds.into_iter().zip(targets).map(error).collect();
        for (cue, value) in cues {
            let cells = self.weights[*cue].iter_mut().zip(&mut self.sums[*cue]);
            for (((weight, sum), spread), error) in cells.zip(&mut self.spreads[*cue]).zip(&errors)
            {
                let gradient = error * value;
                let wider = (*spread * *spread + gradient * gradient).sqrt();
                *sum += gradient - (wider - *spread) / RATE * *weight;
                *spread = wider;
                let excess = (sum.abs() - SPARSITY).max(0.0).copysign(*sum);
                *weight = -RATE * excess / (DAMPING + wider);
            }
        }
    }

    fn to_text(&self, vocabulary: &[&str]) -> String {
        let mut text = String::new();
        for (cue, weights) in vocabulary.iter().zip(&self.weights) {
            let mut fields = String::new();
            for (job, weight) in Job::all().zip(weights) {
                if weight.abs() >= LEAST_WEIGHT {
                    let _ = write!(fields, "\t{} {weight:.1}", job.id());
                }
            }
            if !fields.is_empty() {
                let _ = writeln!(text, "{cue}{fields}");
            }
        }
        text
    }
}
