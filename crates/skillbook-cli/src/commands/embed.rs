//! `skillbook embed`, and the same first run for the commands that rank.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;
use skillbook::{Progress, Skillbook};
use skills_core::text::counted;

use crate::{
    app::App,
    exit::{Answer, Outcome},
    output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Embed {}

impl Embed {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let embedded = app.open().await?.embed(progress()).await?;
        if app.json {
            output::json(&json!({"embedded": embedded}))?;
        } else {
            let embedded = counted(embedded, "skill");
            output::text(&format!("Embedded {embedded}. Semantic recall is ready."))?;
        }
        Ok(Answer::Yes)
    }
}

/// Waits until semantic recall is ready, if it is on. A hook must not call this.
pub(crate) async fn first_run(book: &Skillbook) {
    if book.is_semantic() && book.config().addons.skills {
        // A failure comes back among the problems of whatever ranks next.
        let _ = book.embed(progress()).await;
    }
}

/// Draws a bar for each stage on a terminal, and elsewhere says once that the stage began.
fn progress() -> impl FnMut(Progress) + Send {
    let mut stage: Option<(&str, ProgressBar)> = None;
    move |progress| {
        let (title, counts, done, total) = match progress {
            Progress::Downloading { done, total } => {
                ("Downloading the embedding model", "{bytes}/{total_bytes}", done, total)
            }
            Progress::Embedding { done, total } => {
                ("Embedding skills", "{pos}/{len}", done as u64, Some(total as u64))
            }
            _ => return,
        };
        stage.take_if(|(current, _)| *current != title);
        stage.get_or_insert_with(|| (title, bar(title, counts, total))).1.set_position(done);
    }
}

fn bar(title: &str, counts: &str, total: Option<u64>) -> ProgressBar {
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    if bar.is_hidden() {
        output::note(&format!("{title} for semantic recall."));
    }
    if let Ok(style) =
        ProgressStyle::with_template(&format!("{title} {{wide_bar}} {counts} {{eta}}"))
    {
        bar.set_style(style);
    }
    bar.with_finish(ProgressFinish::AndClear)
}
