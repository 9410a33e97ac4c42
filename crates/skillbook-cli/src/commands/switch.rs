//! `skillbook pin`, `enable` and `disable`

use anyhow::{Result, bail, ensure};
use skillbook::{Skillbook, skills_registry::Action};
use skills_core::{Lookup, Scope};

use super::changed;
use crate::{app::App, exit::Outcome, following};

#[derive(Debug, clap::Args)]
pub(crate) struct Pin {
    /// The skill
    name: String,
    /// Take the pin away
    #[arg(long)]
    off: bool,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Switch {
    /// The skills
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// In this project only
    #[arg(long)]
    project: bool,
}

impl Pin {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        changed::perform(app, Action::Pin { name: self.name, pinned: !self.off }).await
    }
}

impl Switch {
    pub(crate) async fn disable(self, app: &App) -> Outcome {
        let book = app.open().await?;
        let scope = self.scope(&book)?.unwrap_or(Scope::USER);
        let action = Action::DisableAll { names: self.names.clone(), scope };
        let outcome = book.changes().perform(&app.speaker(), action).await?;
        let answer = changed::report(app, &outcome)?;
        following::disabled_skills(&book, skillbook_hosts::ALL, &self.names).await;
        Ok(answer)
    }

    pub(crate) async fn enable(self, app: &App) -> Outcome {
        let book = app.open().await?;
        let action = Action::EnableAll { names: self.names.clone(), scope: self.scope(&book)? };
        let outcome = book.changes().perform(&app.speaker(), action).await?;
        following::disabled_skills(&book, skillbook_hosts::ALL, &self.names).await;
        let catalog = book.catalog().await;
        let records = book.changes().registry().snapshot().await?;
        let mut left = Vec::new();
        for name in &self.names {
            let Lookup::Disabled(entry) = catalog.find(name) else { continue };
            let remedy = if records.disabled().any(|(listed, _)| listed == entry.name()) {
                " for every project; enable it without --project"
            } else {
                "; take it off `disabled` in the configuration file"
            };
            left.push(format!("{name} is still disabled{remedy}"));
        }
        ensure!(left.is_empty(), "{}", left.join("\n"));
        changed::report(app, &outcome)
    }

    fn scope(&self, book: &Skillbook) -> Result<Option<Scope>> {
        let scopes = [book.records().scope(), &book.changes().registry().config().folder_scope];
        match scopes.into_iter().find(|scope| **scope != Scope::USER) {
            _ if !self.project => Ok(None),
            Some(project) => Ok(Some(project.clone())),
            None => bail!("there is no project here; run this in a repository, or drop --project"),
        }
    }
}
