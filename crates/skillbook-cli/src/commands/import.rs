//! `skillbook import`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;
use skillbook::{
    Skillbook,
    skills_registry::{self, Action, Bundle},
};
use skills_core::{Catalog, Entry, secrets, text::one_line};

use super::{author, changed};
use crate::{
    app::App,
    consent,
    exit::{Answer, Outcome},
    output,
};

/// How many files a note names.
const MAX_NAMED: usize = 12;

#[derive(Debug, clap::Args)]
pub(crate) struct Import {
    /// A Markdown file, a folder that holds SKILL.md, or a .skill or .zip archive of one
    path: PathBuf,
    /// The skill's name [default: that of the file or folder]
    #[arg(long)]
    name: Option<String>,
    /// The folder to file a new skill under
    #[arg(long)]
    category: Option<String>,
    /// Import this path in the skill, though it is hidden, a dependency or like a secret
    #[arg(long, value_name = "PATH")]
    keep: Vec<String>,
    /// Replace a skill of that name without asking
    #[arg(long, short)]
    yes: bool,
}

impl Import {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let book = app.open().await?;
        let bundle = Bundle::read_keeping(&self.path, &self.keep)?;
        let name = self.name.unwrap_or_else(|| bundle.name().unwrap_or_default().to_owned());
        let replaces = written(&book, &book.catalog().await, &name).is_some();
        if replaces && !self.yes && !app.json && consent::has_terminal() {
            confirm(&name)?;
        }

        let category = self.category;
        let action =
            Action::Import { name: name.clone(), category, agent: None, bundle: bundle.clone() };
        let outcome = book.changes().perform(&app.speaker(), action).await?;
        changed::report_with(app, &outcome, json!({"left_out": bundle.left_out()}))?;
        let catalog = book.catalog().await;
        author::locate(&book, &catalog, &name);
        if note_left_out(&bundle) {
            output::note("To import one of them all the same, name it with --keep.");
        }
        if let Some(entry) = written(&book, &catalog, &name) {
            note_contents(entry, &bundle);
        }
        if let (true, skills_registry::Outcome::Applied { id, .. }) = (replaces, outcome) {
            output::note(&format!("It replaced a skill, which `skillbook undo {id}` brings back."));
        }
        Ok(Answer::Yes)
    }
}

/// Names what a bundle was read without, and tells whether there was any.
pub(super) fn note_left_out(bundle: &Bundle) -> bool {
    let left_out = bundle.left_out().iter();
    let named: Vec<_> = left_out.map(|it| format!("{} ({})", it.path, it.reason)).collect();
    if !named.is_empty() {
        output::note(&format!("Left out: {}.", listed(&named)));
    }
    !named.is_empty()
}

/// The skill of this name where imports go, listed or not.
fn written<'a>(book: &Skillbook, catalog: &'a Catalog, name: &str) -> Option<&'a Entry> {
    let hidden = catalog.hidden().iter().map(|hidden| &hidden.entry);
    let mut all = catalog.get(name).into_iter().chain(hidden);
    all.find(|entry| author::is_written(book, entry, name))
}

fn confirm(name: &str) -> Result<()> {
    let question = format!("Replace the skill {name}? Files that you added to it stay. [y/n]");
    let answer = consent::line(&question)?.unwrap_or_default().to_lowercase();
    ensure!(
        matches!(answer.as_str(), "y" | "yes"),
        "nothing was imported; --name picks another name"
    );
    Ok(())
}

fn note_contents(entry: &Entry, bundle: &Bundle) {
    let mut kept = entry.resources();
    kept.retain(|path| !bundle.has(path));
    if !kept.is_empty() {
        output::note(&format!("Kept, though not in this import: {}.", listed(&kept)));
    }
    if !secrets::find(entry.text()).is_empty() {
        output::warning("its SKILL.md holds what looks like a credential; name a variable instead");
    }
}

fn listed(items: &[String]) -> String {
    let (named, rest) = items.split_at(items.len().min(MAX_NAMED));
    let named = one_line(&named.join(", "));
    if rest.is_empty() { named } else { format!("{named} and {} more", rest.len()) }
}
