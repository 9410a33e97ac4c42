//! `skillbook list`

use std::io;

use jiff::tz::TimeZone;
use serde::Serialize;
use skillbook::Skillbook;
use skills_core::{Catalog, Entry, Hidden, HiddenBy, Layer, Problem, Registration};

use super::{
    facts::{Facts, remarks},
    ranking::{Order, body_tokens, is_unused},
};
use crate::{
    app::App,
    exit::{Answer, Outcome},
    output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct List {
    /// Show each skill's cost in tokens, and how it was used, offered and ignored
    #[arg(long)]
    usage: bool,
    /// Sort by this, the greatest or latest first. It implies --usage
    #[arg(long, value_name = "KEY")]
    sort: Option<Order>,
    /// List only the skills that were never used. It implies --usage
    #[arg(long)]
    unused: bool,
}

#[derive(Serialize)]
struct Listing<'a> {
    skills: Vec<Facts<'a>>,
    /// Replaced by another skill of the same name.
    shadowed: Vec<Facts<'a>>,
    disabled: Vec<Facts<'a>>,
    /// The crate of each source that is compiled in.
    packages: Vec<&'static str>,
    problems: &'a [Problem],
}

impl List {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let book = app.open().await?;
        let catalog = book.catalog().await;
        let mut entries: Vec<&Entry> = catalog.entries().iter().collect();
        if self.unused {
            entries.retain(|entry| is_unused(entry));
        }
        if let Some(order) = self.sort {
            order.sort(&mut entries);
        }
        if app.json {
            let hidden = |is_disabled| {
                let of_kind = |hidden: &&Hidden| (hidden.by == HiddenBy::Disabling) == is_disabled;
                catalog.hidden().iter().filter(of_kind).map(|h| Facts::of(&h.entry)).collect()
            };
            output::json(&Listing {
                skills: entries.into_iter().map(Facts::of).collect(),
                shadowed: hidden(false),
                disabled: hidden(true),
                packages: Registration::all().into_iter().map(Registration::package).collect(),
                problems: catalog.problems(),
            })?;
        } else if self.usage || self.unused || self.sort.is_some() {
            show_usage(&entries, &book.time_zone())?;
            output::asides(catalog.problems());
        } else {
            output::table(["NAME", "SOURCE", "USES", "DESCRIPTION"], entries.into_iter().map(row))?;
            for hidden in catalog.hidden() {
                output::fitted_line(&why_hidden(hidden, &catalog))?;
            }
            output::asides(catalog.problems());
        }
        explain_if_empty(&book, &catalog);
        Ok(Answer::Yes)
    }
}

pub(super) fn row(entry: &Entry) -> [String; 4] {
    let remarks = remarks(entry).join("; ");
    let remarks = if remarks.is_empty() { remarks } else { format!("({remarks}) ") };
    [
        entry.label().into_owned(),
        entry.layer.to_string(),
        entry.notes.usage.uses.to_string(),
        remarks + entry.description(),
    ]
}

fn show_usage(entries: &[&Entry], zone: &TimeZone) -> io::Result<()> {
    let row = |entry: &&Entry| {
        let notes = &entry.notes;
        let last_used = notes.usage.last_used.map(|at| zone.to_datetime(at).date().to_string());
        [
            entry.label().into_owned(),
            body_tokens(entry).to_string(),
            notes.usage.uses.to_string(),
            last_used.unwrap_or_else(|| "never".to_owned()),
            notes.pushes.count.to_string(),
            notes.pushes.ignored.to_string(),
            entry.layer.to_string(),
        ]
    };
    let header = ["NAME", "TOKENS", "USES", "LAST USED", "OFFERED", "IGNORED", "SOURCE"];
    output::table(header, entries.iter().map(row))
}

fn why_hidden(Hidden { entry, by }: &Hidden, catalog: &Catalog) -> String {
    let place = |entry: &Entry| match entry.path() {
        Some(path) => output::short_path(path).display().to_string(),
        None => format!("the {} skill", entry.layer),
    };
    let winner = catalog.get(entry.name()).map(|winner| format!(", by {}", place(winner)));
    let (name, place) = (entry.qualified_name(), place(entry));
    match by {
        HiddenBy::Disabling => format!("disabled: {name} ({place})"),
        _ => format!("shadowed: {name} ({place}){}", winner.unwrap_or_default()),
    }
}

/// Tells a new user where skills were looked for, and how to add one.
pub(super) fn explain_if_empty(book: &Skillbook, catalog: &Catalog) {
    let hidden = catalog.hidden().iter().map(|hidden| &hidden.entry);
    if catalog.entries().iter().chain(hidden).any(|entry| entry.layer != Layer::BuiltIn) {
        return;
    }
    output::note("No skills found, besides the built-in ones. Looked in:");
    book.library().folders().for_each(|(path, _)| output::note(&format!("  {}", path.display())));
    output::note("Add one with `skillbook new NAME`, or name a folder with `--skills DIR`.");
}
