//! What a hook does: one whole process for each message.

use std::{
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use crate::{
    library,
    measure::{Cost, Row, compare},
};

const ROUNDS: usize = 21;

/// The rows, and the most memory that any of their turns took.
pub(crate) fn rows(program: &Path, folder: &Path, scratch: &Path) -> Result<(Vec<Row>, u64)> {
    let sample = sample(folder)?;
    let messages = library::messages(&sample, ROUNDS + 1, 20)?;
    let turn = |session: String, message: &str| {
        let mut command = Command::new(program);
        command.arg("--skills").arg(folder).arg("--state").arg(scratch.join("state"));
        command.args(["turn", "--session", &session, "--", message]);
        run(command.env("HOME", scratch).env_remove("XDG_CONFIG_HOME").current_dir(scratch))
    };
    let find = |_| {
        let options = ["-name", "SKILL.md", "-printf", "%T@ %s\n"];
        Ok(run(Command::new("find").arg(folder).args(options))?.0)
    };
    library::settle();
    turn("first".to_owned(), "fill the caches")?;

    let mut peak_bytes = 0;
    let mut rows = Vec::new();
    for (work, edits) in [("`turn`, nothing changed", false), ("`turn`, one file changed", true)] {
        let ours = |round: usize| {
            if edits {
                library::edit(&sample[round % sample.len()], 1000 + round)?;
            }
            let (cost, bytes) = turn(format!("{edits}-{round}"), &messages[round])?;
            peak_bytes = peak_bytes.max(bytes);
            Ok(cost)
        };
        rows.push(compare((work, "`find`"), ROUNDS, ours, find)?);
    }
    Ok((rows, peak_bytes))
}

/// Some of the skills' files. Loading them all would make this process large.
fn sample(folder: &Path) -> Result<Vec<std::path::PathBuf>> {
    folder.read_dir()?.take(200).map(|entry| Ok(entry?.path().join("SKILL.md"))).collect()
}

/// What a process costs, and its peak memory.
fn run(command: &mut Command) -> Result<(Cost, u64)> {
    let start = Instant::now();
    let child = command.stdout(Stdio::null()).spawn().with_context(|| format!("{command:?}"))?;
    let ended = child.wait4()?;
    let cost = Cost { wall: start.elapsed(), cpu: ended.rusage.utime + ended.rusage.stime };
    ensure!(ended.status.success(), "{command:?} failed");
    Ok((cost, ended.rusage.maxrss))
}
