//! What a hook does: one whole process for each message.

use std::{
    fs::{self, File},
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use wait4::Wait4;

use crate::{
    library,
    measure::{Cost, Row, compare},
};

const ROUNDS: usize = 21;
/// As many as are ever kept.
const LESSONS: usize = 5000;
/// About the mean of real messages to a coding agent.
const LESSON_WORDS: usize = 50;

/// The program, on one library and one state.
struct Program<'a> {
    path: &'a Path,
    folder: &'a Path,
    scratch: &'a Path,
}

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Turn,
    Hook,
    TurnAfterEdit,
}

/// The rows, and the most memory that any of their turns took.
pub(crate) fn rows(path: &Path, folder: &Path, scratch: &Path) -> Result<(Vec<Row>, u64)> {
    let program = Program { path, folder, scratch };
    let sample = sample(folder)?;
    let messages = library::messages(&sample, ROUNDS + 1, 20)?;
    let find = |_| {
        let options = ["-name", "SKILL.md", "-printf", "%T@ %s\n"];
        Ok(run(Command::new("find").arg(folder).args(options))?.0)
    };
    library::settle();
    program.teach(&sample)?;
    program.turn("first", "fill the caches")?;
    program.hook("first", "fill the caches")?;

    let mut peak_bytes = 0;
    let mut rows = Vec::new();
    for (title, work) in [
        ("`turn`, nothing changed", Work::Turn),
        ("`hook`, nothing changed", Work::Hook),
        ("`turn`, one file changed", Work::TurnAfterEdit),
    ] {
        let ours = |round: usize| {
            if work == Work::TurnAfterEdit {
                library::edit(&sample[round % sample.len()], 1000 + round)?;
            }
            // Most messages have one before them.
            let session = format!("{title} {}", round / 5);
            let (cost, bytes) = match work {
                Work::Hook => program.hook(&session, &messages[round])?,
                _ => program.turn(&session, &messages[round])?,
            };
            peak_bytes = peak_bytes.max(bytes);
            Ok(cost)
        };
        rows.push(compare((title, "`find`"), ROUNDS, ours, find)?);
    }
    Ok((rows, peak_bytes))
}

impl Program<'_> {
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.path);
        command.arg("--skills").arg(self.folder).arg("--state").arg(self.scratch.join("state"));
        command.env("HOME", self.scratch).env_remove("XDG_CONFIG_HOME").current_dir(self.scratch);
        command.args(arguments);
        command
    }

    fn turn(&self, session: &str, message: &str) -> Result<(Cost, u64)> {
        run(&mut self.command(&["turn", "--session", session, "--", message]))
    }

    fn hook(&self, session: &str, message: &str) -> Result<(Cost, u64)> {
        let event = json!({
            "hook_event_name": "UserPromptSubmit",
            "session_id": session,
            "cwd": self.scratch,
            "prompt": message,
        });
        // A hook that gives up early would look fast.
        let mut command = self.command(&["hook", "--host", "claude", "--deadline", "600"]);
        run(command.stdin(self.input(&event.to_string())?))
    }

    /// One lesson in five needs a skill, as in real sessions.
    fn teach(&self, sample: &[std::path::PathBuf]) -> Result<()> {
        let mut lines = String::new();
        for (number, text) in library::messages(sample, LESSONS, LESSON_WORDS)?.iter().enumerate() {
            let skill = sample[number % sample.len()].parent().and_then(Path::file_name);
            let skill = skill.and_then(|name| name.to_str()).filter(|_| number % 5 == 0);
            // The number keeps two equal runs of words from being one lesson.
            let line = json!({"text": format!("{text} {number}"), "skills": Vec::from_iter(skill)});
            lines += &format!("{line}\n");
        }
        run(self.command(&["learn", "--examples", "-"]).stdin(self.input(&lines)?)).map(drop)
    }

    fn input(&self, text: &str) -> Result<File> {
        let path = self.scratch.join("input");
        fs::write(&path, text)?;
        Ok(File::open(path)?)
    }
}

/// Some of the skills' files. Loading them all would make this process large.
pub(crate) fn sample(folder: &Path) -> Result<Vec<std::path::PathBuf>> {
    folder.read_dir()?.take(200).map(|entry| Ok(entry?.path().join("SKILL.md"))).collect()
}

/// What a process costs, and its peak memory.
pub(crate) fn run(command: &mut Command) -> Result<(Cost, u64)> {
    let start = Instant::now();
    let child = command.stdout(Stdio::null()).spawn().with_context(|| format!("{command:?}"))?;
    let ended = child.wait4()?;
    let cost = Cost { wall: start.elapsed(), cpu: ended.rusage.utime + ended.rusage.stime };
    ensure!(ended.status.success(), "{command:?} failed");
    Ok((cost, ended.rusage.maxrss))
}
