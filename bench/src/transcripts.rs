//! `learn` on a heap of Claude Code's transcripts.

use std::{
    fs::{self, File},
    hint::black_box,
    io::{BufRead, BufReader, BufWriter, Write},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::{
    library,
    measure::{Row, compare, cost},
    processes::{run, sample},
};

const SKILLS: usize = 250;
const ROUNDS: usize = 3;
const SESSION_BYTES: usize = 2_000_000;
/// How many different messages there are, before each gets a number of its own.
const WORDINGS: usize = 500;
const MESSAGE_WORDS: usize = 50;
/// Each has an output of up to 8 kB, which the host writes twice.
const CALLS_PER_TURN: usize = 5;

/// The rows for transcripts of this size, and the most memory that any run took.
pub(crate) fn rows(program: &Path, megabytes: usize, scratch: &Path) -> Result<(Vec<Row>, u64)> {
    let skills = scratch.join("skills");
    library::write(&skills, SKILLS, None)?;
    let heap = Heap::write(scratch, &sample(&skills)?, megabytes * 1_000_000)?;
    let learn = |state: usize| {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", scratch).current_dir(scratch);
        command.arg("--skills").arg(&skills).arg("--state").arg(format!("state-{state}"));
        command.args(["learn", "--yes", "--json"]);
        command
    };

    // A reader that missed messages would look fast.
    let checked: Value = serde_json::from_slice(&learn(0).arg("--dry-run").output()?.stdout)?;
    ensure!(checked["messages"] == heap.turns, "of {} messages, it read {checked}", heap.turns);

    let mut peak_bytes = 0;
    let mut rows = Vec::new();
    // Each round has a state of its own, which the second row finds filled.
    for title in ["`learn`, all new", "`learn`, nothing new"] {
        let ours = |round: usize| {
            let (cost, bytes) = run(learn(round).stderr(std::process::Stdio::null()))?;
            peak_bytes = peak_bytes.max(bytes);
            Ok(cost)
        };
        let theirs = |_| cost(|| heap.parse());
        rows.push(compare((title, "parsing each line with `serde_json`"), ROUNDS, ours, theirs)?);
    }
    Ok((rows, peak_bytes))
}

struct Heap {
    files: Vec<PathBuf>,
    turns: usize,
}

impl Heap {
    fn write(home: &Path, skills: &[PathBuf], bytes: usize) -> Result<Self> {
        let folder = home.join(".claude").join("projects").join("project");
        fs::create_dir_all(&folder)?;
        let messages = library::messages(skills, WORDINGS, MESSAGE_WORDS)?;
        let mut heap = Self { files: Vec::new(), turns: 0 };
        for session in 0..bytes.div_ceil(SESSION_BYTES) {
            let path = folder.join(format!("{session}.jsonl"));
            let mut file = BufWriter::new(File::create(&path)?);
            let mut written = 0;
            while written < SESSION_BYTES {
                let lines = turn(heap.turns, &messages, skills)?;
                for (number, mut line) in lines.into_iter().enumerate() {
                    line["uuid"] = format!("{}-{number}", heap.turns).into();
                    line["sessionId"] = session.to_string().into();
                    line["cwd"] = json!(home);
                    line["timestamp"] = "2026-03-09T10:00:00.000Z".into();
                    let text = format!("{line}\n");
                    file.write_all(text.as_bytes())?;
                    written += text.len();
                }
                heap.turns += 1;
            }
            file.flush()?;
            heap.files.push(path);
        }
        Ok(heap)
    }

    /// The least that any reader which is built on a JSON library does.
    fn parse(&self) -> Result<()> {
        for path in &self.files {
            for line in BufReader::new(File::open(path)?).lines() {
                black_box(serde_json::from_str::<Value>(&line?)?);
            }
        }
        Ok(())
    }
}

/// A message and its tool calls. One turn in five loads a skill.
fn turn(number: usize, messages: &[String], skills: &[PathBuf]) -> Result<Vec<Value>> {
    let text = format!("{} {number}", messages[number % messages.len()]);
    let mut lines = vec![json!({"type": "user", "message": {"role": "user", "content": text}})];
    for call in 0..CALLS_PER_TURN {
        let file = &skills[(number / 5 + call) % skills.len()];
        let content = fs::read_to_string(file)?;
        let output = &content[..content.floor_char_boundary(8000)];
        let is_load = call == 0 && number.is_multiple_of(5);
        let input = json!({"file_path": if is_load { file.as_path() } else { Path::new("a.rs") }});
        let asked = json!({"type": "tool_use", "id": "call", "name": "Read", "input": input});
        let usage = json!({"input_tokens": number, "output_tokens": call});
        let result = json!({"type": "tool_result", "tool_use_id": "call", "content": output});
        lines.push(json!({"type": "assistant", "message": {"content": [asked], "usage": usage}}));
        lines.push(
            json!({"type": "user", "message": {"content": [result]}, "toolUseResult": output}),
        );
    }
    Ok(lines)
}
