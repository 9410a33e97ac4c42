//! Each speaker's facts, and the switches for the addons.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each};

pub(crate) fn remember(sandbox: &Sandbox, speaker: &str, fact: &str) {
    let arguments = json!({"fact": fact, "kind": "core"}).to_string();
    sandbox.json(&["call", "memory_add", &arguments, "--speaker", speaker, "--role", "member"]);
}

fn block(sandbox: &Sandbox, options: &[&str]) -> String {
    let turn = sandbox.json(&[&["turn", "--session", "s", "hello"], options].concat());
    turn["memory"].as_str().unwrap().to_owned()
}

fn tool_names(sandbox: &Sandbox) -> String {
    each(&sandbox.json(&["tools", "--format", "mcp"]), "name").join(" ")
}

#[test]
fn a_speaker_has_one_memory_for_every_agent_and_project() {
    let sandbox = Sandbox::new();
    remember(&sandbox, "a", "Is vegetarian");
    sandbox.configure("scope = 'another project'");

    assert!(block(&sandbox, &["--speaker", "a", "--agent", "coder"]).contains("- Is vegetarian"));
    assert!(!block(&sandbox, &["--speaker", "b"]).contains("vegetarian"));
    assert!(!block(&sandbox, &[]).contains("vegetarian"));
}

#[test]
fn an_event_passes_at_midnight_in_the_configured_zone() {
    let sandbox = Sandbox::new();
    sandbox.configure("timezone = 'America/New_York'");
    let recital = r#"{"fact": "Recital", "kind": "event", "date": "2027-03-14"}"#;
    sandbox.json(&["call", "memory_add", recital]);

    assert!(block(&sandbox, &["--now", "2027-03-15T03:59:59Z"]).contains("(today): Recital"));
    assert!(!block(&sandbox, &["--now", "2027-03-15T04:00:00Z"]).contains("Recital"));
}

#[test]
fn a_host_can_withhold_the_block_or_cut_its_budget() {
    let sandbox = Sandbox::new();
    remember(&sandbox, "local", "Is vegetarian");

    assert_eq!(block(&sandbox, &["--withhold-memory"]), "");
    assert_eq!(block(sandbox.configure("memory.block = false"), &[]), "");
    assert!(block(sandbox.configure("memory.budget = 10"), &[]).contains("1 more fact not shown"));
}

#[test]
fn facts_are_listed_exported_and_erased_for_one_speaker() {
    let sandbox = Sandbox::new();
    remember(&sandbox, "local", "Is vegetarian");
    remember(&sandbox, "b", "Keeps bees");

    assert!(sandbox.run(&["memory"]).stdout.ends_with("core  Is vegetarian\n"));
    sandbox.json(&["memory", "export", "facts.json"]);
    let exported: Value = serde_json::from_str(&sandbox.read("project/facts.json")).unwrap();
    assert_eq!(each(&exported["facts"], "fact"), ["Is vegetarian"]);

    sandbox.run(&["memory", "erase"]).assert_says(1, &["nothing was erased", "--yes"]);
    assert_eq!(sandbox.json(&["memory"]), exported);
    assert_eq!(sandbox.json(&["memory", "erase", "--yes"])["erased"]["facts"], 1);
    assert_eq!(sandbox.json(&["memory"])["facts"], json!([]));
    assert!(block(&sandbox, &["--speaker", "b"]).contains("Keeps bees"));
}

#[test]
fn nothing_that_an_erased_speaker_said_stays_in_the_file() {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when deploying", "Ship it.");
    sandbox.configure(&format!("state = '{}'", sandbox.path("state").display()));
    remember(&sandbox, "a", "Keeps a quokka");
    let as_a = |arguments: &[&str]| sandbox.json(&[arguments, &["--speaker", "a"]].concat());
    as_a(&["turn", "--session", "s", "Put the quokka cam live"]);
    as_a(&["call", "load_skill", r#"{"name": "deploy"}"#, "--session", "s"]);
    as_a(&["feedback", "up", "--session", "s", "--note", "The quokka is on"]);
    let is_in_file = || {
        let bytes = std::fs::read(sandbox.path("state/state.db")).unwrap();
        String::from_utf8_lossy(&bytes).contains("quokka")
    };
    assert!(is_in_file());

    let erased = as_a(&["memory", "erase", "--yes"]);
    assert_eq!(erased["erased"], json!({"facts": 1, "feedback": 1, "prompts": 1, "lessons": 1}));
    assert!(!is_in_file());
}

#[test]
fn memory_that_is_switched_off_is_kept() {
    let sandbox = Sandbox::new();
    remember(&sandbox, "local", "Is vegetarian");

    sandbox.configure("addons.memory = false");
    assert_eq!(block(&sandbox, &[]), "");
    assert!(!tool_names(&sandbox).contains("memory"));
    assert_eq!(sandbox.run(&["call", "memory_remove", r#"{"text": "vegetarian"}"#]).code, 1);

    assert!(block(sandbox.configure(""), &[]).contains("Is vegetarian"));
}

#[test]
fn memory_works_with_skills_switched_off() {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when deploying", "Ship it.").configure("addons.skills = false");
    remember(&sandbox, "local", "Is vegetarian");

    assert_eq!(tool_names(&sandbox), "agent_create memory_add memory_search memory_remove");
    assert!(!sandbox.run(&["prompt"]).stdout.contains("deploy"));
    let turn = sandbox.json(&["turn", "--session", "s", "$deploy"]);
    assert_eq!(turn["context"], "");
    assert!(turn["memory"].as_str().unwrap().contains("Is vegetarian"));

    let carrying = r#"{"name": "coder", "skills": ["deploy"]}"#;
    assert_eq!(sandbox.run(&["call", "agent_create", carrying]).code, 1);
    sandbox.json(&["call", "agent_create", r#"{"name": "coder"}"#]);
}
