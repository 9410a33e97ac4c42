//! `skillbook eval --model`

use std::{io, num::NonZeroUsize};

use serde_json::json;
use skillbook::{
    Skillbook,
    behaviour::{Options, Outcome, Rates, Report},
    skills_recall::Case,
};
use skills_core::text::{counted, shorten};

use crate::{app::App, commands::chat::required_model, exit, output};

#[derive(Debug, clap::Args)]
pub(super) struct WithModel {
    /// Send each prompt to the configured model, and report what it does
    #[arg(long)]
    pub(super) model: bool,
    /// How often to send each prompt [default: 5]
    #[arg(long, value_name = "N", requires = "model")]
    runs: Option<NonZeroUsize>,
    /// The share, from 0 to 1, that each rate of a case must reach [default: 0.8]
    #[arg(long, value_name = "SHARE", requires = "model", value_parser = share)]
    pass_rate: Option<f64>,
    /// Add nothing to the prompts, so that the model must pick skills from the index
    #[arg(long, requires = "model")]
    no_recall: bool,
}

impl WithModel {
    pub(super) async fn run(&self, app: &App, book: &Skillbook, cases: &[Case]) -> exit::Outcome {
        let mut options = Options::default();
        options.runs = self.runs.map_or(options.runs, NonZeroUsize::get);
        options.pass_rate = self.pass_rate.unwrap_or(options.pass_rate);
        options.recall = !self.no_recall;
        let (model, speaker) = (required_model(book)?, app.speaker());

        let (count, runs) = (counted(cases.len(), "case"), counted(options.runs, "run"));
        output::note(&format!("Trying {count}, with {runs} each."));
        let progress = |outcome: &Outcome| {
            // A closed pipe shows when the totals are printed.
            let _ = show(outcome, app.json);
        };
        let report = book.library().try_cases(model, &speaker, cases, options, progress).await?;
        let Report { cases: tried, rates, untried, .. } = report;

        if untried > 0 {
            let left = counted(untried, "case");
            output::error(&format!("the model kept failing, which left {left} untried"));
        }
        let passed = tried.iter().filter(|outcome| outcome.passed).count();
        if app.json {
            let failed = tried.len() - passed;
            output::json(&json!({
                "cases": tried, "rates": rates, "passed": passed, "failed": failed, "untried": untried,
            }))?;
        } else {
            output::text(&format!("{passed} of {count} passed: {}.", listed(&rates)))?;
        }
        Ok((passed == cases.len()).into())
    }
}

fn show(Outcome { case, passed, rates, errors, .. }: &Outcome, wants_json: bool) -> io::Result<()> {
    if !wants_json {
        let verdict = if *passed { "ok:  " } else { "miss:" };
        let should = if case.recalls { "should" } else { "should not" };
        let (prompt, skill, line) = (shorten(&case.prompt, 80), &case.skill, case.line);
        let rates = listed(rates);
        output::text(&format!(
            "{verdict} {prompt:?} {should} load {skill} (line {line})\n      {rates}"
        ))?;
    }
    if let Some(error) = errors.last() {
        output::error(&format!("{} failed: {error}", counted(errors.len(), "run")));
    }
    Ok(())
}

fn listed(rates: &Rates) -> String {
    let rates: Vec<_> = rates.iter().map(|(check, rate)| format!("{check} {rate}")).collect();
    if rates.is_empty() { "no run was answered".to_owned() } else { rates.join(", ") }
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("give a number from 0 to 1, such as 0.8")
}
