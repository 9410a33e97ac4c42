use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/skills");
const MESSAGE: &str = "the deploy went bad, roll back the release";
const WHEN: &str = "Use when a bad deploy means you must roll back a release";

fn library() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.skill("rollback", WHEN, "Revert.");
    sandbox.skill("standup", "Use when writing the daily status update", "List blockers.");
    sandbox
}

fn turn(sandbox: &Sandbox, session: &str, message: &str) -> Value {
    sandbox.json(&["turn", "--session", session, message])
}

#[test]
fn a_session_gets_each_version_of_a_skill_once() {
    let sandbox = library();
    let first = turn(&sandbox, "a", MESSAGE);
    assert_eq!(first["skills"], json!(["rollback"]));
    assert!(first["context"].as_str().unwrap().contains("Revert."));
    assert_eq!(turn(&sandbox, "a", MESSAGE)["context"], "");
    assert_eq!(turn(&sandbox, "b", "thanks, that works")["skills"], json!([]));
    assert_eq!(turn(&sandbox, "b", MESSAGE)["skills"], json!(["rollback"]));

    sandbox.skill("rollback", WHEN, "Repeal.");
    assert!(turn(&sandbox, "a", MESSAGE)["context"].as_str().unwrap().contains("Repeal."));
    let compacted = sandbox.json(&["turn", "--session", "a", "--compacted", MESSAGE]);
    assert_eq!(compacted["skills"], json!(["rollback"]));
}

#[test]
fn a_pointer_stays_one_while_a_held_skill_fits_the_words_better() {
    let sandbox = Sandbox::new();
    for (message, expected) in [
        ("roll back the deploy", None),
        ("please go on and roll back the deploy now", None),
        ("now deploy the new version to production", Some("deploy-release")),
    ] {
        let turn = |text| sandbox.json(&["--skills", EXAMPLES, "turn", "--session", message, text]);
        assert_eq!(turn("roll back the deploy")["skills"][1], "deploy-release");
        assert_eq!(turn(message)["skills"][0].as_str(), expected, "{message}");
    }
}

#[test]
fn turns_that_race_give_a_skill_once_between_them() {
    let sandbox = library();
    let start = |_| {
        let mut command = sandbox.command(&["turn", "--session", "a", MESSAGE]);
        command.stdout(Stdio::piped()).spawn().unwrap()
    };
    let racers: Vec<_> = (0..8).map(start).collect();
    let outputs = racers.into_iter().map(|racer| racer.wait_with_output().unwrap().stdout);
    assert_eq!(outputs.filter(|text| String::from_utf8_lossy(text).contains("Revert.")).count(), 1);
}

#[test]
fn a_sliding_window_lets_a_skill_come_again() {
    let sandbox = library();
    sandbox.configure("[recall]\nwindow = 2");
    let given = |_| turn(&sandbox, "a", MESSAGE)["skills"] == json!(["rollback"]);
    assert_eq!([0; 4].map(given), [true, false, false, true]);
}

#[test]
fn a_sessions_prompt_stays_and_turns_tell_of_changes() {
    let sandbox = library();
    let before = sandbox.json(&["prompt", "--session", "a"]);
    sandbox.skill("billing", "Use when refunding", "Refund.");
    assert_eq!(sandbox.json(&["prompt", "--session", "a"]), before);
    assert!(turn(&sandbox, "a", "hello")["context"].as_str().unwrap().contains("added billing"));
    assert_eq!(turn(&sandbox, "a", "hello")["context"], "");
}

#[test]
fn a_person_can_call_a_skill_that_models_cannot() {
    let sandbox = library();
    let text = "---\ndescription: Erasing\ndisable-model-invocation: true\n---\nErase $ARGUMENTS.";
    sandbox.write("project/skills/wipe/SKILL.md", text);
    assert_eq!(turn(&sandbox, "a", "erasing: wipe and erase")["skills"], json!([]));
    assert!(turn(&sandbox, "a", "/wipe disk")["context"].as_str().unwrap().contains("Erase disk."));
}

#[test]
fn a_batch_answers_every_line_in_order() {
    let (first, last) = (json!({"id": 7, "text": MESSAGE}), json!({"id": "b", "text": ""}));
    let input = format!("\u{feff}{first}\r\n\nnot json\n{last}\n");
    let run = library().run_with_input(&["recall", "--batch"], input);
    run.assert_says(1, &["line 3"]);
    let lines: Vec<Value> = run.stdout.lines().map(|line| line.parse().unwrap()).collect();
    let ids: Value = lines.iter().map(|line| line["id"].clone()).collect();
    assert_eq!(ids, json!([7, null, "b"]));
    assert_eq!(each(&lines[0]["hits"], "name"), ["rollback"]);
}

#[test]
fn a_message_too_long_for_an_argument_comes_on_standard_input() {
    let message = format!("{MESSAGE} ").repeat(25_000);
    let run = library().run_with_input(&["recall", "-", "--json"], message);
    assert_eq!(each(&run.json()["hits"], "name"), ["rollback"]);
}

#[test]
fn why_names_what_decided() {
    let sandbox = library();
    let verdict = |name| sandbox.json(&["why", name, MESSAGE, "--session", "a"])["verdict"].clone();
    assert_eq!([verdict("rollback"), verdict("standup")], ["recalled", "under-floor"]);
    turn(&sandbox, "a", MESSAGE);
    sandbox.configure("disabled = ['standup']");
    assert_eq!([verdict("rollback"), verdict("standup")], ["already-given", "disabled"]);
}

#[test]
fn eval_exits_1_on_a_miss() {
    let sandbox = library();
    sandbox.run(&["eval"]).assert_says(1, &["triggers.toml"]);
    let file = "project/.agents/skills/rollback/triggers.toml";
    sandbox.write(file, format!("should = [{MESSAGE:?}]\nshould_not = ['write my status update']"));
    assert_eq!(sandbox.json(&["eval"])["passed"], 2);

    sandbox.write(file, "should = ['order lunch']");
    let run = sandbox.run(&["eval", &sandbox.path(file).to_string_lossy()]);
    assert!(run.code == 1 && run.stdout.contains("lunch\" should recall rollback"), "{run:#?}");
}

#[test]
fn the_examples_pass_their_trigger_tests() {
    assert_eq!(Sandbox::new().json(&["--skills", EXAMPLES, "eval"])["passed"], 5);
}

#[test]
fn the_built_in_skills_come_only_when_skills_are_the_topic() {
    let sandbox = Sandbox::new();
    let best = |message| sandbox.json(&["recall", message])["hits"][0]["name"].clone();
    for message in [
        "fix my deploy",
        "add a step to the script",
        "update the description",
        "I pasted the wrong thing, ignore that",
        "what is the expiry date of my card?",
        "give me instructions for two tasks",
        "is the structure of this class a good design?",
    ] {
        assert!(best(message).is_null(), "{message}");
    }
    assert_eq!(best("save this as a skill"), "writing-skills");
    for (message, skill) in [
        ("how should I structure this skill?", "skill.design"),
        ("these two skills conflict", "skill.compose"),
    ] {
        let recalled = sandbox.json(&["recall", message]);
        assert!(each(&recalled["hits"], "name").contains(&skill), "{message}: {recalled}");
    }
}

#[test]
fn recall_why_and_log_show_the_same_chance() {
    let sandbox = library();
    let chance = sandbox.json(&["recall", MESSAGE])["hits"][0]["chance"].as_f64().unwrap();
    let why = sandbox.json(&["why", "rollback", MESSAGE]);
    assert_eq!(why["chance"], chance);
    assert_eq!(each(&why["evidence"], "kind"), ["message", "words", "job", "project"]);
    assert!(["score", "floor", "ratio"].iter().all(|released| why[released].is_number()));
    assert!(sandbox.run(&["why", "rollback", MESSAGE]).stdout.contains("it shares 5 of"));

    turn(&sandbox, "a", MESSAGE);
    let logged = &sandbox.json(&["log"])["turns"][0]["skills"][0];
    assert!((logged["chance"].as_f64().unwrap() - chance).abs() < 0.001, "{logged}");
}

#[test]
fn what_is_taught_counts_from_the_next_turn_until_it_is_forgotten() {
    let sandbox = library();
    let slang = "the hamsters fell off the wheel";
    assert_eq!(turn(&sandbox, "a", slang)["skills"], json!([]));
    let example = json!({"text": slang, "skills": ["rollback"]}).to_string();
    assert_eq!(sandbox.run_with_input(&["learn", "--examples", "-"], example).code, 0);
    assert_eq!(turn(&sandbox, "b", slang)["skills"], json!(["rollback"]));

    sandbox.write("project/.agents/skills/rollback/triggers.toml", format!("should = [{slang:?}]"));
    assert_eq!(sandbox.run(&["eval"]).code, 1, "its own lesson answered the test");

    sandbox.json(&["learn", "--forget", "--yes"]);
    assert_eq!(turn(&sandbox, "c", slang)["skills"], json!([]));
}

#[test]
fn a_skill_that_was_only_linked_comes_whole_when_it_is_asked_for() {
    let sandbox = library();
    let text =
        "---\ndescription: Use when drafting customer emails\nsee-also: rollback\n---\nBe brief.";
    sandbox.write("project/skills/emails/SKILL.md", text);
    assert_eq!(turn(&sandbox, "a", "/emails")["skills"], json!(["emails", "rollback"]));
    assert!(turn(&sandbox, "a", MESSAGE)["context"].as_str().unwrap().contains("Revert."));
    assert_eq!(turn(&sandbox, "a", MESSAGE)["context"], "");
}

#[test]
fn a_call_comes_again_only_with_new_arguments() {
    let sandbox = library();
    sandbox.skill("greet", "Use when welcoming someone", "Welcome $ARGUMENTS.");
    let context = |message| turn(&sandbox, "a", message)["context"].as_str().unwrap().to_owned();
    assert!(context("/greet the interns").contains("Welcome the interns."));
    assert_eq!(context("/greet  the interns"), "");
    assert!(context("/greet the board").contains("Welcome the board."));
    assert_eq!(sandbox.json(&["show", "greet"])["uses"], 3);
}

#[test]
fn a_projects_trigger_tests_do_not_depend_on_personal_skills() {
    let sandbox = library();
    sandbox
        .write("project/.agents/skills/rollback/triggers.toml", format!("should = [{MESSAGE:?}]"));
    let alone = sandbox.json(&["eval"]);
    let personal = format!("---\ndescription: {MESSAGE}\n---\n");
    for name in ["bad-deploy", "rollback"] {
        sandbox.write(&format!("home/.claude/skills/{name}/SKILL.md"), &personal);
    }
    assert_eq!(sandbox.json(&["eval"]), alone);
}

#[test]
fn eagerness_is_a_setting() {
    let sandbox = library();
    let least = || sandbox.json(&["why", "rollback", MESSAGE])["least_chance"].as_f64().unwrap();
    let normal = least();
    sandbox.write("project/skillbook.toml", "[recall]\neagerness = 'quiet'");
    assert!(least() > normal);
    sandbox.write("project/skillbook.toml", "[recall]\neagerness = 'keen'");
    sandbox.run(&["list"]).assert_says(1, &["skillbook.toml:2", "`eager`"]);
}
