//! `skillbook memory`

use std::{io::Write, path::PathBuf};

use serde_json::{Value, json};
use skillbook::{Skillbook, skills_memory::Record};
use skills_core::text::{counted, one_line};

use crate::{
    app::App,
    consent,
    exit::{Answer, Outcome},
    output,
    private_file::PrivateFile,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Memory {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// List the speaker's facts, oldest first (the default)
    List,
    /// Write the speaker's facts as JSON
    Export {
        /// The file to write [default: standard output]
        file: Option<PathBuf>,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
    },
    /// Erase the speaker for good: their facts, feedback, kept prompts and lessons, in every project
    Erase {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

impl Memory {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let (book, speaker) = (app.open().await?, app.speaker().id);
        let file = match self.action.unwrap_or(Action::List) {
            Action::Erase { yes } => return erase(app, &book, &speaker, yes).await,
            Action::List if !app.json => return list(&book, &speaker).await,
            Action::Export { file: Some(path), force } if path.as_os_str() != "-" => {
                Some((PrivateFile::create(&path, force)?, path))
            }
            Action::List | Action::Export { .. } => None,
        };
        let facts = book.memory().list(&speaker).await?;
        let document: Value = json!({"speaker": speaker, "facts": facts});
        let Some((file, path)) = file else {
            output::json(&document)?;
            return Ok(Answer::Yes);
        };
        writeln!(file.handle()?, "{document:#}")?;
        file.keep()?;
        if app.json {
            output::json(&json!({"ok": true, "facts": facts.len()}))?;
        } else {
            output::text(&format!(
                "Wrote {} to {}.",
                counted(facts.len(), "fact"),
                path.display()
            ))?;
        }
        Ok(Answer::Yes)
    }
}

async fn list(book: &Skillbook, speaker: &str) -> Outcome {
    let (facts, zone) = (book.memory().list(speaker).await?, book.time_zone());
    let row = |Record { fact, added_at, .. }: &Record| {
        [
            zone.to_datetime(*added_at).date().to_string(),
            fact.kind().to_string(),
            fact.text().into(),
        ]
    };
    if facts.is_empty() {
        output::note(&format!("Nothing is remembered about {}.", one_line(speaker)));
    } else {
        output::table(["ADDED", "KIND", "FACT"], facts.iter().map(row))?;
    }
    Ok(Answer::Yes)
}

async fn erase(app: &App, book: &Skillbook, speaker: &str, is_agreed: bool) -> Outcome {
    let name = one_line(speaker);
    let question =
        format!("Erase the facts, feedback, kept prompts and lessons of {name} for good?");
    anyhow::ensure!(
        is_agreed || consent::agrees(&question)?,
        "nothing was erased; it cannot be undone, so confirm it on a terminal or with --yes"
    );
    let erased = book.records().erase_speaker(speaker).await?;
    if app.json {
        output::json(&json!({"ok": true, "speaker": speaker, "erased": erased}))?;
    } else {
        let (facts, feedback, prompts) = (erased.facts, erased.feedback, erased.prompts);
        output::text(&format!(
            "Erased {name}: {}, {} of feedback, {} and {}.",
            counted(facts.try_into()?, "fact"),
            counted(feedback.try_into()?, "piece"),
            counted(prompts.try_into()?, "kept prompt"),
            counted(erased.lessons.try_into()?, "lesson"),
        ))?;
    }
    Ok(Answer::Yes)
}
