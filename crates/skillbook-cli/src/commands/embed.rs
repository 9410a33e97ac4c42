//! `skillbook embed`, and the same first run for the commands that rank.

mod offer;

use indicatif::ProgressBar;
use serde_json::json;
use skillbook::{Progress, Skillbook, Snapshot};
use skills_core::{Problem, text::counted};

use crate::{
    app::App,
    exit::{Answer, Outcome},
    output, progress,
};
pub(crate) use offer::Offer;

#[derive(Debug, clap::Args)]
pub(crate) struct Embed {}

impl Embed {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let embedded = app.open().await?.embeddings().embed(bars()).await?;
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
    if book.embeddings().is_on() && book.config().addons.skills {
        // A failure comes back among the problems of whatever ranks next.
        let _ = book.embeddings().embed(bars()).await;
    }
}

/// Has the next turn wait likewise. A hook must not call this either.
pub(crate) fn first_run_in_turn(book: &Skillbook) {
    if book.config().addons.skills {
        book.embeddings().embed_when_needed(bars());
    }
}

/// What keeps semantic recall from working, if it is on. This downloads nothing.
pub(crate) async fn obstacle(book: &Skillbook) -> Option<Problem> {
    if !book.embeddings().is_on() || !book.config().addons.skills {
        return None;
    }
    let problems = book.snapshot().await.ok()?.problems();
    problems.into_iter().find(|problem| problem.code == "semantic-unavailable")
}

/// The skills, ready to be ranked. The first time, that can take a while.
pub(crate) async fn snapshot(book: &Skillbook) -> skillbook::Result<Snapshot> {
    first_run(book).await;
    progress::during("Indexing skills", book.snapshot()).await
}

/// Draws a bar for each stage on a terminal, and elsewhere says once that the stage began.
fn bars() -> impl FnMut(Progress) + Send {
    let mut stage: Option<(&str, ProgressBar)> = None;
    move |progress| {
        let (title, counts, done, total) = match progress {
            Progress::Downloading { done, total } => {
                ("Downloading the embedding model", "{bytes}/{total_bytes}", done, total)
            }
            Progress::Embedding { done, total } => {
                ("Embedding skills", "{pos}/{len}", done as u64, Some(total as u64))
            }
            Progress::EmbeddingLessons { done, total } => {
                ("Embedding lessons", "{pos}/{len}", done as u64, Some(total as u64))
            }
            _ => return,
        };
        stage.take_if(|(current, _)| *current != title);
        stage.get_or_insert_with(|| (title, bar(title, counts, total))).1.set_position(done);
    }
}

fn bar(title: &str, counts: &str, total: Option<u64>) -> ProgressBar {
    let bar = progress::bar(&format!("{title} {{wide_bar}} {counts} {{eta}}"), total);
    if bar.is_hidden() {
        output::note(&format!("{title} for semantic recall."));
    }
    bar
}
