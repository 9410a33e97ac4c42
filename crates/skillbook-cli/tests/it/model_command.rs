//! `[model] command`, where the agent's program fails or hangs. `cargo xtask verify --hosts` has
//! the real programs answer.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    process::Command,
    thread,
};

use crate::sandbox::{Run, Sandbox};

/// A library with one skill to summarize, and `script` as the program `agent`.
fn with_agent(agent: &str, settings: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when shipping", &"Ship from a tag. ".repeat(20));
    sandbox.configure(&format!("[model]\ncommand = '{agent}'\n{settings}"));
    let program = format!("bin/{agent}");
    sandbox.write(&program, format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n"));
    fs::set_permissions(sandbox.path(&program), Permissions::from_mode(0o755)).unwrap();
    sandbox
}

/// With no real agent on `PATH`.
fn command(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    let mut command = sandbox.command(arguments);
    command.env("PATH", sandbox.path("bin"));
    command
}

fn why_the_dream_failed(sandbox: &Sandbox) -> String {
    let run = Run::of(&mut command(sandbox, &["dream", "--json"]));
    run.assert_says(0, &["at most 1 call to", "Call 1 of 1: summarize, deploy"]);
    assert_eq!(run.json()["actions"][0]["status"], "failed");
    run.json()["actions"][0]["detail"].as_str().unwrap().to_owned()
}

#[test]
fn an_agents_own_cause_is_passed_on() {
    for (agent, script) in [
        ("claude", r#"echo '{"is_error": true, "result": "Not logged in"}'; exit 1"#),
        ("codex", r"printf 'Error: Not logged in\n\nUsage: codex\n' >&2; exit 2"),
        ("gemini", r#"printf 'Warning\n{"error": {"message": "Not logged in"}}' >&2; exit 41"#),
    ] {
        let detail = why_the_dream_failed(&with_agent(agent, "", script));
        assert!(detail.contains(&format!("`{agent}` failed:")), "{detail}");
        assert!(detail.contains("Not logged in. Run it yourself"), "{detail}");
    }
}

#[test]
fn an_agent_that_hangs_is_stopped_with_what_it_started() {
    // Whoever reads the pipe waits until no process has it open for writing.
    let script = r#"exec 3>"$HOME/pipe"; sleep 100000 & wait"#;
    let sandbox = with_agent("claude", "timeout_seconds = 3", script);
    let pipe = sandbox.path("home/pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let all_ended = thread::spawn(move || fs::read(pipe).unwrap());
    assert!(why_the_dream_failed(&sandbox).contains("no answer in 3s"));
    all_ended.join().unwrap();
}

#[test]
fn a_project_cannot_choose_a_command() {
    let sandbox = with_agent("claude", "", r#"touch "$HOME/ran""#);
    sandbox.configure("").write("project/skillbook.toml", "[model]\ncommand = 'claude'");
    Run::of(&mut command(&sandbox, &["dream"])).assert_says(0, &["need a model"]);
    assert!(!sandbox.path("home/ran").exists());
}

#[test]
fn a_command_that_cannot_serve_is_refused_with_the_cause() {
    let sandbox = with_agent("claude", "", "");
    for (settings, arguments, cause) in [
        ("command = 'codex'", &["dream"][..], "not on PATH"),
        ("command = 'rm -r'", &["dream"], "`claude`, `codex`, `gemini`"),
        ("command = 'claude'\nbase_url = 'http://127.0.0.1/v1'", &["dream"], "beside `base_url`"),
        ("command = 'claude'", &["chat", "hello"], "cannot call Skillbook's tools"),
    ] {
        sandbox.configure(&format!("[model]\n{settings}"));
        Run::of(&mut command(&sandbox, arguments)).assert_says(1, &[cause]);
    }
}
