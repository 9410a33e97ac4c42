//! `skillbook add` and `update`

mod fetching;
mod show;

use std::{pin::pin, sync::Arc, time::Duration};

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::json;
use skillbook::{
    Effects, Preview, skills_registry,
    skills_supply::{self, Planned, Request, Side},
};

use self::fetching::{Fetching, interruption};
use super::facts::Needs;
use crate::{app::App, consent, exit::Outcome, output};

/// How long an interrupted preview gets to stop.
const CLEANUP_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug, clap::Args)]
pub(crate) struct Add {
    /// A repository (owner/repo, a git URL), a folder, or a .skill or .zip file. Append /PATH to
    /// owner/repo for one folder, and #REF for a branch, tag or commit [default: restore what
    /// skills-lock.json names]
    source: Option<String>,
    /// Only this skill. Repeatable
    #[arg(long = "skill", value_name = "NAME")]
    names: Vec<String>,
    /// Take the place of a skill of the same name that came from elsewhere
    #[arg(long, requires = "source")]
    replace: bool,
    #[command(flatten)]
    options: Options,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Update {
    /// The skills [default: all that skills-lock.json names]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    options: Options,
}

#[derive(Debug, clap::Args)]
struct Options {
    /// Show the preview, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Apply it without asking. High findings and conflicts still stop a skill
    #[arg(long, short)]
    yes: bool,
    /// Accept a high finding, named as CODE or SKILL:CODE. Repeatable
    #[arg(long, value_name = "FINDING")]
    allow: Vec<String>,
    /// Where your edits and the source's changes conflict, take this side
    #[arg(long, value_name = "SIDE")]
    prefer: Option<Preference>,
    /// Show the files of new skills too, and not only what changes in installed ones
    #[arg(long)]
    diff: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Preference {
    /// Your edits
    Mine,
    /// The source's changes
    Theirs,
}

/// A skill as JSON. Scripts rely on `name`, `status`, `findings` and `takes_from`.
#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    planned: &'a Planned,
    #[serde(flatten)]
    effects: &'a Effects,
    missing: Needs<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

impl Add {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let mut request = self.source.map_or_else(Request::restore, Request::add);
        request.skills = self.names;
        request.replace = self.replace;
        self.options.run(app, request).await
    }
}

impl Update {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let mut request = Request::update();
        request.skills = self.names;
        self.options.run(app, request).await
    }
}

impl Options {
    async fn run(&self, app: &App, mut request: Request) -> Outcome {
        request.allow.clone_from(&self.allow);
        request.prefer = self.prefer.map(Side::from);
        let book = app.open().await?;
        let speaker = app.speaker();
        let fetching = Arc::new(Fetching::new());
        let supply = book.supply().monitored(fetching.clone());

        let mut interrupted = pin!(interruption()?);
        let mut previewing = pin!(supply.preview(&speaker, request));
        let preview = tokio::select! {
            // The same signal ends git, whose failure is then of no interest.
            biased;
            () = &mut interrupted => {
                fetching.cancel();
                // It removes what it has fetched before it ends. Ranking has nothing to remove.
                let _ = tokio::time::timeout(CLEANUP_TIMEOUT, previewing).await;
                Err(skills_supply::Error::Cancelled.into())
            }
            preview = &mut previewing => preview,
        };
        fetching.clear();
        let preview = preview?;

        let mut document = self.document(&preview);
        if !app.json {
            let shown = show::preview(&preview, |planned| self.shows_diff(planned));
            // A closed pipe ends the program with status 0, which must not pass for a change made.
            if !self.yes {
                shown?;
            }
        }
        let is_stopped = preview.skills().any(|(planned, _)| planned.status.is_stopped());
        let is_due = !self.dry_run && !preview.is_empty();
        let is_declined = is_due && !self.is_confirmed(app, &preview, interrupted).await?;
        if is_due && !is_declined {
            let outcome = supply.apply(&speaker, preview).await?;
            if let skills_registry::Outcome::Applied { id, summary } = outcome {
                document["change"] = id.into();
                if !app.json {
                    show::applied(id, &summary)?;
                }
            }
        } else if !app.json && !is_declined {
            show::not_applied(&preview)?;
        }

        let is_ok = !is_stopped && !is_declined;
        if app.json {
            document["ok"] = is_ok.into();
            output::json(&document)?;
        }
        Ok(is_ok.into())
    }

    /// Says so if the answer is no.
    async fn is_confirmed(
        &self,
        app: &App,
        preview: &Preview,
        interrupted: impl Future<Output = ()>,
    ) -> Result<bool> {
        if self.yes {
            return Ok(true);
        }
        if app.json || !consent::has_terminal() {
            output::note(
                "Nothing was changed, since nobody could be asked. Pass --yes to apply it.",
            );
            return Ok(false);
        }
        let question = show::question(preview);
        let agrees = tokio::select! {
            () = interrupted => bail!(skills_supply::Error::Cancelled),
            answer = tokio::task::spawn_blocking(move || consent::agrees(&question)) => answer??,
        };
        if !agrees {
            output::note("Nothing was changed.");
        }
        Ok(agrees)
    }

    fn shows_diff(&self, planned: &Planned) -> bool {
        self.diff || !planned.is_new()
    }

    fn document(&self, preview: &Preview) -> serde_json::Value {
        let mut skills = Vec::new();
        for (planned, effects) in preview.skills() {
            let diff = self.shows_diff(planned).then(|| planned.diff());
            let missing = effects.missing.as_ref().map(Needs::unmet).unwrap_or_default();
            skills.push(Listed { planned, effects, missing, diff });
        }
        json!({"skills": skills, "broken_tests": preview.broken_tests(), "change": null})
    }
}

impl From<Preference> for Side {
    fn from(preference: Preference) -> Self {
        match preference {
            Preference::Mine => Self::Mine,
            Preference::Theirs => Self::Theirs,
        }
    }
}
