//! The part of `setup` that offers to learn from the host's transcripts.

use anyhow::Result;
use skillbook::Environment;
use skillbook_hosts::{Host, history::Selection};

use super::history::{self, Sources};
use crate::{app::App, consent, output};

#[derive(Debug, clap::Args)]
#[group(id = "history_offer")]
pub(crate) struct Offer {
    /// Learn from the agent's transcripts of this project, without asking
    #[arg(long, conflicts_with = "remove")]
    learn: bool,
    /// Do not offer to learn from transcripts
    #[arg(long, conflicts_with = "learn")]
    no_learn: bool,
}

impl Offer {
    /// No transcript is opened before a yes, or without the flag, and no model is asked. All that
    /// it says goes to standard error.
    pub(crate) async fn make(
        &self,
        app: &App,
        host: &'static dyn Host,
        dry_run: bool,
    ) -> Result<()> {
        if self.learn && dry_run {
            output::note(&format!(
                "Would learn from {}'s transcripts of this project",
                host.name()
            ));
        }
        if dry_run || self.no_learn || !(self.learn || is_accepted(app, host).await?) {
            return Ok(());
        }
        let book = app.open().await?;
        let sources = Sources::of_host_here(host);
        let archive = history::archive(app, &book, sources.selection()).await?;
        history::read_and_keep(&archive).await?;
        sources.explain_if_empty(&archive);
        Ok(())
    }
}

async fn is_accepted(app: &App, host: &'static dyn Host) -> Result<bool> {
    // With no home there is nothing to open, so this only asks whether the host's can be read.
    let is_readable = host.transcripts(&Environment::new(".")).is_some();
    if app.json || !app.speaker().may_write() || !is_readable {
        return Ok(false);
    }
    if consent::has_terminal() {
        let book = app.open().await?;
        // The set-up is done, and must not fail for a state that cannot be reached now.
        if !Selection::allowed(&book).await.is_ok_and(|allowed| allowed.only(host).is_empty()) {
            return Ok(false);
        }
        output::note(&format!(
            "Recall can learn from your past sessions with {}. It would keep which skills were \
             used, the messages that led to them, and your corrections, with credentials \
             redacted. The dream would keep that current, and `skillbook learn --forget` erases it.",
            host.name()
        ));
        if consent::agrees("Learn from this project's transcripts?")? {
            return Ok(true);
        }
    }
    output::note("`skillbook learn` teaches recall from your past sessions.");
    Ok(false)
}
