//! What `load_skill` and a call by name give, where that depends on the state.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn load(sandbox: &Sandbox, session: &str, arguments: &Value) -> String {
    let call = ["--json", "call", "load_skill", &arguments.to_string(), "--session", session];
    sandbox.run(&call).json()["content"].as_str().unwrap().to_owned()
}

#[test]
fn a_user_only_skill_serves_its_files_in_the_session_that_called_it() {
    let sandbox = Sandbox::new();
    let text = "---\ndescription: Wipe it\ndisable-model-invocation: true\n---\nSee steps.md.";
    sandbox.write("project/skills/wipe/SKILL.md", text);
    sandbox.write("project/skills/wipe/steps.md", "Drop it.");
    sandbox.json(&["turn", "--session", "called", "/wipe"]);
    sandbox.json(&["turn", "--session", "refused", "do not run /wipe"]);
    let steps = json!({"name": "wipe", "resource": "steps.md"});
    assert_eq!(load(&sandbox, "called", &steps), "Drop it.");
    assert!(load(&sandbox, "refused", &steps).starts_with("Only a person"));
}

#[test]
fn an_archived_skill_is_said_to_be_so_and_no_neighbour_answers_for_it() {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when shipping", "Ship.").skill("deploys", "Use to list", "List.");
    sandbox.json(&["delete", "deploy"]);
    for name in ["deploy", "/Deploy"] {
        assert!(load(&sandbox, "s", &json!({"name": name})).contains("was archived"), "{name}");
    }
    assert!(load(&sandbox, "s", &json!({"name": "other"})).starts_with("No skill"));
    sandbox.json(&["undo"]);
    assert!(load(&sandbox, "s", &json!({"name": "Deploy"})).ends_with("Ship."));
}

#[test]
fn an_opening_call_fills_in_named_arguments_or_adds_them() {
    let sandbox = Sandbox::new();
    let text = "---\ndescription: Port it\narguments: module language\n---\nPort $module to $1.";
    sandbox.write("project/skills/port/SKILL.md", text).skill("lint", "Use to lint", "Lint.");
    for (message, expected) in
        [("/port 'the shop' Kotlin", "Port the shop to Kotlin."), ("/lint src", "ARGUMENTS: src")]
    {
        let turn = sandbox.json(&["turn", "--session", "s", message]);
        assert!(turn["context"].as_str().unwrap().contains(expected), "{turn}");
    }
}
