//! `skillbook state adopt`

use std::path::Path;

use anyhow::ensure;
use serde_json::json;
use skillbook::Skillbook;
use skills_core::text::counted;

use crate::{
    app::App,
    consent,
    exit::{Answer, Outcome},
    output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Adopt {
    /// Where the project was [default: list the projects whose folders are gone]
    path: Option<String>,
    /// Do not ask, though there is still a folder at that path
    #[arg(long, short)]
    yes: bool,
}

impl Adopt {
    pub(super) async fn run(&self, app: &App, book: &Skillbook) -> Outcome {
        let Some(path) = &self.path else { return list(app, book).await };
        let question = format!("{path} still exists. Take its records away from it for good?");
        ensure!(
            self.yes || !Path::new(path).exists() || consent::agrees(&question)?,
            "nothing was adopted; {path} still exists and would lose its records, so confirm it \
             on a terminal or with --yes"
        );
        let adopted = book.maintenance().adopt(&app.speaker(), path).await?;
        if adopted.left > 0 {
            output::warning(&format!(
                "{} stayed behind, since this project has a different stored skill, list or mark \
                 of the same name; remove that, and adopt again",
                counted(adopted.left.try_into()?, "record")
            ));
        }
        if app.json {
            output::json(&json!({"ok": true, "records": adopted.records, "left": adopted.left}))?;
        } else {
            let records = counted(adopted.records.try_into()?, "record");
            output::text(&format!("Adopted {records} from {path}."))?;
        }
        Ok(Answer::Yes)
    }
}

async fn list(app: &App, book: &Skillbook) -> Outcome {
    let projects = book.maintenance().stranded_projects().await?;
    if app.json {
        output::json(&json!({"projects": projects}))?;
    } else if projects.is_empty() {
        output::note("Every project that has records is still in its place.");
    } else {
        let zone = book.time_zone();
        let rows = projects.into_iter().map(|project| {
            let day = project.last_seen.map(|at| zone.to_datetime(at).date().to_string());
            [project.records.to_string(), day.unwrap_or_default(), project.path]
        });
        output::table(["RECORDS", "LAST SEEN", "WAS AT"], rows)?;
        output::note("In a project's new place, run `skillbook state adopt PATH`.");
    }
    Ok(Answer::Yes)
}
