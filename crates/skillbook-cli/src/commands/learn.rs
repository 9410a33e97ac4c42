//! `skillbook learn`

mod examples;

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde_json::json;
use skillbook::{Taught, skills_feedback::lesson::MAX_LESSONS};
use skills_core::text::{counted, shorten};

use self::examples::Examples;
use super::embed;
use crate::{
    app::App,
    consent,
    exit::{Answer, Outcome},
    output,
};

/// A file for another library would otherwise bury the result in warnings.
const MAX_WARNINGS: usize = 10;

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
pub(crate) struct Learn {
    /// JSON lines such as {"text": "still a 500", "skills": ["debugging"]}, or - for standard input
    #[arg(long, value_name = "FILE", group = "what")]
    examples: Option<PathBuf>,
    /// Erase every lesson and kept prompt, of every project
    #[arg(long, group = "what")]
    forget: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

impl Learn {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        match &self.examples {
            Some(file) => teach(app, file).await,
            None => forget(app, self.yes).await,
        }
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
    if taught.dropped > 0 {
        let dropped = taught.dropped;
        output::warning(&format!(
            "at most {MAX_LESSONS} lessons are kept, so the oldest {dropped} went"
        ));
    }
}

async fn forget(app: &App, is_agreed: bool) -> Outcome {
    let book = app.open().await?;
    let question = "Erase the lessons and kept prompts of every project for good?";
    ensure!(
        is_agreed || consent::agrees(question)?,
        "nothing was erased; it cannot be undone, so confirm it on a terminal or with --yes"
    );
    let forgotten = book.learning().forget_lessons(&app.speaker()).await?;
    if app.json {
        output::json(&json!({"ok": true, "forgotten": forgotten}))?;
    } else {
        output::text(&format!("Erased {}.", counted(forgotten, "lesson")))?;
    }
    Ok(Answer::Yes)
}
