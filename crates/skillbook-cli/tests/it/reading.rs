use std::{fs::File, process::Stdio};

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, each};

fn skill<'a>(listing: &'a Value, name: &str) -> &'a Value {
    listing["skills"].as_array().unwrap().iter().find(|skill| skill["name"] == name).unwrap()
}

#[test]
fn list_tells_each_skills_source_and_what_it_lacks() {
    let sandbox = Sandbox::new();
    let needy = "---\ndescription: Use when billing\nrequires:\n  env: [NO_SUCH_TOKEN]\n---\nBill.";
    sandbox.skill("deploy", "Use when shipping", "From main.");
    sandbox.write("project/skills/money/billing/SKILL.md", needy);
    sandbox.write("home/.claude/skills/deploy/SKILL.md", "Ship from a tag.");

    let listing = sandbox.json(&["list"]);
    assert_eq!(skill(&listing, "writing-skills")["source"], "built-in");
    assert_eq!(skill(&listing, "deploy")["source"], "user");
    assert_eq!(each(&listing["shadowed"], "source"), ["project"]);
    let billing = skill(&listing, "billing");
    assert_eq!((&billing["category"], &billing["available"]), (&json!("money"), &json!(false)));
    assert_eq!(billing["missing"], json!({"bins": [], "env": ["NO_SUCH_TOKEN"], "os": []}));
    assert!(sandbox.run(&["list"]).stdout.contains("shadowed: deploy (.agents/skills/deploy"));
}

#[test]
fn with_no_skills_it_says_where_it_looked() {
    Sandbox::new().run(&["list"]).assert_says(0, &[".agents/skills", "skillbook new"]);
}

#[test]
fn a_bad_file_or_folder_is_named_and_the_rest_load() {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when shipping", "Tag it.").skill("huge", "", "");
    let huge = File::create(sandbox.path("project/.agents/skills/huge/SKILL.md")).unwrap();
    huge.set_len(1 << 30).unwrap();
    let run = sandbox.run(&["--skills", "nowhere", "--skills", ".agents/skills", "list"]);
    run.assert_says(0, &["nowhere", "huge/SKILL.md", "4 MiB"]);
    assert!(run.stdout.contains("deploy"));
}

#[test]
fn folders_before_and_after_the_command_add_up() {
    let sandbox = Sandbox::new();
    sandbox.write("project/a/one.md", "One.").write("project/a/same.md", "Earlier.");
    sandbox.write("project/b/same.md", "Later.");
    let listing = sandbox.json(&["--skills", "a", "list", "--skills", "b"]);
    assert_eq!(skill(&listing, "one")["description"], "One.");
    assert_eq!(skill(&listing, "same")["description"], "Later.");
}

#[test]
fn show_gives_the_body_or_the_nearest_names() {
    let sandbox = Sandbox::new();
    sandbox.skill("git-workflow", "Use when merging", "Rebase.");
    sandbox.write("project/.agents/skills/git-workflow/references/a.md", "A.");
    let shown = sandbox.json(&["show", "git-workflow"]);
    assert_eq!(shown["body"], "Rebase.");
    assert_eq!(shown["resources"], json!(["references/a.md"]));
    sandbox.run(&["show", "git-flow"]).assert_says(1, &["closest: git-workflow"]);
}

#[test]
fn no_control_character_reaches_the_terminal() {
    let sandbox = Sandbox::new();
    let text =
        "---\ndescription: \"Use \\e[2J it\"\nalways: true\n---\nRing \u{7} \u{1b}]0;x\u{9b}";
    sandbox.write("project/skills/loud/SKILL.md", text);
    let load = ["call", "load_skill", r#"{"name":"loud"}"#];
    for arguments in [&["list"][..], &["show", "loud"], &["prompt"], &load] {
        let Run { stdout, stderr, .. } = sandbox.run(arguments);
        assert!(stdout.contains("loud"));
        let is_control = |c: char| c.is_control() && c != '\n';
        assert!(!(stdout + &stderr).contains(is_control), "{arguments:?}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::new();
    let run = Run::of(sandbox.command(&["prompt"]).stdout(Stdio::from(writer)));
    assert_eq!((run.code, &*run.stderr), (0, ""));
}

#[test]
fn the_prompt_keeps_its_budget_and_ends_with_the_projects_instructions() {
    let sandbox = Sandbox::new();
    sandbox.write("project/AGENTS.md", "Never push to main.");
    (0..200).for_each(|n| _ = sandbox.skill(&format!("task-{n}"), "Use when tasked", "Do."));
    let prompt = sandbox.json(&["prompt", "--budget", "500"]);
    let (text, omitted) = (prompt["text"].as_str().unwrap(), prompt["omitted"].as_array().unwrap());
    assert!(prompt["tokens"].as_u64().unwrap() <= 500);
    assert!(text.contains(&format!("Not listed: {} more skills", omitted.len())), "{text}");
    assert!(text.ends_with("Never push to main.\n</project_instructions>\n"), "{text}");
}

#[test]
fn only_a_writer_is_told_to_write_and_offered_the_tools() {
    let sandbox = Sandbox::new();
    for (role, may_write) in [("owner", true), ("member", false)] {
        let prompt = sandbox.json(&["prompt", "--role", role]);
        assert_eq!(prompt["text"].as_str().unwrap().contains("skill_create"), may_write);
        let tools = sandbox.json(&["tools", "--format", "mcp", "--role", role]);
        assert_eq!(each(&tools, "name").contains(&"skill_create"), may_write);
    }
}

#[test]
fn a_load_counts_as_use_in_its_own_project_only() {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when shipping", "Run {baseDir}/ship $ARGUMENTS.");
    sandbox.write("other/.git/HEAD", "").write("other/skills/deploy/SKILL.md", "Ship.");
    let arguments = r#"{"name": "Deploy", "arguments": "v2"}"#;
    let reply = sandbox.json(&["call", "load_skill", arguments, "--now", "2026-03-09T12:00:00Z"]);
    assert!(reply["content"].as_str().unwrap().ends_with("skills/deploy/ship v2."), "{reply}");

    let here = sandbox.json(&["show", "deploy"]);
    assert_eq!((&here["uses"], &here["last_used"]), (&json!(1), &json!("2026-03-09T12:00:00Z")));
    let mut there = sandbox.command(&["show", "deploy", "--json"]);
    assert_eq!(Run::of(there.current_dir(sandbox.path("other"))).json()["uses"], 0);
}

#[test]
fn a_refused_call_exits_1_and_wrong_usage_2() {
    let sandbox = Sandbox::new();
    let refused = sandbox.run(&["call", "load_skill", r#"{"name": "nothing"}"#, "--json"]);
    assert_eq!((refused.code, &refused.json()["ok"]), (1, &json!(false)));
    sandbox.run(&["call", "load_skill", "{name}"]).assert_says(2, &["not JSON"]);
    sandbox.run(&["tools", "--format", "xml"]).assert_says(2, &["anthropic"]);
}

#[test]
fn skills_are_read_without_a_writable_state() {
    let sandbox = Sandbox::new();
    sandbox.skill("rollback", "Use when a deploy must be rolled back", "Revert.");
    sandbox.write("project/file", "");
    let commands: [&[&str]; 4] = [
        &["list"],
        &["prompt", "--session", "s"],
        &["turn", "--session", "s", "roll back the deploy"],
        &["call", "load_skill", r#"{"name": "rollback"}"#],
    ];
    for command in commands {
        let run = sandbox.run(&[command, &["--state", "file/state"]].concat());
        assert!(run.code == 0 && run.stdout.contains("rollback"), "{run:#?}");
    }
}

#[test]
fn the_list_fits_the_screen_and_comes_whole_through_a_pipe() {
    let sandbox = Sandbox::new();
    let description = format!("Use when {}ready", "語 very ".repeat(40));
    sandbox.skill("short", &description, "Go.").skill(&"long-".repeat(12), "Use when", "Go.");
    sandbox.skill("put-away", "Use when", "Go.").json(&["disable", "put-away"]);
    assert!(sandbox.run(&["list"]).stdout.contains(&description));

    let list = crate::sandbox::Run::of(sandbox.command(&["list"]).env("COLUMNS", "50")).stdout;
    assert!(list.lines().all(|line| console::measure_text_width(line) <= 50), "{list}");
    let short = list.lines().find(|line| line.starts_with("short")).unwrap();
    assert!(short.contains("Use when") && short.ends_with('…'), "{list}");
}
