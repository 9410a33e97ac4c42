//! Runs a program, and stops it with all that it started if nobody waits for it any more.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    process::{Child, Command, ExitStatus},
    time::Duration,
};

use super::Failure;

const POLL: Duration = Duration::from_millis(25);
/// Far more than any model answers.
const MAX_OUTPUT_BYTES: u64 = 16 << 20;

/// What a program left when it ended.
pub(super) struct Output {
    pub(super) status: ExitStatus,
    pub(super) stdout: String,
    pub(super) stderr: String,
}

impl Output {
    /// For a run whose output names no cause. A program ends with what went wrong, after its
    /// warnings, and may add how it is used.
    pub(super) fn failure(&self) -> Failure {
        let mut lines = self.stderr.lines().filter(|line| !line.trim().is_empty());
        let error = lines.clone().rfind(|line| line.to_lowercase().starts_with("error"));
        match error.or_else(|| lines.next_back()) {
            Some(line) => Failure::said(line),
            None => Failure::said(&format!("it gave no answer ({})", self.status)),
        }
    }
}

/// Runs `command` to its end, with `input` on its standard input.
pub(super) async fn run(mut command: Command, input: &str) -> io::Result<Output> {
    // Unlike a pipe, a file never fills up, and no process that lingers can hold it open.
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);

    let mut running = Running(command.spawn()?);
    loop {
        if let Some(status) = running.0.try_wait()? {
            return Ok(Output { status, stdout: read(stdout)?, stderr: read(stderr)? });
        }
        tokio::time::sleep(POLL).await;
    }
}

fn read(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            // What npm installs only starts the real program, which would go on spending the plan.
            kill_family(&self.0);
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "the standard library cannot signal a process group")]
fn kill_family(child: &Child) {
    let Ok(group) = libc::pid_t::try_from(child.id()) else { return };
    // SAFETY: `killpg` touches no memory. The child leads this group and has not been waited
    // for, so the id cannot have passed to another process.
    unsafe { libc::killpg(group, libc::SIGKILL) };
}

#[cfg(not(unix))]
fn kill_family(child: &Child) {
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
}
