//! What is wrong with the state or the caches is told, and holds up no reader.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
};

use serde_json::{Value, json};
use skillbook::{
    skills_registry::{Status, Store, store::Commit},
    skills_sql::{Database, Existing},
};
use tokio::io::AsyncWriteExt;

use crate::sandbox::{Sandbox, each};

const STATE: &str = "home/.local/state/skillbook";

fn library() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when deploying", "Ship it.");
    sandbox.json(&["turn", "--session", "s", "/deploy"]);
    sandbox
}

/// What the user is shown when a session starts.
fn greeting(sandbox: &Sandbox, source: &str) -> String {
    let event = json!({"hook_event_name": "SessionStart", "session_id": "s", "source": source});
    let run = sandbox.run_with_input(&["hook", "--deadline", "120"], event.to_string());
    let answer: Value = run.stdout.parse().unwrap_or_default();
    answer["systemMessage"].as_str().unwrap_or_default().to_owned()
}

/// Asserts that `doctor` and a session's start both tell of a problem in these words.
#[track_caller]
fn assert_told(sandbox: &Sandbox, doctors_code: i32, words: &[&str]) {
    sandbox.run(&["doctor"]).assert_says(doctors_code, words);
    let greeting = greeting(sandbox, "startup");
    assert!(words.iter().all(|word| greeting.contains(word)), "{greeting}");
}

/// The first line that a command which has to wait writes to standard error. It is then ended.
fn first_remark(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let mut child = sandbox.command(arguments).stderr(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stderr.take().unwrap()).read_line(&mut line).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    line
}

#[test]
fn a_sound_state_is_not_remarked_on() {
    let sandbox = library();
    assert_eq!(greeting(&sandbox, "startup"), "");
    assert_eq!(sandbox.json(&["doctor"])["problems"], json!([]));
}

#[test]
fn damage_is_told_wherever_in_the_file_it_is() {
    for is_at_start in [true, false] {
        let sandbox = library();
        let file = sandbox.path(STATE).join("state.db");
        let mut bytes = fs::read(&file).unwrap();
        let start = if is_at_start { 0 } else { bytes.len() - 4096 };
        bytes[start..start + 4096].fill(b'x');
        fs::write(file, bytes).unwrap();

        assert_told(&sandbox, 1, &["state.db", "move the file away"]);
        assert_eq!(greeting(&sandbox, "compact"), "", "it is the same session");
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_told() {
    for place in ["home/.cache", "home/.cache/skillbook/index"] {
        let sandbox = Sandbox::new();
        sandbox.write(place, "a file, where a folder should be");
        let words = ["the cache cannot be written", "make that a folder"];
        sandbox.run(&["recall", "hello"]).assert_says(0, &words);
        assert_told(&sandbox, 0, &words);
    }
}

#[cfg(unix)]
#[test]
fn a_disk_that_takes_no_more_is_told_with_the_remedy() {
    use crate::sandbox::Run;

    let sandbox = library();
    for command in ["new second", "doctor"] {
        let mut shell = std::process::Command::new("sh");
        // No file may grow, as on a full disk.
        shell.args(["-c", &format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {command}")]);
        shell.arg(env!("CARGO_BIN_EXE_skillbook")).current_dir(sandbox.path("project"));
        shell.env_clear().env("HOME", sandbox.path("home"));
        Run::of(&mut shell).assert_says(1, &["state.db", "free some"]);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn the_holder_of_the_librarys_lock_is_named() {
    let sandbox = library();
    let _lock = Database::sqlite(sandbox.path(STATE)).lock().await.unwrap();
    let holder = format!("process {} is changing skills", std::process::id());
    assert_told(&sandbox, 0, &[&holder, "resume or end it"]);
    assert!(first_remark(&sandbox, &["new", "second"]).contains(&holder));
}

#[tokio::test]
async fn a_stuck_writer_is_told_of_and_holds_up_no_reader() {
    let sandbox = library();
    let header = sandbox.run(&["state", "export", "-"]).stdout.lines().next().unwrap().to_owned();
    // An import that has begun, and waits for the rest of its file. The pipe holds one byte, so
    // the blank that follows the header is taken only from within the transaction.
    let (mut pipe, file) = tokio::io::duplex(1);
    let database = Database::sqlite(sandbox.path(STATE));
    tokio::spawn(async move { database.import(file, Existing::Replace).await });
    pipe.write_all(format!("{header}\n    ").as_bytes()).await.unwrap();

    sandbox.skill("unseen", "Use when it is new", "Go.");
    let list = sandbox.run(&["list", "--json"]);
    assert_eq!(list.stderr, "");
    assert_eq!(list.json()["problems"], json!([]));
    assert!(each(&list.json()["skills"], "name").contains(&"unseen"));
    assert_eq!(sandbox.json(&["call", "load_skill", r#"{"name": "deploy"}"#])["ok"], true);

    assert_told(&sandbox, 0, &["is writing to the database", "resume or end it"]);
    assert!(first_remark(&sandbox, &["pin", "deploy"]).contains("is writing to the database"));
}

#[tokio::test]
async fn a_change_that_was_rolled_back_is_told_once_and_by_doctor_until_it_is_made_again() {
    let sandbox = library();
    sandbox.json(&["new", "second"]);
    // Its writer was killed, and somebody has edited the file since.
    let database = Database::sqlite(sandbox.path(STATE));
    let commit = Commit { statuses: vec![(1, Status::Pending, None)], ..Commit::default() };
    database.lock().await.unwrap().commit(commit).await.unwrap();
    sandbox.skill("second", "Use when edited by hand", "Mine.");

    let words = ["change 1", "was rolled back", "history --diff 1"];
    sandbox.run(&["list"]).assert_says(0, &words);
    assert_told(&sandbox, 0, &words);
    assert_eq!(sandbox.run(&["list"]).stderr + &greeting(&sandbox, "startup"), "");
    sandbox.run(&["doctor"]).assert_says(0, &words);
    sandbox.json(&["delete", "second"]);
    assert_eq!(sandbox.json(&["doctor"])["problems"], json!([]));
}

#[test]
fn a_turn_under_a_wrong_clock_neither_blocks_the_dream_nor_hides_activity() {
    let sandbox = Sandbox::new();
    let turn = |now| sandbox.json(&["turn", "--session", "s", "hello", "--now", now]);
    let ending =
        || sandbox.json(&["dream", "--if-idle", "--now=2027-06-01T12:00:00Z"])["ending"].take();
    turn("2035-01-01T00:00:00Z");
    assert_eq!(ending(), "finished");
    turn("2027-06-01T12:01:00Z");
    assert_eq!(ending(), "not-idle", "a clock may be a minute ahead");
}
