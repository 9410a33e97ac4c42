//! What a preview foretells.

use super::*;

const PREVIEW: [&str; 3] = ["add", "acme/skills", "--dry-run"];
const ROLLBACK: &str = "Use when a failed production deploy must be rolled back";
const INVOICES: &str = "Use when reconciling supplier invoices against the ledger";

#[test]
fn it_tells_the_cost_and_what_is_missing() {
    let sandbox = Sandbox::new();
    let body = "Keep every answer short. ".repeat(40);
    let text = format!(
        "---\ndescription: House style\nalways: true\nrequires:\n  bins: [no-such-program]\n---\n{body}"
    );
    Upstream::new(&sandbox).file("style/SKILL.md", &text);

    let skill = &sandbox.json(&PREVIEW)["skills"][0];

    let tokens = |key: &str| skill["tokens"][key].as_u64().unwrap();
    assert!(tokens("body") > 150 && tokens("prompt") > tokens("body"), "{skill}");
    assert_eq!(skill["missing"]["bins"], json!(["no-such-program"]));
    let shown = sandbox.run(&PREVIEW).stdout;
    assert!(shown.contains("always on") && shown.contains("`no-such-program` on PATH"), "{shown}");
}

#[test]
fn it_names_the_namesake_that_the_loader_then_hides_or_prefers() {
    let cases = [
        "home/.claude/skills/deploy/SKILL.md",
        "project/.claude/skills/deploy/SKILL.md",
        "project/skills/deploy/SKILL.md",
    ];
    for other in cases {
        let sandbox = Sandbox::new();
        Upstream::new(&sandbox).deploy("Theirs.");
        sandbox.write(other, deploy_text("Mine."));

        let skill = &sandbox.json(&ADD)["skills"][0];

        let is_used = sandbox.json(&["show", "deploy"])["body"] == "Theirs.";
        let told = &skill[if is_used { "shadows" } else { "shadowed_by" }];
        assert!(told["path"].as_str().is_some_and(|path| path.ends_with(other)), "{skill}");
    }
}

#[test]
fn it_names_duplicates_and_rivals_but_not_bystanders() {
    let sandbox = Sandbox::new();
    let steps = "Promote the last good tag, then drain the canary and watch the error budget.";
    sandbox.skill("rollback", ROLLBACK, steps).skill("invoices", INVOICES, "Match by order.");
    let upstream = Upstream::new(&sandbox);
    upstream.skill("revert-deploy", "Use when a failed production deploy must be reverted", steps);
    upstream.skill("sourdough", "Use when baking sourdough bread", "Feed the starter.");

    let skills = &sandbox.json(&PREVIEW)["skills"];

    assert_eq!(skills[0]["duplicates"], json!(["rollback"]));
    assert_eq!(skills[0]["takes_from"], json!(["rollback"]));
    assert_eq!(skills[1]["duplicates"], json!([]));
    assert_eq!(skills[1]["takes_from"], json!([]));
}

#[test]
fn it_tries_the_messages_that_recall_was_taught() {
    let sandbox = Sandbox::new();
    sandbox.skill("month-end", "Use when closing the books for the month", "Lock the period.");
    let message = "reconcile the supplier invoices against the ledger";
    let example = json!({"text": message, "skills": ["month-end"]}).to_string();
    assert_eq!(sandbox.run_with_input(&["learn", "--examples", "-"], example).code, 0);
    Upstream::new(&sandbox).skill("invoices", INVOICES, "Match by order number.");

    let skill = &sandbox.json(&ADD)["skills"][0];

    assert_eq!(skill["taken"], json!([{"from": "month-end", "text": message}]));
}

#[test]
fn an_update_runs_the_trigger_tests_on_the_new_text() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox);
    upstream.skill("rescue", ROLLBACK, "Promote the last good tag.");
    let tests = "should = [\"roll back the failed production deploy\"]";
    upstream.file("skills/rescue/triggers.toml", tests);
    assert_eq!(sandbox.json(&ADD)["skills"][0]["tests"][0]["passed"], true);
    upstream.skill("rescue", "Use when baking sourdough bread", "Feed the starter.");

    let shown = sandbox.run(&["update", "--dry-run"]).stdout;

    assert!(shown.contains("0 of 1 trigger test"), "{shown}");
}

#[test]
fn it_names_the_trigger_tests_of_others_that_would_break() {
    let sandbox = Sandbox::new();
    sandbox.skill("books", "Use at the end of the year", "Call the auditor.");
    let message = "reconcile the supplier invoices against the ledger";
    sandbox.write(
        "project/skills/ledger/SKILL.md",
        format!("---\ndescription: {INVOICES}\n---\nMatch."),
    );
    let tests = format!("skill = \"ledger\"\nshould = [{message:?}]");
    sandbox.write("project/.agents/skills/books/triggers.toml", tests);
    // Its namesake hides it, and is about something else.
    Upstream::new(&sandbox).skill("ledger", "Use when baking sourdough bread", "Feed the starter.");

    let preview = sandbox.json(&PREVIEW);

    assert_eq!(each(&preview["broken_tests"], "prompt"), [message]);
}

#[test]
fn a_strangers_text_cannot_steer_the_terminal() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::new(&sandbox);
    upstream.skill("deploy", "\"Ship \\e[2J it\"", "Tag \u{1b}[2J it.");
    upstream.file("skills/deploy/a\u{1b}[2J/SKILL.md", "Inner.");

    let run = sandbox.run(&["add", "acme/skills", "--dry-run", "--diff"]);

    assert!(run.stdout.contains("+Tag") && !run.stdout.contains('\u{1b}'), "{run:#?}");
}
