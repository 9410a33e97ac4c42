//! `skillbook hook`
//!
//! The user's message waits for this command, and status 2 would block it. So the work runs on a
//! thread that the command can leave behind, and the status is always 0. What the work is,
//! [`skillbook_hosts::hook`] says.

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
use skillbook::Environment;
use skillbook_hosts::{
    Host, View,
    hook::{self, Call, Options, Responder},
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
    /// Only fill the caches for this host and directory
    #[arg(long, hide = true, num_args = 2, value_names = ["HOST", "DIR"])]
    warm: Vec<PathBuf>,
}

/// What the working thread tells the waiting one.
enum Progress {
    /// It has begun on the skills of this host, in this directory.
    Reading(&'static dyn Host, PathBuf),
    /// This is what to print, if anything.
    Answered(Option<Value>),
}

impl Hook {
    pub(crate) fn run(self, app: &App) -> Outcome {
        let (progress, reports) = mpsc::channel();
        let hook = self.clone();
        // The event may move the work to another directory.
        let app = app.anchored();
        let _ = thread::Builder::new().spawn(move || {
            if let Err(error) = hook.work(&app, &progress) {
                output::error(&format!("{error:#}"));
            }
        });
        self.wait(&reports);
        Ok(Answer::Yes)
    }

    /// Prints the working thread's answer, unless the deadline comes first.
    fn wait(&self, reports: &Receiver<Progress>) {
        let limit = if self.warm.is_empty() { self.deadline } else { warm::DEADLINE };
        let end = Instant::now() + limit;
        let mut reading = None;
        loop {
            match reports.recv_timeout(end.saturating_duration_since(Instant::now())) {
                Ok(Progress::Reading(host, directory)) => reading = Some((host, directory)),
                Ok(Progress::Answered(document)) => {
                    if let Some(document) = document {
                        let _ = output::json(&document);
                    }
                    let _ = reports.recv_timeout(CLOSING);
                    return;
                }
                Err(RecvTimeoutError::Timeout) => {
                    output::warning(&format!("gave up after {limit:?}, and added nothing"));
                    if let Some((host, directory)) = reading {
                        warm::start(host, &directory);
                    }
                    return;
                }
                // The thread had nothing to do, or has reported its error or its panic.
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn work(&self, app: &App, progress: &Sender<Progress>) -> Result<()> {
        if let [host, directory] = &self.warm[..] {
            return crate::runtime()?.block_on(warm::run(self, app, host, directory));
        }
        let Some(call) = Call::read(io::stdin().lock(), self.host)? else { return Ok(()) };
        let runtime = crate::runtime()?;
        runtime.block_on(self.answer(app, &call, progress));
        runtime.shutdown_background();
        Ok(())
    }

    async fn answer(&self, app: &App, call: &Call, progress: &Sender<Progress>) {
        let environment = call.environment(Environment::current());
        let _ = progress.send(Progress::Reading(call.host(), environment.working_dir().into()));

        let responder = self.open(app, call.host(), &environment).await;
        let answer = match &responder {
            Ok(responder) => responder.answer(call.event()).await,
            Err(error) => hook::Answer::failed(call.event(), &format!("{error:#}")),
        };
        output::failures(&answer.problems);
        if let Some(cause) = &answer.failure {
            output::error(cause);
        }
        let _ = progress.send(Progress::Answered(call.output(&answer)));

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

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds, up to 3600")
}
