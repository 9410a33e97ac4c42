//! The transcripts that the real hosts write are read to the exact counts of messages and uses.
//!
//! Each host gets two messages. For the first, the model loads one skill, asks for one that does
//! not exist, and reads the file of another. The second, which resumes the session, calls a third.

use std::{path::Path, sync::mpsc};

use anyhow::{Context, Result, ensure};
use scripted_model::{Reply, Server};
use serde_json::{Value, json};

use super::{Driver, OWN_FOLDER, Trial, gemini::Gemini, opencode::OpenCode};
use crate::hosts::{
    claude, codex,
    home::{DEBUGGING, Home, INVOICES, ROLLBACK},
};

/// Claude Code and Codex.
pub(crate) fn check(target: &Path) -> Result<()> {
    in_claude(target).context("Claude Code")?;
    in_codex(target).context("Codex")
}

/// Gemini CLI and OpenCode.
pub(crate) fn check_more(target: &Path) -> Result<()> {
    let (trial, file) = begin(&Gemini, target)?;
    trial.script.send(("read_file".into(), json!({"file_path": file})))?;
    // It has commands for skills only at a terminal, so here the model loads the third.
    let second = || {
        trial.script.send(Gemini.pointer(DEBUGGING.name, Path::new(&file)).1)?;
        trial.say_next(DEBUGGING.message)
    };
    expect_counts(&trial.home, || trial.say(ROLLBACK.message), second).context("Gemini CLI")?;

    let (trial, file) = begin(&OpenCode, target)?;
    trial.script.send(("read".into(), json!({"filePath": file})))?;
    let second = || trial.run(&["run", "--continue", "--command", DEBUGGING.name, "now"]);
    expect_counts(&trial.home, || trial.say(ROLLBACK.message), second).context("OpenCode")
}

/// A trial whose model will call the host's skill tool twice, and the file that it is to read.
fn begin<'a>(driver: &'a dyn Driver, target: &Path) -> Result<(Trial<'a>, String)> {
    let trial = Trial::new(driver, target)?;
    let file = install(&trial.home, OWN_FOLDER)?;
    for name in [ROLLBACK.name, "missing"] {
        let (_, call) = driver.pointer(name, Path::new(&file));
        trial.script.send(call)?;
    }
    Ok((trial, file))
}

fn in_claude(target: &Path) -> Result<()> {
    let (script, calls) = mpsc::channel();
    let api = Server::answering(move |request| {
        claude::reply(request.body["tools"].get(0).and_then(|_| calls.try_recv().ok()))
    });
    let home = Home::new(target, api)?;
    let file = install(&home, "project/.claude/skills")?;
    script.send(("Skill", json!({"skill": ROLLBACK.name})))?;
    script.send(("Skill", json!({"skill": "missing"})))?;
    script.send(("Read", json!({"file_path": file})))?;
    let say = |message: &str| {
        let arguments = ["--continue", "-p", message, "--allowedTools", "Skill,Read"];
        home.run(&home.host("claude"), &arguments).map(drop)
    };
    // Neither the host's own command nor its summary is a message.
    let second = || say(&format!("/{} now", DEBUGGING.name)).and_then(|()| say("/compact"));
    expect_counts(&home, || say(ROLLBACK.message), second)
}

fn in_codex(target: &Path) -> Result<()> {
    let (script, calls) = mpsc::channel();
    let api = Server::answering(move |request| match request.body["input"] {
        Value::Null => Reply::error(404, "only the model is here"),
        _ => codex::reply(calls.try_recv().ok()),
    });
    let home = Home::new(target, api)?;
    codex::use_mock(&home)?;
    let file = install(&home, OWN_FOLDER)?;
    for command in ["sed -n 1,80p .agents/skills/rollback/SKILL.md".into(), format!("cat {file}")] {
        script.send(("exec_command", json!({"cmd": command})))?;
    }
    let run = |arguments: &[&str]| home.run(&home.host("codex"), arguments).map(drop);
    let first = || run(&["exec", ROLLBACK.message]);
    let second = || run(&["exec", "resume", "--last", &format!("${} now", DEBUGGING.name)]);
    expect_counts(&home, first, second)
}

/// Puts the three skills in `folder`, and gives the path of the one whose file is to be read.
fn install(home: &Home, folder: &str) -> Result<String> {
    for skill in [&ROLLBACK, &INVOICES, &DEBUGGING] {
        home.skill(folder, skill)?;
    }
    Ok(home.path(&format!("{folder}/{}/SKILL.md", INVOICES.name)).display().to_string())
}

/// Learns after each message, so the second reading must go on from the first.
fn expect_counts(
    home: &Home,
    first: impl FnOnce() -> Result<()>,
    second: impl FnOnce() -> Result<()>,
) -> Result<()> {
    first()?;
    expect_one_message(home, &json!({ROLLBACK.name: 1, INVOICES.name: 1}))?;
    second()?;
    expect_one_message(home, &json!({DEBUGGING.name: 1}))?;
    let replayed = home.ask(&["replay"])?;
    ensure!(replayed["messages"] == 2, "there were two messages in all: {replayed}");
    Ok(())
}

fn expect_one_message(home: &Home, uses: &Value) -> Result<()> {
    let learned = home.ask(&["learn", "--yes"])?;
    let is_exact = learned["sessions"] == 1
        && learned["messages"] == 1
        && learned["uses"] == *uses
        && learned["unknown_loads"] == 0
        && learned["skipped"] == json!({"torn": 0, "unknown": 0});
    ensure!(is_exact, "there was one new message, with the uses {uses}: {learned}");
    Ok(())
}
