//! `skillbook dream`

use std::io;

use skillbook::{
    DreamOptions,
    config::ModelCommand,
    skills_feedback::dream::{Action, Ending, Progress, Report, Status},
};
use skills_core::text::counted;

use crate::{
    app::App,
    exit::{Answer, Outcome},
    following, output, progress,
};

/// How many rows one pass gets for what it did not act on.
const MAX_IDLE_ROWS: usize = 10;

#[derive(Debug, clap::Args)]
pub(crate) struct Dream {
    /// Only list the candidates: ask no model, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do nothing unless the agent has been idle, as suits cron
    #[arg(long)]
    if_idle: bool,
}

impl Dream {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let book = app.open().await?;
        if !self.dry_run {
            super::learn::history::catch_up(app, &book).await;
        }
        let mut options = DreamOptions::default();
        (options.dry_run, options.if_idle) = (self.dry_run, self.if_idle);
        let interrupted = async {
            if tokio::signal::ctrl_c().await.is_err() {
                std::future::pending::<()>().await;
            }
        };
        let speaker = app.speaker();
        let learning = book.learning();
        let report = if let Some(command) = book.model_command() {
            let announce = |progress: Progress<'_>| announce(command, progress);
            learning.dream_with_progress(&speaker, options, interrupted, &announce).await?
        } else {
            progress::during("Dreaming", learning.dream_until(&speaker, options, interrupted))
                .await?
        };
        if !self.dry_run {
            following::written_skills(&book).await;
        }
        if app.json {
            output::json(&report)?;
        } else {
            show(&report.actions)?;
            let has_model = book.config().model.name.is_some() || book.model_command().is_some();
            self.explain(&report, has_model);
        }
        Ok(Answer::Yes)
    }

    /// Says why it ended, and what to do next.
    fn explain(&self, report: &Report, has_model: bool) {
        let count = |status| report.actions.iter().filter(|action| action.status == status).count();
        let has_applied = |action: &Action| action.status == Status::Applied && action.id.is_some();
        let ending = match report.ending {
            Ending::NotIdle => "The agent is not idle, so no dream was started.",
            Ending::AlreadyRunning => "Another dream is running in this library.",
            Ending::Stopped => "The dream was stopped early. The next one goes on from here.",
            Ending::OutOfCalls => {
                "The dream reached `dream.max_calls`. The next one goes on from here."
            }
            Ending::ModelDown => "The model kept failing, so the dream ended early.",
            _ if report.actions.is_empty() => "Nothing to do.",
            _ if self.dry_run => "This was a dry run, so nothing was changed.",
            _ if !has_model && count(Status::Candidate) > 0 => {
                "The candidates need a model. To use the agent that you are signed in to, set \
                 `[model]` `command = \"claude\"`, \"codex\" or \"gemini\" in the configuration."
            }
            _ => "",
        };
        if !ending.is_empty() {
            output::note(ending);
        }
        if count(Status::Proposed) > 0 {
            let proposals = counted(count(Status::Proposed), "proposal");
            output::note(&format!("See {proposals} with `skillbook review`."));
        }
        if report.actions.iter().any(has_applied) {
            output::note("`skillbook undo` reverts what this dream applied.");
        }
    }
}

/// An agent's calls are slow and spend the user's plan, so each is told, and first their number.
fn announce(command: ModelCommand, progress: Progress<'_>) {
    let Progress { call, most_calls, action, .. } = progress;
    if call == 1 {
        output::note(&format!(
            "This dream makes at most {} to `{}`, on your plan. Ctrl-C stops it, and the next \
             dream goes on from there.",
            counted(most_calls, "call"),
            command.as_str()
        ));
    }
    let subject =
        if action.skills.is_empty() { action.reason.clone() } else { action.skills.join(", ") };
    output::note(&format!("Call {call} of {most_calls}: {}, {subject}", action.kind));
}

fn show(actions: &[Action]) -> io::Result<()> {
    let mut rows = Vec::new();
    for pass in actions.chunk_by(|a, b| a.kind == b.kind) {
        let is_idle =
            |action: &&Action| matches!(action.status, Status::Candidate | Status::Reported);
        let (idle, taken): (Vec<_>, Vec<_>) = pass.iter().partition(is_idle);
        rows.extend(taken.iter().chain(idle.iter().take(MAX_IDLE_ROWS)).map(|action| {
            let why = [Some(action.reason.as_str()), action.detail.as_deref()];
            let why: Vec<_> = why.into_iter().flatten().collect();
            [
                action.kind.to_string(),
                action.status.to_string(),
                action.skills.join(", "),
                why.join("; "),
            ]
        }));
        if idle.len() > MAX_IDLE_ROWS {
            let more = format!("and {} more", idle.len() - MAX_IDLE_ROWS);
            rows.push([
                pass[0].kind.to_string(),
                String::new(),
                more,
                "--json lists them all".into(),
            ]);
        }
    }
    if rows.is_empty() {
        Ok(())
    } else {
        output::table(["PASS", "STATUS", "SKILLS", "REASON"], rows)
    }
}
