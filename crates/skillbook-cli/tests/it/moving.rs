//! A project that was renamed or moved.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, each};

const CREATE: &str = r#"{"name": "standup", "description": "Use when reporting", "body": "Go."}"#;

/// A project in `old` with every kind of record, which is then moved to `project`.
struct Moved {
    sandbox: Sandbox,
    old: String,
}

fn run_in(sandbox: &Sandbox, folder: &str, arguments: &[&str]) -> Value {
    let mut command = sandbox.command(&[arguments, &["--json"]].concat());
    let run = Run::of(command.current_dir(sandbox.path(folder)));
    run.assert_says(0, &[]);
    run.json()
}

fn moved_from(old: &str, settings: &str) -> Moved {
    let sandbox = Sandbox::new();
    sandbox.configure(settings).write("own.md", "Run the tests first.");
    sandbox.write("lessons", r#"{"text": "kick the wombat", "skills": ["deploy"]}"#);
    sandbox.skill("deploy", "Use when deploying a release", "Ship.");
    sandbox.skill("fax", "Use when faxing", "Dial.");
    fs::create_dir_all(sandbox.path(old).parent().unwrap()).unwrap();
    fs::rename(sandbox.path("project"), sandbox.path(old)).unwrap();

    let [own, lessons] = ["own.md", "lessons"].map(|file| sandbox.path(file).display().to_string());
    let steps: [&[&str]; 10] = [
        &["list"],
        &["turn", "--session", "s", "deploy the release"],
        &["turn", "--session", "s", "get the zeppelin airborne"],
        &["call", "load_skill", r#"{"name": "deploy"}"#, "--session", "s"],
        &["feedback", "up", "--session", "s"],
        &["learn", "--examples", &lessons],
        &["skill", "coder", "--import-skill", &own],
        &["agent", "add", "coder", "--carry", "deploy"],
        &["call", "skill_create", CREATE],
        &["delete", "fax"],
    ];
    for step in steps {
        run_in(&sandbox, old, step);
    }
    let real = dunce::canonicalize(sandbox.path(old)).unwrap().display().to_string();
    fs::rename(sandbox.path(old), sandbox.path("project")).unwrap();
    Moved { sandbox, old: real }
}

/// Also run on PostgreSQL, with the `settings` that name it.
pub(crate) fn adopting_brings_everything_back(settings: &str) {
    let Moved { sandbox, old } = moved_from("it's old", settings);
    // The conversation goes on in the new place before anyone notices.
    sandbox.json(&["turn", "--session", "s", "thanks"]);
    sandbox.json(&["call", "load_skill", r#"{"name": "deploy"}"#]);
    assert_eq!(sandbox.json(&["state", "adopt", &format!("{old}/")])["left"], 0);
    assert!(!sandbox.run(&["state", "export", "-"]).stdout.contains("it's old"));

    let deploy = sandbox.json(&["show", "deploy"]);
    assert_eq!((&deploy["uses"], &deploy["recalled"]), (&json!(2), &json!(1)));
    assert_eq!(deploy["carriers"], json!(["coder"]));
    let turns = &sandbox.json(&["log", "--session", "s"])["turns"];
    let given: Vec<_> =
        turns.as_array().unwrap().iter().map(|t| each(&t["skills"], "name")).collect();
    assert_eq!(given, [vec![], vec![], vec!["deploy"]]);
    let again = sandbox.json(&["turn", "--session", "s", "deploy the release"]);
    assert_eq!(again["skills"], json!([]), "the conversation still holds it");
    assert_eq!(each(&sandbox.json(&["feedback", "list"])["feedback"], "kind"), ["up"]);
    assert_eq!(sandbox.json(&["show", "own", "--agent", "coder"])["source"], "agent");

    sandbox.json(&["undo"]);
    assert!(sandbox.read("project/.agents/skills/fax/SKILL.md").contains("Dial."));
    let proposal = sandbox.json(&["review"])["proposals"][0]["id"].to_string();
    sandbox.json(&["review", "approve", &proposal, "--yes"]);
    assert!(sandbox.read("project/.agents/skills/standup/SKILL.md").contains("Go."));
    sandbox.json(&["learn", "--examples", "../lessons"]);
    assert_eq!(sandbox.json(&["learn", "--forget", "--yes"])["forgotten"], 2, "none came twice");
}

#[test]
fn adopting_brings_history_proposals_usage_and_lessons_back() {
    adopting_brings_everything_back("");
}

#[test]
fn the_new_place_is_told_once_of_the_old_one_and_doctor_goes_on_telling() {
    for old in ["renamed", "elsewhere/project", "elsewhere/renamed"] {
        let Moved { sandbox, old } = moved_from(old, "");
        // By this, most of the old project's skills are here.
        sandbox.skill("fax", "Use when faxing", "Dial.");
        let offer = format!("skillbook state adopt \"{old}\"");
        assert_eq!(sandbox.run(&["list", "--role", "member"]).stderr, "");
        sandbox.run(&["undo"]).assert_says(1, &["nothing to undo", &offer]);
        assert_eq!(sandbox.run(&["list"]).stderr, "");
        sandbox.run(&["doctor"]).assert_says(0, &[&offer]);
        assert_eq!(each(&sandbox.json(&["state", "adopt"])["projects"], "path"), [&old]);
    }
}

#[test]
fn an_unrelated_project_is_offered_nothing() {
    let Moved { sandbox, .. } = moved_from("elsewhere/renamed", "");
    sandbox.write("other/.git/HEAD", "");
    assert_eq!(run_in(&sandbox, "other", &["doctor"])["problems"], json!([]));
}

#[test]
fn a_stored_skill_with_a_namesake_here_stays_behind_and_is_not_lost() {
    let Moved { sandbox, old } = moved_from("old", "");
    sandbox.write("project/own.md", "Lint first.");
    sandbox.json(&["skill", "coder", "--import-skill", "own.md"]);
    let body = || sandbox.json(&["show", "own", "--agent", "coder"])["body"].take();

    sandbox.run(&["state", "adopt", &old]).assert_says(0, &["1 record stayed behind"]);
    assert_eq!(body(), "Lint first.");
    sandbox.json(&["undo"]);
    sandbox.json(&["state", "adopt", &old]);
    assert_eq!(body(), "Run the tests first.");
}

#[test]
fn adopting_is_refused_where_it_would_be_a_mistake() {
    let Moved { sandbox, old } = moved_from("old", "");
    sandbox.run(&["state", "adopt", &old, "--role", "member"]).assert_says(1, &["owner or admin"]);
    sandbox.run(&["state", "adopt", "/nowhere"]).assert_says(1, &["no project at /nowhere"]);
    sandbox.run(&["state", "adopt", "user"]).assert_says(1, &["already seen here"]);
    let mut at_home = sandbox.command(&["state", "adopt", &old]);
    Run::of(at_home.current_dir(sandbox.path("home"))).assert_says(1, &["no project"]);
    fs::create_dir(&old).unwrap();
    sandbox.run(&["state", "adopt", &old]).assert_says(1, &["still exists", "--yes"]);
    sandbox.run(&["state", "adopt", "../old", "--yes"]).assert_says(0, &[]);
}
