//! Runs a fetch, passes its progress on, and stops it when asked to.

use std::{
    io::{self, BufReader, Read},
    process::{ChildStderr, Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

use skills_core::text;

use crate::{Monitor, source::Remote};

/// How soon a fetch notices that it is cancelled.
const POLL: Duration = Duration::from_millis(50);
/// How long to wait for the last words of a git that has ended.
const LAST_WORDS: Duration = Duration::from_secs(1);
/// A server can say any amount. Its last lines are the ones that explain a failure.
const MAX_LINES: usize = 20;
const MAX_LINE_BYTES: usize = 4096;

pub(super) struct Ended {
    pub(super) is_success: bool,
    /// What git said besides its progress, without credentials.
    pub(super) said: String,
}

pub(super) fn run(mut fetch: Command, remote: &Remote, monitor: &dyn Monitor) -> io::Result<Ended> {
    let mut process = fetch.stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    let stderr = process.stderr.take().ok_or(io::ErrorKind::NotConnected)?;
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || send_lines(stderr, &sender));

    let mut said = Vec::new();
    while !monitor.is_cancelled() {
        let has_ended = process.try_wait()?.is_some();
        match lines.recv_timeout(if has_ended { LAST_WORDS } else { POLL }) {
            Ok(line) if is_progress(&line) => {
                monitor.progress(&text::one_line(&remote.scrub(&line)));
            }
            Ok(line) => {
                said.push(remote.scrub(&line));
                said.drain(..said.len().saturating_sub(MAX_LINES));
            }
            Err(RecvTimeoutError::Timeout) if !has_ended => {}
            // The pipe may never close: an ssh connection that is kept for later holds it open.
            Err(_) => break,
        }
    }
    if monitor.is_cancelled() {
        process.kill()?;
    }
    Ok(Ended { is_success: process.wait()?.success(), said: said.join("\n") })
}

/// Git ends a line that it will draw over with a carriage return, and others with a line feed.
fn send_lines(stderr: ChildStderr, sender: &Sender<String>) -> io::Result<()> {
    let mut line = Vec::new();
    let mut previous = 0;
    for byte in BufReader::new(stderr).bytes() {
        let byte = byte?;
        match byte {
            // ssh ends its lines with both.
            b'\n' if previous == b'\r' => {}
            b'\n' | b'\r' => {
                sender
                    .send(String::from_utf8_lossy(&line).into_owned())
                    .map_err(io::Error::other)?;
                line.clear();
            }
            _ if line.len() < MAX_LINE_BYTES => line.push(byte),
            _ => {}
        }
        previous = byte;
    }
    Ok(())
}

fn is_progress(line: &str) -> bool {
    ["% (", " objects: ", "remote: Total "].iter().any(|mark| line.contains(mark))
}
