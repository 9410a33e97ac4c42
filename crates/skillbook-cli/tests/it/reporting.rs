use serde_json::json;

use crate::sandbox::Sandbox;

const MARKUP: &str = "<script>alert(1)</script>";

#[test]
fn the_page_shows_use_feedback_problems_and_proposals_with_no_markup_of_theirs() {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when shipping a release", "Tag it.");
    sandbox.skill("idle", &format!("Use when {MARKUP}"), "Read [this](references/gone.md).");
    let load = ["call", "load_skill", r#"{"name": "deploy"}"#, "--session", "s"];
    for time in ["2026-01-01T10:00:00Z", "2026-03-09T10:00:00Z", "2026-03-09T11:00:00Z"] {
        sandbox.json(&[&load[..], &["--now", time]].concat());
    }
    let now = "--now=2026-03-10T10:00:00Z";
    sandbox.json(&["feedback", "down", "--session", "s", now]);
    let update = json!({"name": "deploy", "body": MARKUP}).to_string();
    sandbox.json(&["call", "skill_update", &update, now]);

    sandbox.json(&["report", "--out", "page.html", now]);
    let page = sandbox.read("project/page.html");
    for part in [
        "<b>3</b>uses in all",
        "A bar is 2 days",
        "title=\"2026-03-09: 2\"",
        "<td>deploy</td><td>0</td><td>1</td><td>0</td>",
        "<td>idle</td><td>project</td>",
        "gone.md",
        "<del>-Tag it.</del>\n",
        "<ins>+&lt;script&gt;",
    ] {
        assert!(page.contains(part), "no {part} in {page}");
    }
    assert!(!page.contains("<script"));
}

#[test]
fn an_empty_library_has_a_page_too_but_not_for_a_member() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["report"]).stdout.contains("No skill has been used yet."));
    sandbox.run(&["report", "--role", "member"]).assert_says(1, &["owner or admin"]);
}

#[test]
fn ten_copies_of_each_skill_make_the_page_at_most_ten_times_as_long() {
    let sandbox = Sandbox::new();
    let page_with = |copies: std::ops::Range<usize>| {
        for (copy, job) in copies.flat_map(|copy| (0..20).map(move |job| (copy, job))) {
            let body = format!("Tune knob{job} and dial{job} for gauge{job}.");
            sandbox.skill(
                &format!("job{job}-{copy}"),
                &format!("Handles unit{job} part{job}"),
                &body,
            );
        }
        sandbox.run(&["report"]).stdout
    };
    let (small, large) = (page_with(0..1), page_with(1..10));
    assert!(large.contains("<b>20</b>overlaps") && large.contains("more of the same kinds"));
    assert!(large.len() <= 10 * small.len(), "{} then {}", small.len(), large.len());
}
