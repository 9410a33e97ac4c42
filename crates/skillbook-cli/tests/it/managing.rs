//! The commands that change the library.

use std::{fs, process::Stdio};

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, each};

pub(crate) const DEPLOY: &str = "project/.agents/skills/deploy/SKILL.md";
pub(crate) const CREATE: &str =
    r#"{"name": "deploy", "description": "Use when shipping", "body": "Ship from a tag."}"#;
const AUTO: &str = "consent.tools = 'auto'";

fn is_listed(sandbox: &Sandbox, name: &str) -> bool {
    each(&sandbox.json(&["list"])["skills"], "name").contains(&name)
}

#[test]
fn new_writes_a_template_that_passes_the_strict_check() {
    let sandbox = Sandbox::new();
    let run = sandbox.run(&["new", "deploy", "--description", "Use when: shipping a release"]);
    run.assert_says(0, &["SKILL.md"]);
    assert!(sandbox.read(DEPLOY).contains("## Steps"));
    sandbox.run(&["check", "--strict"]).assert_says(0, &[]);

    sandbox.run(&["new", "deploy"]).assert_says(1, &["already exists"]);
    sandbox.run(&["new", "other", "--description", ""]).assert_says(1, &["no description"]);
    sandbox.run(&["new", "../x"]).assert_says(1, &["cannot be a name"]);
    sandbox.run(&["new", "other", "--role", "member"]).assert_says(1, &["Only an owner"]);
}

#[test]
fn a_folder_survives_import_delete_undo_and_export() {
    let sandbox = Sandbox::new();
    let files: [(_, &[u8]); 2] =
        [("SKILL.md", b"\xef\xbb\xbfShip.\r\n"), ("assets/a.png", b"\0\xff")];
    for (path, bytes) in files {
        sandbox.write(&format!("in/deploy/{path}"), bytes);
    }
    sandbox.json(&["import", "../in/deploy", "--category", "ops"]);
    sandbox.json(&["delete", "ops/deploy"]);
    assert!(!sandbox.path("project/.agents/skills/ops").exists());
    assert_eq!(sandbox.run(&["undo"]).stdout, "Undid change 2: delete deploy.\n");
    sandbox.json(&["export", "deploy", "../out/"]);
    for (path, bytes) in files {
        assert_eq!(fs::read(sandbox.path("out").join(path)).unwrap(), bytes);
    }
    assert_eq!(sandbox.run(&["export", "deploy", "-"]).stdout.as_bytes(), files[0].1);
    sandbox.run(&["export", "deploy", "one.md"]).assert_says(0, &["resources were left out"]);

    let changes = &sandbox.json(&["history", "ops/deploy"])["changes"];
    assert_eq!(each(changes, "status"), ["applied", "undone", "applied"]);
    assert_eq!((&changes[0]["skill"], &changes[0]["origin"]), (&json!("deploy"), &json!("person")));
    assert!(sandbox.run(&["history", "--diff", "2"]).stdout.contains("\n-Ship.\n"));
}

#[test]
fn an_import_that_is_shadowed_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.claude/skills/deploy/SKILL.md", "Mine.").write("deploy.md", "New.");
    sandbox.run(&["import", "../deploy.md"]).assert_says(0, &["user skill deploy is used instead"]);
    assert_eq!(sandbox.read(DEPLOY), "New.");
}

#[test]
fn a_proposal_waits_for_review() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json(&["call", "skill_create", CREATE])["proposal"], 1);
    let proposal = &sandbox.json(&["review"])["proposals"][0];
    assert_eq!((&proposal["id"], &proposal["skill"]), (&json!(1), &json!("deploy")));
    assert!(proposal["origin"] == "tool" && proposal["reason"].is_string());
    assert!(proposal["diff"].as_str().unwrap().contains("+Ship from a tag."));

    sandbox.run_with_input(&["review", "approve", "1"], "y\n").assert_says(1, &["--yes"]);
    assert!(!sandbox.path(DEPLOY).exists());
    sandbox.json(&["review", "approve", "1", "--yes"]);
    assert!(is_listed(&sandbox, "deploy"));

    sandbox.json(&["call", "skill_delete", r#"{"name": "deploy"}"#]);
    sandbox.json(&["review", "reject", "3", "--reason", "Still needed"]);
    sandbox.run(&["review", "approve", "3", "--yes"]).assert_says(1, &["already rejected"]);
}

#[test]
fn a_stale_proposal_is_refused_and_the_edit_stays() {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when shipping", "Old.");
    sandbox.json(&["call", "skill_update", r#"{"name": "deploy", "body": "New."}"#]);
    sandbox.write(DEPLOY, "Edited by hand.");
    assert!(sandbox.run(&["review"]).stdout.contains("stale: "));
    sandbox.run(&["review", "approve", "1", "--yes"]).assert_says(1, &["stale", "SKILL.md"]);
    assert_eq!(sandbox.read(DEPLOY), "Edited by hand.");
}

#[test]
fn a_project_cannot_waive_consent() {
    let sandbox = Sandbox::new();
    sandbox.write("project/skillbook.toml", "consent = 'auto'");
    sandbox.run(&["call", "skill_create", CREATE]).assert_says(0, &[]);
    assert!(!sandbox.path("project/.agents").exists());
}

#[cfg(unix)]
#[test]
fn a_cloned_write_folder_cannot_lead_out_of_the_project() {
    let sandbox = Sandbox::new();
    sandbox.write("away/keep", "");
    std::os::unix::fs::symlink("../away", sandbox.path("project/.agents")).unwrap();
    sandbox.run(&["new", "deploy"]).assert_says(1, &["leads out of the project"]);
    assert!(!sandbox.path("away/skills").exists());
}

#[test]
fn two_projects_with_one_skill_name_share_no_history_or_usage() {
    let sandbox = Sandbox::new();
    sandbox.configure(AUTO).write("other/.git/HEAD", "");
    sandbox.write("other/.agents/skills/deploy/SKILL.md", "Theirs.");
    sandbox.json(&["call", "skill_create", CREATE]);
    sandbox.json(&["call", "load_skill", r#"{"name": "deploy"}"#]);
    let in_other = |arguments: &[&str]| -> Value {
        let mut command = sandbox.command(&[arguments, &["--json"]].concat());
        Run::of(command.current_dir(sandbox.path("other"))).json()
    };

    assert_eq!(sandbox.json(&["show", "deploy"])["uses"], 1);
    assert_eq!(in_other(&["show", "deploy"])["uses"], 0);
    assert_eq!(in_other(&["history"]), json!({"changes": []}));
    assert_eq!(in_other(&["undo", "1"])["ok"], false);
    sandbox.json(&["disable", "deploy", "--project"]);
    assert_eq!(in_other(&["show", "deploy"])["body"], "Theirs.");
}

#[test]
fn sixteen_programs_that_start_together_lose_nothing() {
    let sandbox = Sandbox::new();
    sandbox.configure(AUTO);
    let start = |number| {
        let arguments = CREATE.replace("deploy", &format!("skill-{number}"));
        let mut command = sandbox.command(&["call", "skill_create", &arguments]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for child in (0..16).map(start).collect::<Vec<_>>() {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
    assert_eq!(fs::read_dir(sandbox.path("project/.agents/skills")).unwrap().count(), 16);
    assert_eq!(each(&sandbox.json(&["history"])["changes"], "skill").len(), 16);
}

#[test]
fn pins_and_disabled_names_come_and_go() {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when shipping", "Ship.");
    sandbox.json(&["pin", "deploy"]);
    assert_eq!(sandbox.json(&["show", "deploy"])["pinned"], true);
    sandbox.json(&["pin", "deploy", "--off"]);
    assert_eq!(sandbox.json(&["show", "deploy"])["pinned"], false);

    sandbox.json(&["disable", "deploy"]);
    assert!(!is_listed(&sandbox, "deploy"));
    sandbox.run(&["enable", "deploy", "--project"]).assert_says(1, &["without --project"]);
    sandbox.json(&["enable", "deploy"]);
    assert!(is_listed(&sandbox, "deploy"));

    sandbox.run(&["disable", "deplo"]).assert_says(1, &["Closest: deploy"]);
    sandbox.configure("disabled = ['deploy']");
    sandbox.run(&["enable", "deploy"]).assert_says(1, &["configuration file"]);
}

#[test]
fn an_agent_is_offered_what_it_carries() {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when shipping", "Ship.").skill(
        "lint",
        "Use when tidying",
        "Lint.",
    );
    sandbox.run(&["agent", "add", "coder", "--carry", "lint,nope"]).assert_says(1, &["nope"]);
    sandbox.json(&["agent", "add", "coder", "--carry", "lint"]);
    let prompt = sandbox.run(&["prompt", "--agent", "coder"]).stdout;
    assert!(prompt.contains("when tidying") && !prompt.contains("when shipping"), "{prompt}");

    sandbox.json(&["agent", "carry", "coder", "--add", "deploy", "--remove", "lint"]);
    assert_eq!(sandbox.json(&["agent", "list"])["agents"][0]["skills"], json!(["deploy"]));
    sandbox.json(&["agent", "remove", "coder"]);
    assert_eq!(sandbox.json(&["agent", "list"]), json!({"agents": []}));
}

#[test]
fn two_roles_each_have_a_skill_of_one_name() {
    let sandbox = Sandbox::new();
    for (role, text) in
        [("coder", "Draft."), ("coder", "Run cargo.\r\n"), ("writer", "Read aloud.")]
    {
        sandbox.write("testing.md", text);
        sandbox.json(&["skill", role, "--import-skill", "../testing.md"]);
    }
    let all = sandbox.run(&["skill", "--list-all"]).stdout;
    assert_eq!(all, "coder/testing: Run cargo.\nwriter/testing: Read aloud.\n");
    sandbox.json(&["skill", "coder", "--name", "testing", "--export-skill", "../out.md"]);
    assert_eq!(sandbox.read("out.md"), "Run cargo.\r\n");
    assert_eq!(sandbox.json(&["show", "testing", "--agent", "writer"])["source"], "agent");

    sandbox.run(&["skill", "coder", "--delete"]).assert_says(2, &["--name"]);
    sandbox.json(&["skill", "coder", "--delete", "--name", "testing"]);
    sandbox.run(&["skill", "coder", "--show", "--name", "testing"]).assert_says(1, &["no skills"]);
    assert_eq!(sandbox.run(&["skill", "writer"]).stdout, "writer/testing: Read aloud.\n");
}

#[test]
fn a_linked_skill_follows_its_repository_until_it_is_unlinked() {
    let sandbox = Sandbox::new();
    sandbox.configure(&format!("repos_dir = {:?}\n{AUTO}", sandbox.path("repos")));
    sandbox
        .write("repos/tools/lint/SKILL.md", "Lint.")
        .write("repos/tools/fmt/SKILL.md", "Format.");
    sandbox.json(&["call", "skill_link", r#"{"repo": "tools", "path": "."}"#]);
    sandbox.write("repos/tools/lint/SKILL.md", "Lint harder.");
    let shown = sandbox.json(&["show", "lint"]);
    assert!(shown["source"] == "linked" && shown["body"] == "Lint harder.", "{shown}");

    sandbox.json(&["call", "skill_unlink", r#"{"name": "lint"}"#]);
    assert!(!is_listed(&sandbox, "lint") && is_listed(&sandbox, "fmt"));
}

#[test]
fn the_other_profiles_write_through_the_same_path() {
    let sandbox = Sandbox::new();
    sandbox.configure(AUTO);
    sandbox.json(&[
        "call",
        "SaveSkill",
        r#"{"name": "git/rebase", "content": "Use when behind."}"#,
    ]);
    assert_eq!(sandbox.json(&["show", "rebase"])["category"], "git");
    sandbox.json(&["call", "DeleteSkill", r#"{"name": "git/rebase"}"#]);
    assert!(!is_listed(&sandbox, "rebase"));

    let set =
        ["call", "SetSkill", r#"{"name": "testing", "content": "Test."}"#, "--agent", "coder"];
    assert_eq!(sandbox.json(&set)["proposal"], 3);
    sandbox.json(&["review", "approve", "3", "--yes"]);
    assert_eq!(sandbox.run(&["skill", "coder", "--show"]).stdout, "coder/testing: Test.\n");
}

#[test]
fn an_import_says_what_it_left_out_what_it_kept_and_how_to_undo_it() {
    let sandbox = Sandbox::new();
    sandbox.write("deploy/SKILL.md", "Old.").write("deploy/.env", "A=1");
    let left_out = &sandbox.json(&["import", "../deploy"])["left_out"];
    assert_eq!(*left_out, json!([{"path": ".env", "reason": "hidden"}]));

    sandbox
        .write("project/.agents/skills/deploy/mine.md", "Mine.")
        .write("deploy/SKILL.md", "New.");
    let again = sandbox.run(&["import", "../deploy"]);
    again.assert_says(0, &[".env (hidden)", "this import: mine.md", "skillbook undo 2"]);
    assert_eq!(sandbox.read(DEPLOY), "New.");
}

#[test]
fn the_users_own_skill_changes_only_with_consent_and_in_the_users_history() {
    let sandbox = Sandbox::new();
    let file = "home/.claude/skills/notes/SKILL.md";
    sandbox.configure(AUTO).write(file, "Old.").write("other/.git/HEAD", "");
    let edit = r#"{"name": "notes", "old": "Old", "new": "New"}"#;
    assert_eq!(sandbox.json(&["call", "skill_edit", edit])["proposal"], 1);
    sandbox.json(&["review", "approve", "1", "--yes"]);
    assert_eq!(sandbox.read(file), "New.");

    Run::of(sandbox.command(&["undo"]).current_dir(sandbox.path("other"))).assert_says(0, &[]);
    assert_eq!(sandbox.read(file), "Old.");
}

#[test]
fn several_names_are_switched_in_one_change_or_not_at_all() {
    let sandbox = Sandbox::new();
    sandbox.skill("a", "Use when first", "A.").skill("b", "Use when second", "B.");
    sandbox.run(&["disable", "a", "nope"]).assert_says(1, &["nope"]);
    assert!(is_listed(&sandbox, "a"));
    assert_eq!(sandbox.json(&["disable", "a", "b", "a"])["summary"], "disable a, disable b");
    sandbox.json(&["enable", "a", "b"]);
    assert!(is_listed(&sandbox, "a") && is_listed(&sandbox, "b"));
}
