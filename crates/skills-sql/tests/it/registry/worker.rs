//! Another process that writes, and that can be stopped at any step of the write path.

use std::{
    env,
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicUsize, Ordering},
};

use serde::{Deserialize, Serialize};
use skills_sql::Database;
use tempfile::TempDir;
use tracing::{Event, Metadata, Subscriber, span};

use crate::engines::{Outcome, Place};

const JOB: &str = "SKILLBOOK_TEST_JOB";
const STOPPED: &str = "stopped at its step";

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    address: String,
    pub(super) folder: PathBuf,
    pub(super) number: usize,
}

pub(super) struct Worker {
    child: Child,
    /// A killed process clears nothing away.
    _temporary_files: TempDir,
}

impl Job {
    pub(super) fn new(place: &Place, folder: &Path, number: usize) -> Self {
        Self { address: place.address(), folder: folder.to_owned(), number }
    }

    /// The job that this process was started for, if it is a worker.
    pub(super) fn given() -> Outcome<Option<Self>> {
        Ok(env::var(JOB).ok().map(|job| serde_json::from_str(&job)).transpose()?)
    }

    pub(super) fn database(&self) -> Outcome<Database> {
        if self.address.starts_with("postgres") {
            return Ok(Database::postgres(&self.address)?);
        }
        Ok(Database::sqlite(&self.address))
    }

    pub(super) fn start(&self, test: &str) -> Outcome<Worker> {
        let temporary = tempfile::tempdir()?;
        let child = Command::new(env::current_exe()?)
            .args(["--exact", test])
            .env(JOB, serde_json::to_string(self)?)
            .env("TMPDIR", temporary.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        Ok(Worker { child, _temporary_files: temporary })
    }

    /// Makes this process hang at the registry's trace event of this job's number.
    pub(super) fn stop_at_its_step(&self) -> Outcome {
        Ok(tracing::subscriber::set_global_default(Countdown(self.number.into()))?)
    }
}

impl Worker {
    pub(super) fn finish(self) -> Outcome {
        let output = self.child.wait_with_output()?;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
        Ok(())
    }

    /// Kills it where it stopped. `false` if it had no such step, and ran to its end.
    pub(super) fn kill_when_stopped(mut self) -> Outcome<bool> {
        let mut lines = BufReader::new(self.child.stdout.as_mut().ok_or("no pipe")?).lines();
        if !lines.any(|line| line.is_ok_and(|line| line.ends_with(STOPPED))) {
            return self.finish().map(|()| false);
        }
        self.child.kill()?;
        Ok(!self.child.wait()?.success())
    }
}

struct Countdown(AtomicUsize);

impl Subscriber for Countdown {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("skills_registry")
    }

    fn event(&self, event: &Event<'_>) {
        if self.enabled(event.metadata()) && self.0.fetch_sub(1, Ordering::SeqCst) == 0 {
            writeln!(io::stdout(), "{STOPPED}").expect("the test is listening");
            io::stdin().read_line(&mut String::new()).expect("the test holds the pipe open");
        }
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}
