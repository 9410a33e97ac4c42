//! `skillbook learn`

mod examples;
pub(super) mod history;
mod offer;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde_json::json;
use skillbook::{Taught, skills_feedback::lesson::MAX_LESSONS};
use skills_core::text::{counted, shorten};

pub(super) use self::offer::Offer;
use self::{
    examples::Examples,
    history::{Run, Sources, amount},
};
use super::embed;
use crate::{
    app::App,
    consent,
    exit::{Answer, Outcome},
    output,
};

/// A file for another library would otherwise bury the result in warnings.
const MAX_WARNINGS: usize = 10;

/// The options that only a reading of transcripts takes.
const FOR_TRANSCRIPTS: [&str; 5] = ["host", "all", "dry_run", "no_model", "max_calls"];

#[derive(Debug, clap::Args)]
pub(crate) struct Learn {
    #[command(flatten)]
    sources: Sources,
    /// Say what would be kept, and keep nothing
    #[arg(long)]
    dry_run: bool,
    /// Ask no model, though one is configured
    #[arg(long)]
    no_model: bool,
    /// The most calls to the model [default: as many as in a dream]
    #[arg(long, value_name = "N", conflicts_with = "no_model")]
    max_calls: Option<usize>,
    /// Learn from JSON lines such as {"text": "still a 500", "skills": ["debugging"]}, or - for
    /// standard input, and not from transcripts
    #[arg(long, value_name = "FILE", conflicts_with_all = FOR_TRANSCRIPTS)]
    examples: Option<PathBuf>,
    /// Erase every lesson and kept prompt, and all that came from transcripts, of every project
    #[arg(long, conflicts_with = "examples", conflicts_with_all = FOR_TRANSCRIPTS)]
    forget: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

impl Learn {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        if let Some(file) = &self.examples {
            return teach(app, file).await;
        }
        if self.forget {
            return forget(app, self.yes).await;
        }
        let max_calls = if self.no_model { Some(0) } else { self.max_calls };
        let run = Run { is_dry: self.dry_run, is_agreed: self.yes, max_calls };
        history::learn(app, &self.sources, run).await
    }
}

async fn teach(app: &App, file: &Path) -> Outcome {
    let Examples { examples, lines } = Examples::read(file).context("nothing was learned")?;
    let book = app.open().await?;
    let taught = book.learning().teach(&app.speaker(), examples).await?;
    warn(&taught, &lines);
    embed::first_run(&book).await;
    if app.json {
        let unknown: Vec<_> = taught.unknown.iter().map(|unknown| &unknown.name).collect();
        output::json(&json!({
            "learned": taught.learned,
            "skipped": taught.skipped.len(),
            "dropped": taught.dropped,
            "unknown": unknown,
        }))?;
    } else {
        output::text(&format!("Learned {}.", counted(taught.learned, "example")))?;
    }
    Ok(Answer::Yes)
}

/// `lines` has the line number of each example.
fn warn(taught: &Taught, lines: &[usize]) {
    for unknown in taught.unknown.iter().take(MAX_WARNINGS) {
        let remedy = match &unknown.nearest {
            Some(nearest) => format!("the closest is {nearest}"),
            None => "`skillbook list` shows them all".to_owned(),
        };
        let name = shorten(&unknown.name, 100);
        output::warning(&format!("line {}: no skill {name:?}; {remedy}", lines[unknown.example]));
    }
    if taught.unknown.len() > MAX_WARNINGS {
        let more = counted(taught.unknown.len() - MAX_WARNINGS, "more unknown name");
        output::note(&format!("and {more}; --json lists all"));
    }
    if let Some(first) = taught.skipped.first() {
        output::warning(&format!(
            "left out {} with no text or no known skill, the first on line {}",
            counted(taught.skipped.len(), "example"),
            lines[*first],
        ));
    }
    warn_of_dropped(taught.dropped);
}

fn warn_of_dropped(dropped: u64) {
    if dropped > 0 {
        output::warning(&format!(
            "at most {MAX_LESSONS} lessons are kept, so the oldest {dropped} went"
        ));
    }
}

async fn forget(app: &App, is_agreed: bool) -> Outcome {
    let book = app.open().await?;
    let question =
        "Erase every lesson and kept prompt, and all that came from transcripts, for good?";
    ensure!(
        is_agreed || consent::agrees(question)?,
        "nothing was erased; it cannot be undone, so confirm it on a terminal or with --yes"
    );
    let forgotten = book.learning().history().forget(&app.speaker()).await?;
    if app.json {
        output::json(&json!({
        "ok": true,
        "forgotten": forgotten.lessons,
        "uses": forgotten.uses,
        "corrections": forgotten.corrections,
        }))?;
    } else {
        output::text(&format!(
            "Erased {}, and {} and {} from transcripts.",
            counted(forgotten.lessons, "lesson"),
            amount(forgotten.uses, "use"),
            amount(forgotten.corrections, "correction")
        ))?;
    }
    Ok(Answer::Yes)
}
