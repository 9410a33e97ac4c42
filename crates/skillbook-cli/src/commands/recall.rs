//! `skillbook recall`

use std::io;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skillbook::{
    Snapshot,
    skills_recall::{Pick, Query},
};
use skills_core::Cause;

use super::list::explain_if_empty;
use crate::{
    app::App,
    exit::{Answer, Outcome},
    input, output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Recall {
    /// The message, or - for standard input
    #[arg(required_unless_present = "batch")]
    text: Option<String>,
    /// The most skills to name [default: 3]
    #[arg(short = 'k', long, value_name = "N")]
    limit: Option<usize>,
    /// Rank without abstaining
    #[arg(long)]
    no_floor: bool,
    /// Read JSON lines {"id","text"}, and print {"id","hits"} for each
    #[arg(long, conflicts_with = "text")]
    batch: bool,
}

#[derive(Deserialize)]
struct Question {
    #[serde(default)]
    id: Value,
    text: String,
}

#[derive(Serialize)]
struct Hits {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Value>,
    hits: Vec<Pick>,
}

impl Recall {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let book = app.open().await?;
        let snapshot = super::embed::snapshot(&book).await?;
        let catalog = snapshot.catalog();
        output::failures(&snapshot.problems());
        let limit = self.limit.unwrap_or(book.config().recall.limit);
        let is_on = book.config().addons.skills;
        let hits = |text: &str| if is_on { self.hits(&snapshot, text, limit) } else { Vec::new() };

        let Some(text) = &self.text else { return batch(hits) };
        let hits = hits(&input::text(text)?);
        if app.json {
            output::json(&Hits { id: None, hits })?;
        } else if !is_on {
            output::note("Skills are switched off, under [addons] in the configuration.");
        } else if hits.is_empty() {
            output::note("No skill fits. `--no-floor` shows the nearest ones.");
            explain_if_empty(&book, catalog);
        } else {
            let row = |hit: Pick| {
                let description = catalog.resolve(&hit.name).map_or("", |e| e.description());
                let description = match hit.cause {
                    Cause::SeeAlso(from) => format!("(linked from {from}) {description}"),
                    _ => description.to_owned(),
                };
                [hit.name, output::percent(hit.chance), description]
            };
            output::table(["NAME", "CHANCE", "DESCRIPTION"], hits.into_iter().map(row))?;
        }
        Ok(Answer::Yes)
    }

    fn hits(&self, snapshot: &Snapshot, text: &str, limit: usize) -> Vec<Pick> {
        let query = Query::new(text).limit(limit).with_always_on();
        if self.no_floor { snapshot.nearest(&query) } else { snapshot.picks(&query) }
    }
}

/// Answers each line as it comes. A bad line gets an answer too, so that the two stay in step.
fn batch(hits: impl Fn(&str) -> Vec<Pick>) -> Outcome {
    let mut answer = Answer::Yes;
    let mut stdin = io::stdin().lock();
    for number in 1.. {
        let Some(line) = input::line(&mut stdin)? else { break };
        match line.and_then(|line| question(&line)) {
            Ok(Some(Question { id, text })) => {
                output::json(&Hits { id: Some(id), hits: hits(&text) })?;
            }
            Ok(None) => {}
            Err(error) => {
                let error = format!("line {number} of the input is refused: {error:#}");
                output::error(&error);
                output::json(&json!({"id": null, "hits": [], "error": error}))?;
                answer = Answer::No;
            }
        }
    }
    Ok(answer)
}

/// `None` for a blank line.
fn question(line: &str) -> anyhow::Result<Option<Question>> {
    if line.trim().is_empty() {
        return Ok(None);
    }
    serde_json::from_str(line).context(r#"it is not like {"id": 1, "text": "a message"}"#).map(Some)
}
