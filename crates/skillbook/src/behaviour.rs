//! Behavioural checks: what a model does with the prompts of trigger tests.
//!
//! A trial has no [`Session`](crate::Session). It reads one snapshot, and the only real tools that
//! it runs are those that read skills, so it can record nothing and change nothing.

mod rates;
mod stage;

use std::sync::Arc;

use serde::Serialize;
use skills_core::{Entry, Model, Problem, Speaker};
use skills_recall::Case;

pub use self::rates::{Rate, Rates, Run};
use self::stage::Stage;
use crate::{Error, Library, Result, Snapshot, catalog::Loaded};

/// After so many failed runs in a row, the model counts as down.
const MAX_FAILURES: usize = 3;

/// How cases are tried.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// How often each case is run. The default is 5.
    pub runs: usize,
    /// The share, from 0 to 1, that each rate of a case must reach. The default is 0.8.
    pub pass_rate: f64,
    /// Whether recall adds skills to the prompt. Without, the model must pick from the index.
    pub recall: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { runs: 5, pass_rate: 0.8, recall: true }
    }
}

/// How one case went.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The case.
    #[serde(flatten)]
    pub case: Case,
    /// Whether the model answered in every run, and every rate reached the pass rate.
    pub passed: bool,
    /// The rates of `runs`.
    pub rates: Rates,
    /// The runs in which the model answered.
    pub runs: Vec<Run>,
    /// Why it did not in each of the others.
    pub errors: Vec<String>,
}

/// How all the cases went.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The cases that were tried, in order.
    pub cases: Vec<Outcome>,
    /// The rates over all their runs.
    pub rates: Rates,
    /// How many cases were not tried, because the model kept failing.
    pub untried: usize,
}

impl Library<'_> {
    /// Sends each case's prompt to `model` as the first message of a conversation, several times,
    /// and tells `progress` of each case as it ends. Nothing is recorded, and no skill can change.
    ///
    /// A case about an unknown skill is an error, before anything is sent.
    pub async fn try_cases(
        self,
        model: Arc<dyn Model>,
        speaker: &Speaker,
        cases: &[Case],
        options: Options,
        mut progress: impl FnMut(&Outcome),
    ) -> Result<Report> {
        if !self.book.config().addons.skills {
            let help = "set `skills = true` under `[addons]`";
            return Err(Problem::error("skills-off", "skills are switched off", help).into());
        }
        let snapshot = self.snapshot_with_usage().await?;
        let skills = cases.iter().map(|case| skill_of(case, &snapshot));
        let skills = skills.collect::<Result<Vec<_>, _>>()?;
        let (prompt, _) = self.book.prompt(snapshot.catalog(), Some(speaker)).await?;
        let stage = Stage { book: self.book, snapshot: &snapshot, prompt, model, speaker };

        let mut outcomes = Vec::new();
        let mut failures = 0;
        for (case, skill) in cases.iter().zip(skills) {
            let opening = stage.opening(case, options.recall).await?;
            let mut runs = Vec::new();
            let mut errors = Vec::new();
            while runs.len() + errors.len() < options.runs && failures < MAX_FAILURES {
                match stage.run(case, skill, &opening).await {
                    Ok(run) => {
                        runs.push(run);
                        failures = 0;
                    }
                    Err(Error::Model(error)) => {
                        errors.push(error.to_string());
                        failures += 1;
                    }
                    Err(error) => return Err(error),
                }
            }
            let rates = Rates::of(&runs);
            let passed = !runs.is_empty() && errors.is_empty() && rates.reach(options.pass_rate);
            let outcome = Outcome { case: case.clone(), passed, rates, runs, errors };
            progress(&outcome);
            outcomes.push(outcome);
            if failures == MAX_FAILURES {
                break;
            }
        }
        let rates = Rates::of(outcomes.iter().flat_map(|outcome| &outcome.runs));
        Ok(Report { rates, untried: cases.len() - outcomes.len(), cases: outcomes })
    }

    /// Usage decides who stays in a tight prompt. Unlike `catalog`, this notes no skill as seen.
    async fn snapshot_with_usage(self) -> Result<Snapshot> {
        let Loaded { mut catalog, has_state } = self.book.load_catalog().await;
        let records = self.book.records();
        if has_state && let Ok(usage) = records.journal().usage(records.scopes()).await {
            catalog = catalog.annotated(|entry, notes| {
                notes.usage = usage.get(&entry.key()).copied().unwrap_or_default();
            });
        }
        self.book.index(catalog, true).await
    }
}

fn skill_of<'a>(case: &Case, snapshot: &'a Snapshot) -> Result<&'a Entry, Problem> {
    snapshot.catalog().resolve(&case.skill).ok_or_else(|| {
        let Case { prompt, skill, .. } = case;
        let cause = format!("the case {prompt:?} is about {skill:?}, which is no listed skill");
        Problem::error("unknown-skill", cause, "correct the name, or enable the skill")
            .on_line(case.line)
    })
}
