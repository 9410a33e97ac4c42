//! `skillbook hook`
//!
//! The user's message waits for this command, and status 2 would block it. So the work runs on a
//! thread that the command can leave behind, and the status is always 0. What the work is,
//! [`skillbook_hosts::hook`] says.

mod detached;
mod warm;

use std::{
    io,
    path::PathBuf,
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde_json::Value;
use skillbook::{Environment, State};
use skillbook_hosts::{
    Host, View,
    hook::{self, Call, Notes, Options, Responder},
};

use crate::{
    app::App,
    exit::{Answer, Outcome},
    host, output,
};

/// How long the database gets to close, once the answer is out.
const CLOSING: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Hook {
    /// The agent that runs the hook [default: told from the event]
    #[arg(long, value_parser = host::parser())]
    host: Option<&'static dyn Host>,
    /// Add the speaker's memory block to each prompt
    #[arg(long)]
    memory: bool,
    /// Give up after this long, and add nothing
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    deadline: Duration,
    /// A project's settings run it, so do nothing if the user's own do too
    #[arg(long)]
    project: bool,
    /// Only fill the caches for this host and directory
    #[arg(long, hide = true, num_args = 2, value_names = ["HOST", "DIR"])]
    warm: Vec<PathBuf>,
}

/// What the working thread tells the waiting one.
enum Progress {
    /// It has begun on the skills of this host, in this directory.
    Reading(&'static dyn Host, PathBuf),
    /// This is what to print, if anything, and why the work failed, if it did.
    Done { document: Option<Value>, failure: Option<String> },
}

impl Hook {
    pub(crate) fn run(self, app: &App) -> Outcome {
        let (progress, reports) = mpsc::channel();
        let hook = self.clone();
        // The event may move the work to another directory.
        let anchored = app.anchored();
        let _ = thread::Builder::new().spawn(move || {
            let failure = hook.work(&anchored, &progress).err().map(|error| format!("{error:#}"));
            // After an answer, this only says that the database is closed.
            let _ = progress.send(Progress::Done { document: None, failure });
        });
        if let Some(cause) = self.wait(&reports) {
            output::error(&cause);
            record_failure(app.state.as_deref(), &cause);
        }
        Ok(Answer::Yes)
    }

    /// Prints the working thread's answer, unless the deadline comes first. Returns what failed.
    fn wait(&self, reports: &Receiver<Progress>) -> Option<String> {
        let limit = if self.warm.is_empty() { self.deadline } else { warm::DEADLINE };
        let end = Instant::now() + limit;
        let mut reading = None;
        loop {
            match reports.recv_timeout(end.saturating_duration_since(Instant::now())) {
                Ok(Progress::Reading(host, directory)) => reading = Some((host, directory)),
                Ok(Progress::Done { document, failure }) => {
                    if let Some(document) = document {
                        let _ = output::json(&document);
                    }
                    let _ = reports.recv_timeout(CLOSING);
                    return failure;
                }
                Err(RecvTimeoutError::Timeout) => {
                    if let Some((host, directory)) = reading {
                        warm::start(host, &directory);
                    }
                    return Some(format!("it gave up after {limit:?}"));
                }
                Err(RecvTimeoutError::Disconnected) => return Some("it crashed".to_owned()),
            }
        }
    }

    fn work(&self, app: &App, progress: &Sender<Progress>) -> Result<()> {
        if let [host, directory] = &self.warm[..] {
            return crate::runtime()?.block_on(warm::run(self, app, host, directory));
        }
        let Some(call) = Call::read(io::stdin().lock(), self.host)? else { return Ok(()) };
        let environment = call.environment(Environment::current());
        if call.is_left_to_another(&environment, self.project) {
            return Ok(());
        }
        let _ = progress.send(Progress::Reading(call.host(), environment.working_dir().into()));
        let runtime = crate::runtime()?;
        runtime.block_on(self.answer(app, &call, &environment, progress));
        runtime.shutdown_background();
        Ok(())
    }

    async fn answer(
        &self,
        app: &App,
        call: &Call,
        environment: &Environment,
        progress: &Sender<Progress>,
    ) {
        let responder: Result<_> = match self.open(app, call.host(), environment).await {
            Ok(responder) => responder.for_event(call.event()).await.map_err(Into::into),
            Err(error) => Err(error),
        };
        let answer = match &responder {
            Ok(responder) => responder.answer(call.event()).await,
            Err(error) => hook::Answer::failed(call.event(), &format!("{error:#}")),
        };
        output::failures(&answer.problems);
        let _ = progress
            .send(Progress::Done { document: call.output(&answer), failure: answer.failure });

        if let Ok(responder) = responder {
            responder.book().maintenance().database().close().await;
        }
    }

    async fn open(
        &self,
        app: &App,
        host: &'static dyn Host,
        environment: &Environment,
    ) -> Result<Responder> {
        let mut options = Options::new(app.speaker());
        options.memory = self.memory;
        // Time must be left to answer without the state.
        options.state_timeout = self.deadline / 3;
        let config = app.settings(environment)?;
        let view = View::new(host, environment);
        Ok(Responder::open(view, app.bare_builder(), config, options).await?)
    }
}

/// Where the hook leaves its failures, for this `--state`. No configuration file has a say in
/// that, since it may be what failed.
pub(super) fn notes(state: Option<&str>) -> Option<Notes> {
    let cache = state.map(State::at).unwrap_or_default().cache_dir(&Environment::current())?;
    Some(Notes::new(&cache))
}

/// Leaves the cause for `doctor`. A disk that hangs may be that cause, so it is not waited for.
pub(crate) fn record_failure(state: Option<&str>, cause: &str) {
    let Some(notes) = notes(state) else { return };
    let cause = cause.to_owned();
    let (written, is_written) = mpsc::channel();
    let _ = thread::Builder::new().spawn(move || {
        notes.record_failure(&cause);
        let _ = written.send(());
    });
    let _ = is_written.recv_timeout(CLOSING);
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds, up to 3600")
}
