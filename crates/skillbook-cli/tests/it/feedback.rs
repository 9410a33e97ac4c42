//! Thumbs, corrections, and what recall learns from use.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each};

const OWN_WORDS: &str = "kick the wombat out the door";

fn library() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when deploying a release to production", "Ship from a tag.");
    sandbox.skill("standup", "Use when writing the daily status update", "List blockers.");
    sandbox
}

fn turn(sandbox: &Sandbox, session: &str, message: &str) -> Value {
    sandbox.json(&["turn", "--session", session, message])["skills"].take()
}

fn load(sandbox: &Sandbox, session: &str) {
    sandbox.json(&["call", "load_skill", r#"{"name": "deploy"}"#, "--session", session]);
}

#[test]
fn feedback_is_tied_to_its_session_exchange_and_skills() {
    let sandbox = library();
    for message in ["Deploy the release to production", "no rush", "No, use token=hunter2"] {
        turn(&sandbox, "s1", message);
    }
    let up = sandbox.run(&["feedback", "up", "--session", "s1", "--note", "Better"]);
    assert!(up.stdout.contains("the approach worked"), "{up:?}");

    let listed = &sandbox.json(&["feedback", "list"])["feedback"];
    assert_eq!(each(listed, "kind"), ["correction", "up"]);
    assert_eq!(each(listed, "text"), ["No, use token=[redacted]", "Better"]);
    assert_eq!((&listed[0]["session"], &listed[0]["skills"]), (&json!("s1"), &json!(["deploy"])));
    assert_eq!(listed[0]["exchange"]["message"], "no rush");
    sandbox.run(&["feedback", "up", "--session", "s2"]).assert_says(0, &["no session `s2`"]);
}

#[test]
fn a_load_that_recall_missed_teaches_it_until_a_thumbs_down() {
    let sandbox = library();
    assert_eq!(turn(&sandbox, "monday", OWN_WORDS), json!([]));
    load(&sandbox, "monday");
    assert_eq!(turn(&sandbox, "tuesday", "please kick the wombat out"), json!(["deploy"]));

    assert_eq!(sandbox.json(&["feedback", "down", "--session", "tuesday"])["dropped_prompts"], 1);
    assert_eq!(turn(&sandbox, "wednesday", OWN_WORDS), json!([]));
}

#[test]
fn calling_a_skill_by_name_teaches_too() {
    let sandbox = library();
    turn(&sandbox, "monday", &format!("/deploy {OWN_WORDS}"));
    assert_eq!(turn(&sandbox, "tuesday", OWN_WORDS), json!(["deploy"]));
}

#[test]
fn kept_prompts_can_be_switched_off() {
    let sandbox = library();
    sandbox.configure("[feedback]\nkeep_prompts = false");
    turn(&sandbox, "monday", OWN_WORDS);
    load(&sandbox, "monday");
    sandbox.configure("");
    assert_eq!(turn(&sandbox, "tuesday", OWN_WORDS), json!([]));
}

#[test]
fn a_member_sees_and_erases_only_their_own_and_the_owner_everything() {
    let sandbox = library();
    let as_guest = |rest: &[&str]| {
        sandbox.run(&[&["--speaker", "guest", "--role", "member", "--json"], rest].concat())
    };
    turn(&sandbox, "s1", OWN_WORDS);
    load(&sandbox, "s1");
    turn(&sandbox, "s1", "That's wrong");
    as_guest(&["turn", "--session", "s2", "Wrong branch"]);

    assert_eq!(each(&as_guest(&["feedback", "list"]).json()["feedback"], "text"), ["Wrong branch"]);
    as_guest(&["feedback", "forget", "1"]).assert_says(1, &["Only an owner or admin"]);
    as_guest(&["dream"]).assert_says(1, &["Only an owner or admin"]);
    assert_eq!(as_guest(&["feedback", "forget"]).json()["forgotten"]["feedback"], 1);

    sandbox.run(&["feedback", "forget", "2"]).assert_says(1, &["no feedback 2"]);
    let forgotten = &sandbox.json(&["feedback", "forget"])["forgotten"];
    assert_eq!(forgotten, &json!({"feedback": 1, "prompts": 1}));
    assert_eq!(turn(&sandbox, "s3", OWN_WORDS), json!([]));
}

#[test]
fn another_project_shares_no_feedback() {
    let sandbox = library();
    turn(&sandbox, "s1", "That's wrong");
    sandbox.write("other/.git/HEAD", "");
    let mut list = sandbox.command(&["feedback", "list", "--json"]);
    let listed = crate::sandbox::Run::of(list.current_dir(sandbox.path("other")));
    assert_eq!(listed.json()["feedback"], json!([]));
}
