//! Trigger tests: in `review`, in the form that other tools use, and from `new`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each};

const FOLDER: &str = "project/.agents/skills/rollback";
const SHOULD: &str = "roll back the failed production deploy";
const SHOULD_NOT: &str = "reconcile the supplier invoices against the ledger";
const OF_INVOICES: &str = "Use when reconciling supplier invoices against the ledger";

fn library() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.skill("rollback", "Use when a failed production deploy must be rolled back", "Go.");
    sandbox
}

fn broken_by(sandbox: &Sandbox, tool: &str, arguments: Value) -> Vec<String> {
    assert!(sandbox.json(&["call", tool, &arguments.to_string()])["proposal"].is_number());
    let listed = sandbox.json(&["review"]);
    let latest = listed["proposals"].as_array().unwrap().last().unwrap();
    each(&latest["broken_tests"], "prompt").into_iter().map(str::to_owned).collect()
}

#[test]
fn review_names_the_tests_that_pass_now_and_would_fail() {
    let sandbox = library();
    let tests = format!("should = [{SHOULD:?}, 'bake some bread']\nshould_not = [{SHOULD_NOT:?}]");
    sandbox.write(&format!("{FOLDER}/triggers.toml"), tests);

    let harmless = json!({"name": "rollback", "old": "Go.", "new": "Promote the last tag."});
    assert!(broken_by(&sandbox, "skill_edit", harmless).is_empty());
    assert!(broken_by(&sandbox, "skill_delete", json!({"name": "rollback"})).is_empty());
    let hidden = json!({"name": "rollback", "description": OF_INVOICES});
    assert_eq!(broken_by(&sandbox, "skill_update", hidden), [SHOULD, SHOULD_NOT]);

    let shown = sandbox.run(&["review"]).stdout;
    assert!(shown.contains(&format!("{SHOULD_NOT:?} would now recall rollback")), "{shown}");

    // What it foretold is what `eval` then finds.
    let id = sandbox.json(&["review"])["proposals"][2]["id"].to_string();
    sandbox.json(&["review", "approve", &id, "--yes"]);
    assert_eq!(sandbox.run(&["eval", "--json"]).json()["failed"], 3);
}

#[test]
fn a_new_skill_can_break_a_test_of_another_wherever_it_is_written() {
    for write_to in ["folder", "database"] {
        let sandbox = library();
        let prompt = "revert the failed production deploy of the payment gateway";
        sandbox.configure(&format!("write_to = '{write_to}'\nrecall.limit = 1"));
        sandbox.write(&format!("{FOLDER}/triggers.toml"), format!("should = [{prompt:?}]"));
        let description = format!("Use to {prompt}");
        let rival =
            json!({"name": "revert-payment-gateway", "description": description, "body": "Go."});
        assert_eq!(broken_by(&sandbox, "skill_create", rival), [prompt], "{write_to}");
    }
}

#[test]
fn eval_reads_a_list_of_queries() {
    let sandbox = library();
    let list = format!(
        "\u{feff}[\r\n{{\"query\": {SHOULD:?}, \"should_trigger\": true, \"note\": \"}}{{\"}},\r\n\
         {{\"query\": {SHOULD_NOT:?}, \"should_trigger\": false}}\r\n]"
    );
    sandbox.write(&format!("{FOLDER}/evals/queries.json"), &list).write("project/q.json", &list);
    let inside = sandbox.json(&["eval", ".agents/skills/rollback/evals/queries.json"]);
    assert_eq!(inside["passed"], 2);
    assert_eq!([&inside["cases"][0]["line"], &inside["cases"][1]["line"]], [2, 3]);
    assert_eq!(sandbox.json(&["eval", "q.json", "--skill", "rollback"]), inside);

    sandbox.run(&["eval", "q.json"]).assert_says(1, &["names no skill", "--skill"]);
    sandbox.write("project/q.json", "[\n{\"query\": \"x\"}]");
    sandbox.run(&["eval", "q.json"]).assert_says(1, &["q.json:2", "should_trigger"]);
}

#[test]
fn a_new_skill_comes_with_tests_that_pass_and_go_with_an_undo() {
    let sandbox = Sandbox::new();
    let description = "Use when a customer asks for a \"refund\" or was charged twice";
    sandbox.json(&["new", "refund-order", "--description", description]);
    sandbox.json(&["new", "rotate-api-key"]);
    assert_eq!(sandbox.json(&["eval"])["passed"], 4);
    sandbox.json(&["undo"]);
    assert!(!sandbox.path("project/.agents/skills/rotate-api-key").exists());
}
