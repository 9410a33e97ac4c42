//! `skillbook history` and `undo`

use std::io::{self, Write};

use console::Style;
use serde_json::json;
use skillbook::{
    Skillbook,
    skills_registry::{Logged, Status, Unfinished},
};
use skills_core::{Hidden, Origin};

use super::changed::Listed;
use crate::{
    app::App,
    consent,
    exit::{Answer, Outcome},
    following, output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct History {
    /// Only the changes to this skill
    name: Option<String>,
    /// Show what one change did
    #[arg(long, value_name = "ID", conflicts_with = "name")]
    diff: Option<i64>,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Undo {
    /// The change, as `history` numbers it [default: the latest, or all of the latest dream]
    id: Option<i64>,
}

impl History {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let book = app.open().await?;
        if let Some(id) = self.diff {
            let diff = book.changes().registry().diff(id).await?;
            if app.json {
                output::json(&json!({"id": id, "diff": diff}))?;
            } else {
                write!(io::stdout(), "{}", consent::coloured(&diff, &Style::new()))?;
            }
            return Ok(Answer::Yes);
        }
        let changes = match &self.name {
            Some(name) => changes_to(&book, name).await?,
            None => book.changes().registry().history(None).await?,
        };
        let mut unfinished = book.changes().registry().unfinished().await?;
        if let Some(name) = &self.name {
            unfinished.retain(|it| it.change.skills.contains(name));
        }
        if app.json {
            let mut document = json!({"changes": listed(&changes)});
            if !unfinished.is_empty() {
                document["unfinished"] = json!(unfinished);
            }
            output::json(&document)?;
        } else if changes.is_empty() {
            output::note("No changes.");
        } else {
            let zone = book.time_zone();
            let rows = changes.iter().map(|change| {
                let at = zone.to_datetime(change.at).strftime("%F %R").to_string();
                let undone = if change.status == Status::Undone { "(undone) " } else { "" };
                [change.id.to_string(), at, author(change), format!("{undone}{}", change.summary)]
            });
            output::table(["ID", "WHEN", "BY", "CHANGE"], rows)?;
        }
        let problems: Vec<_> = unfinished.iter().rev().map(Unfinished::problem).collect();
        output::asides(&problems);
        Ok(Answer::Yes)
    }
}

impl Undo {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let book = app.open().await?;
        let undone = book.changes().undo(&app.speaker(), self.id).await?;
        let is_whole = undone.refusals.is_empty();
        if app.json {
            let changes = listed(&undone.reverted);
            output::json(
                &json!({"ok": is_whole, "changes": changes, "refusals": undone.refusals}),
            )?;
        } else {
            for change in &undone.reverted {
                output::text(&format!("Undid change {}: {}.", change.id, change.summary))?;
            }
        }
        undone.refusals.iter().for_each(|refusal| output::error(refusal));
        let changes = undone.reverted.iter();
        let skills: Vec<_> = changes.flat_map(|change| change.skills.clone()).collect();
        following::disabled_skills(&book, skillbook_hosts::ALL, &skills).await;
        following::written_skills(&book).await;
        Ok(is_whole.into())
    }
}

/// The changes to the skill that `name` leads to, and not those to a namesake that it hides.
async fn changes_to(book: &Skillbook, name: &str) -> anyhow::Result<Vec<Logged>> {
    let mut changes = book.changes().registry().history(Some(name)).await?;
    let catalog = book.catalog().await;
    let Some(entry) = catalog.resolve(name) else { return Ok(changes) };
    // History knows a skill by its label, which `category/name` or an alias leads to.
    if changes.is_empty() {
        changes = book.changes().registry().history(Some(&entry.label())).await?;
    }
    for Hidden { entry: other, .. } in catalog.hidden() {
        if other.label() == entry.label() && other.scope != entry.scope {
            changes.retain(|change| change.scope != other.scope);
        }
    }
    Ok(changes)
}

fn listed(changes: &[Logged]) -> Vec<Listed<'_, Logged>> {
    changes.iter().map(|change| Listed::new(change, change)).collect()
}

fn author(change: &Logged) -> String {
    match (change.origin, &change.agent) {
        (Origin::Person, _) => change.speaker.clone(),
        (Origin::Dream, _) => "dream".to_owned(),
        (_, Some(agent)) => format!("agent {agent}"),
        (_, None) => "agent".to_owned(),
    }
}
