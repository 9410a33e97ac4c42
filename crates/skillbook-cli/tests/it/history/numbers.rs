//! What `list` and `report` tell of each skill's cost and use.

use serde_json::json;

use super::{Claude, PLAIN_REQUEST, learn, library};
use crate::sandbox::each;

#[test]
fn a_pointer_is_ignored_until_the_journal_or_a_transcript_shows_a_load() {
    let sandbox = library();
    // The host can load this one itself, so it comes as a pointer.
    let text = sandbox.read("project/.agents/skills/deploy/SKILL.md");
    sandbox.write("project/.claude/skills/deploy/SKILL.md", text);
    for id in ["a", "b", "c"] {
        let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": id, "prompt": PLAIN_REQUEST});
        sandbox.run_with_input(&["hook", "--host", "claude", "--deadline=60"], event.to_string());
    }
    sandbox.json(&["call", "load_skill", r#"{"name": "deploy"}"#, "--session", "a"]);
    let file = json!({"file_path": ".claude/skills/deploy/SKILL.md"});
    Claude::new(&sandbox, "b").says(PLAIN_REQUEST).calls("Read", file, false);
    sandbox.json(&["learn", "--yes", "--now=2026-03-10T10:00:00Z"]);

    let first = &sandbox.json(&["list", "--sort", "ignored"])["skills"][0];
    assert_eq!([&first["uses"], &first["recalled"], &first["ignored"]], [2, 3, 1]);
    assert!(sandbox.run(&["report"]).stdout.contains("<b>2</b>uses in all"));
}

#[test]
fn skills_are_sorted_by_cost_and_use_and_the_unused_are_told_apart() {
    let sandbox = library();
    sandbox.skill("manual", "Use for everything", &"word ".repeat(8000));
    Claude::new(&sandbox, "a")
        .says("one")
        .loads("deploy")
        .says("two")
        .loads("deploy")
        .loads("invoices");
    learn(&sandbox);

    let first = |key| sandbox.json(&["list", "--sort", key])["skills"][0].clone();
    assert_eq!(
        (&first("tokens")["name"], &first("tokens")["tokens"]),
        (&json!("manual"), &json!(10_000))
    );
    assert_eq!([&first("uses")["name"], &first("last-used")["name"]], ["deploy", "invoices"]);
    assert_eq!(each(&sandbox.json(&["list", "--unused"])["skills"], "name"), ["manual"]);
    let table = sandbox.run(&["list", "--unused"]).stdout;
    let row: Vec<_> = table.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(row, ["manual", "10000", "0", "never", "0", "0", "project"]);

    let page = sandbox.run(&["report", "--sort", "last-used"]).stdout;
    assert!(page.find("<td>invoices</td>").unwrap() < page.find("<td>deploy</td>").unwrap());
}

#[test]
fn a_projects_report_names_no_personal_skill() {
    let sandbox = library();
    sandbox.write("home/.agents/skills/job-hunt/SKILL.md", "Read [this](references/gone.md).");
    sandbox.json(&["call", "load_skill", r#"{"name": "job-hunt"}"#, "--session", "s"]);
    sandbox.json(&["feedback", "down", "--session", "s"]);
    sandbox.json(&[
        "call",
        "skill_update",
        r#"{"name": "job-hunt", "description": "Use when leaving"}"#,
    ]);
    assert!(sandbox.run(&["report"]).stdout.contains("job-hunt"));
    let page = sandbox.run(&["report", "--project"]).stdout;
    assert!(page.contains("<td>deploy</td>") && page.contains("<b>0</b>uses in all"));
    assert!(!page.contains("job-hunt"), "{page}");
}
