//! What each release stored opens whole in this one.
//!
//! `tests/releases/VERSION` has a database that the release made, and its answers to [`QUESTIONS`].
//! Neither is ever edited. To add a release's, run the ignored test here.

use std::{
    fs,
    path::{Path, PathBuf},
};

use scripted_model::{Reply, Server};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each};

const NOW: &str = "2026-12-01T12:00:00Z";
const SETTINGS: &str = "state = '~/state'\nscope = 'team'\nrepos_dir = '~/repos'\ntimezone = 'UTC'";

const QUESTIONS: [&[&str]; 10] = [
    &["show", "deploy"],
    &["show", "triage"],
    &["show", "testing", "--agent", "coder"],
    &["agent", "list"],
    &["call", "skill_list", r#"{"group": "shipping"}"#],
    &["review"],
    &["history"],
    &["history", "--diff", "3"],
    &["feedback", "list"],
    &["memory"],
];

fn releases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases")
}

/// A machine with the files that the state refers to.
fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    let triage = "---\nname: triage\ndescription: Use when sorting bug reports\n---\nLabel them.\n";
    sandbox.write("home/repos/handbook/skills/triage/SKILL.md", triage).configure(SETTINGS);
    sandbox
}

fn ask(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    sandbox.json(&[arguments, &["--now", NOW]].concat())
}

/// Each table's name, and the number of its rows.
fn tables(sandbox: &Sandbox) -> Value {
    let export = sandbox.run(&["state", "export", "-"]).stdout;
    let lines: Vec<Value> = export.lines().map(|line| line.parse().unwrap()).collect();
    let tables = lines.chunk_by(|_, next| next.is_array());
    tables.filter_map(|lines| Some((lines[0]["table"].as_str()?, lines.len() - 1))).collect()
}

/// Whether `now` has all that `then` had. Paths differ from run to run.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (_, Value::Object(then)) => {
            then.iter().all(|(key, then)| key == "path" || holds(&now[key], then))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn every_release_s_database_opens_whole() {
    assert!(releases().join(env!("CARGO_PKG_VERSION")).exists(), "this release has no fixture");
    for release in releases().read_dir().unwrap().map(|folder| folder.unwrap().path()) {
        let sandbox = machine();
        sandbox.write("home/state/state.db", fs::read(release.join("state.db")).unwrap());
        let then: Value =
            fs::read_to_string(release.join("answers.json")).unwrap().parse().unwrap();

        assert!(holds(&tables(&sandbox), &then["tables"]), "{:#}", tables(&sandbox));
        for question in QUESTIONS {
            let (now, then) = (ask(&sandbox, question), &then[question.join(" ")]);
            assert!(holds(&now, then), "{question:?} was {then:#}\nand is {now:#}");
        }

        let turn = |session, text| ask(&sandbox, &["turn", "--session", session, text]);
        assert_eq!(turn("monday", "$deploy")["skills"], json!([]), "the session has it");
        assert_eq!(turn("new", "get the zeppelin airborne")["skills"], json!(["deploy"]));
        let prompt = ask(&sandbox, &["prompt"])["text"].to_string();
        assert!(prompt.contains("One line for the index") && !prompt.contains("skill.compose"));

        let proposal = ask(&sandbox, &["review"])["proposals"][0]["id"].to_string();
        ask(&sandbox, &["review", "approve", &proposal, "--yes"]);
        assert_eq!(ask(&sandbox, &["show", "standup"])["body"], "List blockers.");
        ask(&sandbox, &["undo", &then["deletion"].to_string()]);
        assert_eq!(ask(&sandbox, &["show", "fax"])["resources"], json!(["assets/cover.bin"]));
    }
}

#[test]
#[ignore = "writes this release's fixture"]
fn record_this_release() {
    let sandbox = machine();
    let deletion = live_in(&sandbox);
    let folder = releases().join(env!("CARGO_PKG_VERSION"));
    fs::create_dir_all(releases()).unwrap();
    fs::create_dir(&folder).expect("a release's fixture is never replaced");
    fs::copy(sandbox.path("home/state/state.db"), folder.join("state.db")).unwrap();

    let mut answers = json!({"tables": tables(&sandbox), "deletion": deletion});
    for question in QUESTIONS {
        let mut answer = ask(&sandbox, question);
        answer.as_object_mut().unwrap().shift_remove("path");
        answers[question.join(" ")] = answer;
    }
    fs::write(folder.join("answers.json"), format!("{answers:#}\n")).unwrap();
}

/// Leaves every kind of record in the state, and returns the number of a deletion.
fn live_in(sandbox: &Sandbox) -> Value {
    let ask = |arguments: &[&str]| ask(sandbox, arguments);
    let call = |tool, arguments: Value| {
        ask(&["call", tool, &arguments.to_string(), "--session", "monday"]);
    };
    let skill =
        |name, description, body| json!({"name": name, "description": description, "body": body});
    let configure = |more: &str| sandbox.configure(&format!("{SETTINGS}\n{more}"));

    configure("consent.tools = 'auto'");
    call("skill_create", skill("in-a-folder", "Use when a file is wanted", "Keep it in Git."));
    ask(&["delete", "in-a-folder"]);

    configure("consent.tools = 'auto'\nwrite_to = 'database'");
    call("skill_create", skill("deploy", "Use when shipping a release", "Tag it: café 🚀"));
    call("skill_link", json!({"repo": "handbook", "path": "skills"}));
    call(
        "skill_group_set",
        json!({"name": "shipping", "description": "To ship", "skills": ["deploy"]}),
    );
    call("agent_create", json!({"name": "coder", "skills": ["deploy"]}));
    call("memory_add", json!({"fact": "Is vegetarian", "kind": "core"}));
    call("memory_add", json!({"fact": "Flies to Oslo", "kind": "event", "date": "2027-01-05"}));
    sandbox.write("project/testing.md", "Run the tests.\r\n");
    ask(&["skill", "coder", "--import-skill", "testing.md"]);
    ask(&["pin", "deploy"]);
    ask(&["disable", "skill.compose"]);
    sandbox.write("project/fax/SKILL.md", "Dial.").write("project/fax/assets/cover.bin", [0, 255]);
    ask(&["import", "fax"]);
    ask(&["delete", "fax"]);
    let deletion = ask(&["history", "fax"])["changes"][0]["id"].clone();

    ask(&["prompt", "--session", "monday"]);
    ask(&["turn", "--session", "monday", "get the zeppelin airborne"]);
    call("load_skill", json!({"name": "deploy"}));
    ask(&["feedback", "up", "--session", "monday", "--note", "Just so"]);
    ask(&["turn", "--session", "monday", "That's wrong, we deploy from tags"]);
    ask(&["turn", "--session", "friday", "$triage"]);
    ask(&["turn", "--session", "friday", "No, never deploy a branch, only a tag"]);

    // The summaries are kept, and the lesson fails.
    let model = Server::answering(|_| Reply::text("One line for the index"));
    configure(&format!("[model]\nname = 'scripted'\nbase_url = '{}'", model.url()));
    assert!(each(&ask(&["dream"])["actions"], "kind").contains(&"anti-pattern"));

    configure("write_to = 'database'");
    call("skill_create", skill("standup", "Use when writing a status update", "List blockers."));
    deletion
}
