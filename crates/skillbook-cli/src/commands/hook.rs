//! `skillbook hook`
//!
//! The user's prompt waits for this command, and status 2 would block it. So the work runs on a
//! thread that the command can leave behind, and the status is always 0.

mod answer;
mod event;
mod warm;

use std::{
    io,
    path::PathBuf,
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde_json::{Value, json};
use skillbook::Environment;
use skills_core::{
    Problem,
    text::{one_line, shorten},
};

use self::{
    answer::Visit,
    event::{Event, Kind},
};
use crate::{
    app::App,
    exit::{Answer, Outcome},
    host::Host,
    output,
};

/// How long the database gets to close, once the answer is out.
const CLOSING: Duration = Duration::from_millis(500);

/// How many problems a session's start shows.
const MAX_WARNINGS: usize = 3;

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Hook {
    /// The agent that runs the hook [default: told from the event]
    #[arg(long)]
    host: Option<Host>,
    /// Add the speaker's memory block to each prompt
    #[arg(long)]
    memory: bool,
    /// Give up after this long, and add nothing
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    deadline: Duration,
    /// Only fill the caches for this host and directory
    #[arg(long, hide = true, num_args = 2, value_names = ["HOST", "DIR"])]
    warm: Vec<PathBuf>,
}

/// What the working thread tells the waiting one.
enum Progress {
    Reading(Host, PathBuf),
    Answered(Option<Value>),
}

impl Hook {
    pub(crate) fn run(self, app: &App) -> Outcome {
        let end =
            Instant::now() + if self.warm.is_empty() { self.deadline } else { warm::DEADLINE };
        let (progress, news) = mpsc::channel();
        let (hook, app) = (self.clone(), app.clone());
        let _ = thread::Builder::new().spawn(move || {
            if let Err(error) = hook.work(&app, &progress) {
                output::error(&format!("{error:#}"));
            }
        });

        let mut place = None;
        loop {
            match news.recv_timeout(end.saturating_duration_since(Instant::now())) {
                Ok(Progress::Reading(host, dir)) => place = Some((host, dir)),
                Ok(Progress::Answered(answer)) => {
                    let _ = answer.as_ref().map(output::json);
                    let _ = news.recv_timeout(CLOSING);
                    break;
                }
                Err(RecvTimeoutError::Timeout) => {
                    output::warning(&format!(
                        "gave up after {:?}, and added nothing",
                        self.deadline
                    ));
                    place.inspect(|(host, dir)| warm::start(*host, dir));
                    break;
                }
                // The thread has reported its error, or its panic.
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        Ok(Answer::Yes)
    }

    fn work(&self, app: &App, progress: &Sender<Progress>) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        if let [host, dir] = &self.warm[..] {
            return runtime.block_on(warm::run(self, app, host, dir));
        }
        let event = Event::read(io::stdin().lock())?;
        let Some(kind) = event.kind() else { return Ok(()) };
        let host = self.host.or(event.host());
        let environment = Environment::current().with_working_dir(event.cwd());
        let dir = environment.working_dir().to_owned();
        let _ = progress.send(Progress::Reading(host.unwrap_or(Host::Claude), dir));

        runtime.block_on(async {
            let visit = Visit::open(self, app, host, environment).await;
            let ((context, problems), visit) = match visit {
                // Side by side, so that a state which does not answer is waited for once.
                Ok(visit) => {
                    (tokio::join!(visit.answer(&event, &kind), visit.problems(&event)), Some(visit))
                }
                Err(error) => ((Err(error), Vec::new()), None),
            };
            let answer = with_warning(document(&event, &kind, context), &problems);
            let _ = progress.send(Progress::Answered(answer));
            if let Some(visit) = visit {
                visit.book.database().close().await;
            }
        });
        runtime.shutdown_background();
        Ok(())
    }
}

/// What to print, if anything.
fn document(event: &Event, kind: &Kind, context: Result<String>) -> Option<Value> {
    match context {
        Ok(context) if context.trim().is_empty() => None,
        Ok(context) => Some(json!({"hookSpecificOutput": {
            "hookEventName": event.name(),
            "additionalContext": context.trim_end(),
        }})),
        Err(error) => {
            let cause = one_line(&format!("{error:#}"));
            output::error(&cause);
            // Hosts hide a hook's standard error, so the user is told, once a session.
            let cause = shorten(&cause, 300);
            let message = format!("Skillbook is not working: {cause}. Run `skillbook doctor`.");
            matches!(kind, Kind::Start { .. }).then(|| json!({"systemMessage": message}))
        }
    }
}

/// Adds the message that the host shows to its user, if there is anything to tell.
fn with_warning(answer: Option<Value>, problems: &[Problem]) -> Option<Value> {
    if problems.is_empty() {
        return answer;
    }
    let mut answer = answer.unwrap_or(json!({}));
    let mut lines = Vec::from_iter(answer["systemMessage"].as_str().map(str::to_owned));
    for problem in problems.iter().take(MAX_WARNINGS) {
        lines.push(format!("Skillbook: {}.", shorten(&one_line(&problem.to_string()), 600)));
    }
    lines.push("`skillbook doctor` shows all that is wrong.".to_owned());
    answer["systemMessage"] = lines.join("\n").into();
    Some(answer)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds, up to 3600")
}
