//! `skillbook pin`, `enable` and `disable`

use anyhow::{Result, bail};
use skillbook::{Skillbook, skills_registry::Action};
use skills_core::{Lookup, Scope};

use super::changed;
use crate::{app::App, exit::Outcome};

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
    /// The skill
    name: String,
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
        let action = Action::Disable { name: self.name, scope };
        changed::report(app, &book.perform(&app.speaker(), action).await?)
    }

    pub(crate) async fn enable(self, app: &App) -> Outcome {
        let (book, name) = (app.open().await?, &self.name);
        let action = Action::Enable { name: name.clone(), scope: self.scope(&book)? };
        let outcome = book.perform(&app.speaker(), action).await?;
        if let Lookup::Disabled(entry) = book.catalog().await.find(name) {
            if book.registry().snapshot().await?.disabled().any(|(name, _)| name == entry.name()) {
                bail!("{name} is still disabled for every project; enable it without --project");
            }
            bail!("{name} is still disabled; take it off `disabled` in the configuration file");
        }
        changed::report(app, &outcome)
    }

    fn scope(&self, book: &Skillbook) -> Result<Option<Scope>> {
        let scopes = [book.scope(), &book.registry().config().folder_scope];
        match scopes.into_iter().find(|scope| **scope != Scope::USER) {
            _ if !self.project => Ok(None),
            Some(project) => Ok(Some(project.clone())),
            None => bail!("there is no project here; run this in a repository, or drop --project"),
        }
    }
}
