//! The part of `setup` that offers semantic recall, and switches it on.

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use skillbook::{Config, Environment};
use skillbook_hosts::settings::SettingsFile;
use skills_core::text::counted;

use crate::{
    app::App,
    consent,
    exit::{Answer, Outcome},
    output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Offer {
    /// Download the embedding model and switch semantic recall on, without asking
    #[arg(long, conflicts_with = "remove")]
    semantic: bool,
    /// Do not offer semantic recall
    #[arg(long, conflicts_with = "semantic")]
    no_semantic: bool,
}

impl Offer {
    /// Downloads only after a yes, or with the flag. All that it says goes to standard error.
    pub(crate) async fn make(&self, app: &App, dry_run: bool) -> Outcome {
        if self.semantic && dry_run {
            let file = config_file(app)?;
            let file = file.display();
            output::note(&format!("Would get the embedding model, and switch it on in {file}"));
        } else if self.semantic || (!dry_run && self.is_accepted(app)?) {
            switch_on(app).await?;
        }
        Ok(Answer::Yes)
    }

    fn is_accepted(&self, app: &App) -> Result<bool> {
        if self.no_semantic || app.json || !cfg!(feature = "semantic") || is_decided(app) {
            return Ok(false);
        }
        let config = Config::load(&Environment::current(), app.config.as_deref())?;
        if consent::has_terminal() && ask(&config)? {
            return Ok(true);
        }
        output::note("Recall goes by words. Run this with --semantic to add an embedding model.");
        Ok(false)
    }
}

/// Whether the user has set `semantic` already, to either value.
fn is_decided(app: &App) -> bool {
    let own = Config::user_file(&Environment::current());
    own.iter().chain(&app.config).any(|file| setting(file).is_some())
}

fn setting(file: &Path) -> Option<bool> {
    SettingsFile::open_toml(file).ok()?.value().ok()?["recall"]["semantic"].as_bool()
}

/// Only a typed yes agrees.
fn ask(config: &Config) -> io::Result<bool> {
    let model = config.recall.model.as_deref().unwrap_or("a model of 91 MB from Hugging Face");
    output::note("Semantic recall also finds skills that a message describes in other words.");
    output::note(&format!("It needs {model}, which then runs on this machine."));
    let answer = consent::line("Get it, and switch semantic recall on? [y/N]")?;
    Ok(matches!(answer.unwrap_or_default().to_lowercase().as_str(), "y" | "yes"))
}

/// The setting is written last, so that a failure leaves recall as it was.
async fn switch_on(app: &App) -> Result<()> {
    let book = app.open_with(|config| config.recall.semantic = true).await?;
    let embedded = book.embeddings().embed(super::bars()).await?;

    let mut file = SettingsFile::open_toml(&config_file(app)?)?;
    file.set(&["recall", "semantic"], true.into())?;
    file.save()?;
    let embedded = counted(embedded, "skill");
    let path = file.path().display();
    output::note(&format!("Embedded {embedded}. Semantic recall is switched on in {path}"));
    Ok(())
}

/// The file whose settings win, and that the agent's hook will read.
fn config_file(app: &App) -> Result<PathBuf> {
    let environment = Environment::current();
    let named = app.config.as_ref().map(|file| environment.resolve(file));
    let file = named.or_else(|| Config::user_file(&environment));
    file.context("there is no folder for your configuration; name a file with --config")
}
