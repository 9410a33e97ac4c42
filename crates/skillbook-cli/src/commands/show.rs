//! `skillbook show`

use anyhow::{Result, bail};
use serde::Serialize;
use skills_core::{Catalog, Entry, Lookup, text::one_line};

use super::facts::{Facts, remarks};
use crate::{
    app::App,
    exit::{Answer, Outcome},
    output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Show {
    /// The skill's name, alias or category/name
    name: String,
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    facts: Facts<'a>,
    body: &'a str,
    resources: Vec<String>,
}

impl Show {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let catalog = app.open().await?.catalog().await;
        let entry =
            find(&catalog, &self.name).inspect_err(|_| output::failures(catalog.problems()))?;
        if app.json {
            let (facts, resources) = (Facts::of(entry), entry.resources());
            output::json(&Shown { facts, body: entry.body(), resources })?;
        } else {
            output::text(&format!("{}\n{}", heading(entry), entry.body()))?;
            output::asides(catalog.problems().iter().filter(|p| Some(&*p.path) == entry.path()));
        }
        Ok(Answer::Yes)
    }
}

pub(super) fn find<'a>(catalog: &'a Catalog, name: &str) -> Result<&'a Entry> {
    match catalog.find(name) {
        Lookup::Found(entry) => Ok(entry),
        Lookup::Disabled(entry) => {
            bail!("the skill {0} is disabled; `skillbook enable {0}` brings it back", entry.name())
        }
        Lookup::Unknown => {
            let near: Vec<_> = catalog.near(name, |_| true).iter().map(|e| e.label()).collect();
            if near.is_empty() {
                bail!("no skill {name:?}; `skillbook list` shows them all");
            }
            bail!("no skill {name:?}; the closest: {}", near.join(", "))
        }
    }
}

fn heading(entry: &Entry) -> String {
    let usage = entry.notes.usage;
    let last_used =
        usage.last_used.map(|at| format!("{}, last on {}", usage.uses, at.strftime("%F")));
    let fields = [
        ("name", entry.qualified_name().into_owned()),
        ("description", entry.description().to_owned()),
        ("source", entry.layer.to_string()),
        ("path", entry.path().map(|path| path.display().to_string()).unwrap_or_default()),
        ("status", remarks(entry).join("; ")),
        ("see also", entry.meta().see_also.join(", ")),
        ("resources", entry.resources().join(", ")),
        ("uses", last_used.unwrap_or_default()),
    ];
    let given = fields.iter().filter(|(_, value)| !value.is_empty());
    given.map(|(label, value)| format!("{label:<13}{}\n", one_line(value))).collect()
}
