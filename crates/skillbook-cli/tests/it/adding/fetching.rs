//! Fetches that fail, take long or are interrupted.

use std::{
    io::{BufRead, BufReader},
    process::{Child, ChildStderr, Command, Stdio},
};

use super::*;

fn leftovers(sandbox: &Sandbox) -> usize {
    let fetches = sandbox.path("home/.cache/skillbook/supply/fetches");
    fs::read_dir(fetches).unwrap().count()
}

/// Starts an `add` from a server that counts for ever, and waits until it shows that progress.
fn endless_fetch(sandbox: &Sandbox, upstream: &Upstream) -> (Child, BufReader<ChildStderr>) {
    // It stops once the sandbox is gone, since a killed `add` leaves its git running.
    let count = "while [ -d \"$HOME\" ] && echo 'Counting objects: 50% (1/2)' >&2; \
                 do sleep 0.1; done; true";
    upstream.git(&["config", "--global", "uploadpack.packObjectsHook", count]);
    let mut add = sandbox.command(&ADD).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(add.stderr.take().unwrap());
    assert!((&mut said).lines().any(|line| line.unwrap().contains("50%")));
    upstream.git(&["config", "--global", "--unset", "uploadpack.packObjectsHook"]);
    assert_eq!(leftovers(sandbox), 1);
    (add, said)
}

#[test]
fn a_failed_fetch_names_its_cause_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox);
    sandbox.run(&ADD).assert_says(1, &["acme/skills is empty"]);
    upstream.file("README.md", "No skills yet.");

    sandbox.run(&ADD).assert_says(1, &["no SKILL.md in acme/skills"]);
    sandbox.run(&["add", "acme/none"]).assert_says(1, &["could not fetch acme/none"]);
    sandbox.run(&["add", "acme/skills#v9"]).assert_says(1, &["no branch, tag or commit \"v9\""]);

    assert_eq!(leftovers(&sandbox), 0);
    assert!(!sandbox.path("project/.agents").exists() && !sandbox.path(LOCK).exists());
}

#[test]
fn a_long_fetch_shows_progress_and_an_interrupt_leaves_nothing() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox);
    upstream.deploy("Tag it.");
    let (mut add, said) = endless_fetch(&sandbox, &upstream);

    let interrupt = format!("kill -INT {}", add.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());

    assert!(said.lines().any(|line| line.unwrap().contains("interrupted")));
    assert_eq!(add.wait().unwrap().code(), Some(1));
    assert_eq!(leftovers(&sandbox), 0);
}

#[test]
fn the_next_fetch_clears_what_a_killed_one_left() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox);
    upstream.deploy("Tag it.");
    let (mut add, _said) = endless_fetch(&sandbox, &upstream);
    add.kill().unwrap();
    add.wait().unwrap();

    sandbox.json(&ADD);

    assert_eq!(leftovers(&sandbox), 0);
}

#[test]
fn no_filter_that_a_source_asks_for_is_run() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox);
    upstream.deploy("Tag it.").file("skills/deploy/run.bat", "echo\n");
    upstream.file(".gitattributes", "*.md filter=mark\n*.bat text eol=crlf\n");
    let mark = format!("touch {}; cat", sandbox.path("ran").display());
    upstream.git(&["config", "--global", "filter.mark.smudge", &mark]);

    sandbox.json(&ADD);

    assert!(!sandbox.path("ran").exists());
    assert_eq!(sandbox.read("project/.agents/skills/deploy/run.bat"), "echo\r\n");
}

#[test]
fn a_password_in_a_url_is_neither_shown_nor_stored() {
    let sandbox = Sandbox::new();
    Upstream::new(&sandbox).deploy("Tag it.");

    for (repository, code) in [("none", 1), ("skills", 0)] {
        let url = format!("https://me:hunter2@github.com/acme/{repository}");
        let run = sandbox.run(&["add", &url, "--yes"]);
        assert_eq!(run.code, code, "{run:#?}");
        assert!(!format!("{run:?}").contains("hunter2"), "{run:#?}");
    }
    assert!(!sandbox.read(LOCK).contains("hunter2"));
}
