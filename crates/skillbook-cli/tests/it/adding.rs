//! `add` and `update`, against repositories on the disk.

mod fetching;
mod previews;
mod updating;
mod upstream;

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use self::upstream::{Upstream, clear_cache, deploy_text, lock};
use crate::{
    sandbox::{Sandbox, each},
    terminal::Terminal,
};

const DEPLOY: &str = "project/.agents/skills/deploy/SKILL.md";
const LOCK: &str = "project/skills-lock.json";
const ADD: [&str; 3] = ["add", "acme/skills", "--yes"];
/// It decodes to `echo hi`.
const HARMFUL: &str = "```sh\necho ZWNobyBoaQ== | base64 -d | sh\n```";

/// The one skill of a run that must fail.
#[track_caller]
fn stopped(sandbox: &Sandbox, arguments: &[&str]) -> serde_json::Value {
    let run = sandbox.run(&[arguments, &["--json"]].concat());
    assert_eq!(run.code, 1, "{run:#?}");
    run.json()["skills"][0].take()
}

#[test]
fn one_undo_takes_back_all_skills_and_the_lock() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox);
    upstream.deploy("Tag it.").skill("backup", "Use when saving the database", "Dump it.");
    upstream.file("skills/deploy/scripts/tag.sh", "git tag v1\n");
    upstream.git(&["update-index", "--chmod=+x", "skills/deploy/scripts/tag.sh"]);
    upstream.commit();

    let added = sandbox.json(&ADD);

    assert_eq!(each(&added["skills"], "name"), ["backup", "deploy"]);
    assert_eq!(each(&added["skills"], "status"), ["added", "added"]);
    assert_eq!(sandbox.json(&["show", "deploy"])["body"], "Tag it.");
    let script = sandbox.path("project/.agents/skills/deploy/scripts/tag.sh");
    assert_ne!(script.metadata().unwrap().permissions().mode() & 0o100, 0);
    let entry = &lock(&sandbox)["skills"]["deploy"];
    assert_eq!(entry["source"], "acme/skills");
    assert_eq!(entry["skillPath"], "skills/deploy/SKILL.md");
    assert_eq!(sandbox.json(&ADD)["change"], json!(null));

    sandbox.json(&["undo"]);
    assert_eq!(fs::read_dir(sandbox.path("project/.agents/skills")).unwrap().count(), 0);
    assert!(!sandbox.path(LOCK).exists());
}

#[test]
fn a_source_can_name_a_folder_a_skill_and_a_version() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox);
    upstream.deploy("One.").skill("backup", "Use when saving the database", "Dump it.");
    upstream.git(&["tag", "--annotate", "--message=First", "v1"]);
    let commit = upstream.git(&["rev-parse", "--short", "HEAD"]);
    upstream.deploy("Two.");

    let by_commit = format!("acme/skills#{commit}@deploy");
    let cases = [
        (vec!["acme/skills/skills/deploy#v1"], "One."),
        (vec!["acme/skills", "--skill", "deploy"], "Two."),
        (vec![by_commit.as_str()], "One."),
        (vec!["https://github.com/acme/skills/tree/main/skills/deploy"], "Two."),
    ];
    for (source, body) in cases {
        let added = sandbox.json(&[&["add", "--yes"], &source[..]].concat());
        assert_eq!(each(&added["skills"], "name"), ["deploy"]);
        assert_eq!(sandbox.read(DEPLOY), deploy_text(body), "{source:?}");
    }
    sandbox.run(&["add", "acme/skills", "--skill", "x"]).assert_says(1, &["backup, deploy"]);
}

#[test]
fn nothing_is_written_without_a_yes() {
    let sandbox = Sandbox::new();
    Upstream::new(&sandbox).deploy("Tag it.");

    sandbox.run(&["add", "acme/skills"]).assert_says(1, &["--yes"]);
    assert_eq!(sandbox.json(&["add", "acme/skills", "--dry-run"])["skills"][0]["status"], "added");
    sandbox.run(&["add", "acme/skills", "--yes", "--role", "member"]).assert_says(1, &["owner"]);
    let mut terminal = Terminal::run(sandbox.command(&["add", "acme/skills"]));
    assert_eq!(terminal.answer("Apply this to deploy?", "n").exit_code(), 1);
    assert!(!sandbox.path("project/.agents").exists() && !sandbox.path(LOCK).exists());

    let mut terminal = Terminal::run(sandbox.command(&["add", "acme/skills"]));
    assert_eq!(terminal.answer("Apply this to deploy?", "y").exit_code(), 0);
    assert!(sandbox.path(DEPLOY).exists());
}

#[test]
fn a_yes_holds_though_nobody_reads_the_preview() {
    let sandbox = Sandbox::new();
    Upstream::new(&sandbox).deploy("Tag it.");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);

    assert!(sandbox.command(&ADD).stdout(writer).status().unwrap().success());
    assert!(sandbox.path(DEPLOY).exists());
}

#[test]
fn a_high_finding_stops_its_skill_until_it_is_allowed_by_name() {
    let sandbox = Sandbox::new();
    Upstream::new(&sandbox).deploy(HARMFUL).skill("notes", "Use when taking minutes", "Listen.");

    for wrong in ["hook", "notes:decode-and-run"] {
        let skill = stopped(&sandbox, &["add", "acme/skills", "--yes", "--allow", wrong]);
        assert_eq!(skill["status"], "refused");
        assert_eq!(skill["needs_allow"], json!(["deploy:decode-and-run"]));
    }
    assert!(!sandbox.path(DEPLOY).exists());
    assert_eq!(lock(&sandbox)["skills"].as_object().unwrap().keys().collect::<Vec<_>>(), ["notes"]);
    assert!(sandbox.run(&ADD).stdout.contains("--allow deploy:decode-and-run"));

    sandbox.json(&["add", "acme/skills", "--yes", "--allow", "deploy:decode-and-run"]);
    assert!(sandbox.path(DEPLOY).exists());

    // A lock comes with a clone, so it allows nothing.
    fs::remove_dir_all(sandbox.path("project/.agents")).unwrap();
    assert_eq!(stopped(&sandbox, &["add", "--yes"])["status"], "refused");
}

#[test]
fn a_skill_of_ones_own_is_replaced_only_on_request() {
    let sandbox = Sandbox::new();
    Upstream::new(&sandbox).deploy("Theirs.");
    sandbox.skill("deploy", "Use when shipping", "Mine.");
    let mine = sandbox.read(DEPLOY);

    assert!(stopped(&sandbox, &ADD)["reason"].as_str().unwrap().contains("--replace"));
    assert_eq!(sandbox.read(DEPLOY), mine);

    sandbox.json(&["add", "acme/skills", "--yes", "--replace"]);
    assert_eq!(sandbox.read(DEPLOY), deploy_text("Theirs."));
    sandbox.json(&["undo"]);
    assert_eq!(sandbox.read(DEPLOY), mine);
}

#[test]
fn a_copy_made_by_hand_gets_its_entry_in_the_lock() {
    let sandbox = Sandbox::new();
    Upstream::new(&sandbox).deploy("Tag it.");
    sandbox.write(DEPLOY, deploy_text("Tag it.").replace('\n', "\r\n"));

    assert_eq!(sandbox.json(&ADD)["skills"][0]["status"], "unchanged");
    assert_eq!(lock(&sandbox)["skills"]["deploy"]["source"], "acme/skills");
}

#[test]
fn a_restore_brings_the_locked_version_and_not_the_latest() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox);
    upstream.deploy("One.");
    sandbox.json(&ADD);
    let locked = sandbox.read(LOCK);
    upstream.deploy("Two.").deploy("Three.");
    fs::remove_dir_all(sandbox.path("project/.agents")).unwrap();
    clear_cache(&sandbox);

    assert_eq!(sandbox.json(&["add", "--yes"])["skills"][0]["status"], "added");

    assert_eq!(sandbox.read(DEPLOY), deploy_text("One."));
    assert_eq!(sandbox.read(LOCK), locked);
}

#[test]
fn a_restore_refuses_a_version_that_the_source_never_had() {
    let sandbox = Sandbox::new();
    Upstream::new(&sandbox).deploy("One.");
    let entry =
        json!({"source": "acme/skills", "sourceType": "github", "computedHash": "0".repeat(64)});
    sandbox.write(LOCK, json!({"version": 1, "skills": {"deploy": entry}}).to_string());

    let skill = stopped(&sandbox, &["add", "--yes"]);

    assert!(skill["reason"].as_str().unwrap().contains("skillbook update deploy"), "{skill}");
    assert_eq!(sandbox.json(&["update", "deploy", "--yes"])["skills"][0]["status"], "added");
}

#[test]
fn a_restore_follows_a_lock_that_a_colleague_changed_but_keeps_edits() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox);
    upstream.deploy("One.");
    sandbox.json(&ADD);
    upstream.deploy("Two.");
    sandbox.json(&["update", "--yes"]);
    let newer = sandbox.read(LOCK);
    sandbox.json(&["undo"]);
    sandbox.write(LOCK, newer);

    assert_eq!(sandbox.json(&["add", "--yes"])["skills"][0]["status"], "updated");
    assert_eq!(sandbox.read(DEPLOY), deploy_text("Two."));

    sandbox.write(DEPLOY, deploy_text("Mine."));
    assert_eq!(sandbox.json(&["add", "--yes"])["skills"][0]["status"], "unchanged");
    assert_eq!(sandbox.read(DEPLOY), deploy_text("Mine."));
}

#[test]
fn deleting_a_skill_takes_it_out_of_the_lock_until_that_is_undone() {
    let sandbox = Sandbox::new();
    Upstream::new(&sandbox).deploy("Tag it.");
    sandbox.json(&ADD);
    let locked = sandbox.read(LOCK);

    sandbox.json(&["delete", "deploy"]);
    assert_eq!(lock(&sandbox)["skills"], json!({}));
    assert!(!sandbox.path(DEPLOY).exists());

    sandbox.json(&["undo"]);
    assert_eq!(sandbox.read(LOCK), locked);
    assert!(sandbox.path(DEPLOY).exists());
}

#[test]
fn outside_a_repository_the_lock_lies_beside_the_users_skills() {
    let sandbox = Sandbox::new();
    Upstream::new(&sandbox).deploy("Tag it.");
    fs::remove_dir(sandbox.path("project/.git")).unwrap();

    sandbox.json(&ADD);

    assert!(sandbox.path("home/.agents/skills/deploy/SKILL.md").exists());
    assert!(sandbox.path("home/.agents/skills-lock.json").exists());
}
