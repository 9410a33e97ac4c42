//! `skillbook new`, `export` and `delete`

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde_json::json;
use skillbook::{
    Skillbook,
    skills_recall::TriggerTests,
    skills_registry::{Action, Bundle, template},
};
use skills_core::{Catalog, Entry, HiddenBy, Layer, Lookup, SkillName};

use super::{changed, show};
use crate::{
    app::App,
    exit::{Answer, Outcome, WrongUsage},
    output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct New {
    /// Lowercase letters, digits and hyphens
    name: String,
    /// The folder to file it under, such as git or ops/deploy
    #[arg(long)]
    category: Option<String>,
    /// What it does and when to use it
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Export {
    /// The skill
    name: String,
    /// A file for its Markdown, - for standard output, or FOLDER/ for its resources too
    file: PathBuf,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Delete {
    /// The skill's exact name, or category/name
    name: String,
}

impl New {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let (book, name) = (app.open().await?, SkillName::portable(&self.name)?);
        let text = template(&name, self.description.as_deref());
        let tests = TriggerTests::starter(&first_prompt(&name, self.description.as_deref()));
        let category = self.category;
        let action = Action::CreateWithTests { name: self.name, category, text, tests };
        let outcome = book.changes().perform(&app.speaker(), action).await?;
        changed::report(app, &outcome)?;
        locate(&book, &book.catalog().await, &name);
        Ok(Answer::Yes)
    }
}

/// A message that should recall a new skill, from the little that is known of it.
fn first_prompt(name: &str, description: Option<&str>) -> String {
    match description {
        Some(text) => text.strip_prefix("Use when ").unwrap_or(text).to_owned(),
        None => name.replace('-', " "),
    }
}

impl Export {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let catalog = app.open().await?.catalog().await;
        let entry = match catalog.find(&self.name) {
            Lookup::Disabled(entry) => entry,
            _ => show::find(&catalog, &self.name)?,
        };
        export(app, entry, &self.file)
    }
}

impl Delete {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        changed::perform(app, Action::Delete { name: self.name }).await
    }
}

pub(super) fn export(app: &App, entry: &Entry, file: &Path) -> Outcome {
    if file.as_os_str() == "-" {
        if app.json {
            return Err(WrongUsage("--json needs a file to export to".into()).into());
        }
        // The exact bytes are for a pipe. A terminal gets no control characters.
        if console::user_attended() {
            output::text(entry.text())?;
        } else {
            io::stdout().write_all(&entry.source()?)?;
        }
        return Ok(Answer::Yes);
    }
    Bundle::export(entry, file)?;
    if app.json {
        output::json(&json!({"ok": true, "skill": entry.label(), "path": file.to_string_lossy()}))?;
    } else {
        output::text(&format!("Exported {} to {}.", entry.label(), file.display()))?;
    }
    if file.is_file() && !entry.resources().is_empty() {
        output::note("Its resources were left out. To get them too, export to FOLDER/.");
    }
    Ok(Answer::Yes)
}

/// Whether this is the shared skill of that name in the place where new ones go.
pub(super) fn is_written(book: &Skillbook, entry: &Entry, name: &str) -> bool {
    let folder = &book.changes().registry().config().folder;
    let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let is_in_folder = |path: &Path| real(path).starts_with(real(folder));
    entry.name() == name
        && (entry.layer == Layer::Database || entry.path().is_some_and(is_in_folder))
}

/// Says where a skill that was just written is, or why it is not the one in use.
pub(super) fn locate(book: &Skillbook, catalog: &Catalog, name: &str) {
    let is_ours = |entry: &Entry| is_written(book, entry, name);
    if let Some(entry) = catalog.get(name).filter(|entry| is_ours(entry)) {
        if let Some(path) = entry.path() {
            output::note(&format!("It is at {}.", output::short_path(path).display()));
            output::asides(catalog.problems().iter().filter(|problem| problem.path == path));
        }
    } else if let Some(hidden) = catalog.hidden().iter().find(|hidden| is_ours(&hidden.entry)) {
        output::warning(&match (hidden.by, catalog.get(name)) {
            (HiddenBy::Disabling, _) | (_, None) => format!("{name} is on a disabled list"),
            (_, Some(other)) => format!("the {} skill {name} is used instead", other.layer),
        });
    }
}
