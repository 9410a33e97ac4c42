//! The hook and the server agree with the host: a pointer loads, and what it forbids is not served.

use std::{fs::File, path::Path};

use serde_json::{Value, json};

use crate::{
    hooking::{ASK, BODY, ROLLBACK, event, prompt, send, start, uses, with_skill},
    sandbox::{Run, Sandbox, each},
    serving::{Client, OLD},
};

/// The standard output of a run that reads `input`, with these variables.
fn piped(
    sandbox: &Sandbox,
    arguments: &[&str],
    variables: &[(&str, &Path)],
    input: &str,
) -> String {
    let mut command = sandbox.write("input", input).command(arguments);
    command.envs(variables.iter().copied()).stdin(File::open(sandbox.path("input")).unwrap());
    Run::of(&mut command).stdout
}

fn prompt_with(sandbox: &Sandbox, host: &str, variable: &str, path: &str, cwd: &str) -> String {
    let mut input = event(sandbox, "UserPromptSubmit", json!({"prompt": ASK}));
    input["cwd"] = json!(sandbox.path(cwd));
    let arguments = ["hook", "--deadline", "120", "--host", host];
    piped(sandbox, &arguments, &[(variable, &sandbox.path(path))], &input.to_string())
}

fn after_tool(sandbox: &Sandbox, host: &str, tool: &str, input: Value) -> String {
    send(sandbox, &["--host", host], "PostToolUse", json!({"tool_name": tool, "tool_input": input}))
}

/// Installs the plugin `kit@shop` for Claude Code. It returns the folder of the installed copy.
fn install_plugin(sandbox: &Sandbox, source: &str, mut entry: Value) -> &'static str {
    let copy = "home/.claude/plugins/cache/shop/kit/1.0.0";
    entry["name"] = "kit".into();
    let market = json!({"source": {"source": source}, "installLocation": sandbox.path("shop")});
    let installed = json!({"plugins": {"kit@shop": [{"installPath": sandbox.path(copy)}]}});
    sandbox
        .write("shop/.claude-plugin/marketplace.json", json!({"plugins": [entry]}).to_string())
        .write("home/.claude/plugins/known_marketplaces.json", json!({"shop": market}).to_string())
        .write("home/.claude/plugins/installed_plugins.json", installed.to_string())
        .write("home/.claude/settings.json", r#"{"enabledPlugins": {"kit@shop": true}}"#);
    copy
}

#[test]
fn a_named_skill_is_left_to_the_host_only_where_the_host_expands_it() {
    for (host, message, is_given) in [
        ("claude", "/undo-it now", false),
        ("claude", "/rollback now", false),
        ("claude", "look first, then run /undo-it", true),
        ("claude", "$undo-it now", true),
        ("codex", "look first, then run $rollback.", false),
        ("codex", "$undo-it now", true),
        ("codex", "/rollback now", true),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("home/.{host}/skills/undo-it/SKILL.md"), ROLLBACK);
        assert_eq!(prompt(&sandbox, host, message).contains(BODY), is_given, "{host}: {message}");
        assert_eq!(uses(&sandbox), 1, "{host}: {message}");
    }
    let twice = with_skill("home/.agents/skills");
    twice.write("project/.agents/skills/rollback/SKILL.md", ROLLBACK);
    assert!(prompt(&twice, "codex", "$rollback").contains(BODY));
}

#[test]
fn a_skill_that_waits_for_its_paths_gets_no_pointer_to_the_skill_tool() {
    let sandbox = Sandbox::new();
    let text = ROLLBACK.replace("name: rollback", "paths: ['*.tf']");
    sandbox.write("home/.claude/skills/rollback/SKILL.md", text);
    assert!(prompt(&sandbox, "claude", ASK).contains(BODY));
}

#[test]
fn a_rule_that_denies_many_skills_holds() {
    for rule in ["Skill", "Skill(roll *)", "Skill(skill:rollback)"] {
        let sandbox = with_skill("home/.claude/skills");
        let settings = json!({"permissions": {"deny": [rule]}});
        sandbox.write("home/.claude/settings.json", settings.to_string());
        assert_eq!(prompt(&sandbox, "claude", ASK), "", "{rule}");
    }
}

#[test]
fn a_plugin_has_the_skills_that_claude_code_finds_in_it() {
    let whole_market = json!({"source": "./", "skills": ["./skills/other"]});
    let own_folder = json!({"source": "./kit", "skills": ["./skills/other"]});
    for (entry, listed, folder, is_served) in [
        (json!({}), json!([]), "", true),
        (json!({}), json!(["./"]), "rollback", true),
        (json!({}), json!(["./skills/ops/undo"]), "skills/ops/undo", true),
        (json!({}), json!([]), "skills/deprecated/rollback", false),
        (json!({}), json!(["../2.0.0"]), "../2.0.0/rollback", false),
        (whole_market, json!([]), "skills/rollback", false),
        (own_folder, json!([]), "skills/rollback", true),
    ] {
        let sandbox = Sandbox::new();
        let root = install_plugin(&sandbox, "github", entry);
        let manifest = json!({"skills": listed}).to_string();
        sandbox.write(&format!("{root}/.claude-plugin/plugin.json"), manifest);
        sandbox.write(&format!("{root}/{folder}/SKILL.md"), ROLLBACK);
        let context = prompt(&sandbox, "claude", ASK);
        let is_pointer = context.contains("- kit:rollback:") && context.contains("Skill tool");
        assert_eq!(
            (is_pointer, context.is_empty()),
            (is_served, !is_served),
            "{folder}: {context}"
        );
    }
}

#[test]
fn a_local_marketplaces_plugin_is_read_in_place_and_knows_its_root() {
    let sandbox = Sandbox::new();
    let copy = install_plugin(&sandbox, "directory", json!({"source": "./kit"}));
    sandbox.write(&format!("{copy}/skills/rollback/SKILL.md"), ROLLBACK);
    let text = ROLLBACK.replace(BODY, "Run ${CLAUDE_PLUGIN_ROOT}/undo.");
    sandbox.write("shop/kit/skills/rollback/SKILL.md", text);
    let load = json!({"name": "load_skill", "arguments": {"name": "kit:rollback"}});
    let mut client = Client::start(&sandbox, &["--host", "claude"], OLD, Value::Null);
    assert!(client.request("tools/call", load).to_string().contains("shop/kit/undo"));

    let context = prompt(&sandbox, "claude", "now run /kit:rollback");
    assert!(
        context.contains(&format!("Run {}/undo.", sandbox.path("shop/kit").display())),
        "{context}"
    );
}

#[test]
fn a_plugin_among_the_users_skills_goes_by_its_own_name() {
    let sandbox = with_skill("home/.claude/skills/box/skills");
    sandbox.write("home/.claude/skills/box/.claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    let context = prompt(&sandbox, "claude", ASK);
    assert!(context.contains("kit:rollback") && context.contains("Skill tool"), "{context}");
}

#[test]
fn codex_has_its_own_rules_for_paths_bundled_skills_and_versions() {
    let rule =
        |path: &str| format!("[[skills.config]]\npath = '~/.codex/skills/{path}'\nenabled = false");
    for (folder, config, is_served) in [
        ("skills", rule("rollback/SKILL.md"), false),
        ("skills", rule("rollback"), true),
        ("skills/.system", String::new(), true),
        ("skills/.system", "skills.bundled.enabled = false".to_owned(), false),
    ] {
        let sandbox = with_skill(&format!("home/.codex/{folder}"));
        sandbox.write("home/.codex/config.toml", &config);
        assert_eq!(prompt(&sandbox, "codex", ASK).contains("rollback"), is_served, "{config}");
    }
    for versions in [["10.0.0", "9.0.0"], ["2.0.0", "2.0.0-beta"], ["local", "3.0.0"]] {
        let sandbox = Sandbox::new();
        sandbox.write("home/.codex/config.toml", "[plugins.'kit@m']");
        for version in versions {
            let file =
                format!("home/.codex/plugins/cache/m/kit/{version}/skills/rollback/SKILL.md");
            sandbox.write(&file, ROLLBACK);
        }
        assert!(prompt(&sandbox, "codex", ASK).contains(&format!("{}/skills", versions[0])));
    }
}

#[test]
fn a_moved_folder_replaces_the_usual_one() {
    for (host, variable) in [("claude", "CLAUDE_CONFIG_DIR"), ("codex", "CODEX_HOME")] {
        let sandbox = with_skill(&format!("home/.{host}/skills"));
        assert_eq!(prompt_with(&sandbox, host, variable, "work", "project"), "");
        sandbox.write("work/skills/rollback/SKILL.md", ROLLBACK.replace("must be", "has to be"));
        assert!(prompt_with(&sandbox, host, variable, "work", "project").contains("has to be"));
    }
}

#[test]
fn the_project_does_not_follow_the_models_cd() {
    let sandbox = with_skill("project/.claude/skills");
    sandbox.write("project/sub/.git/HEAD", "");
    let output = prompt_with(&sandbox, "claude", "CLAUDE_PROJECT_DIR", "project", "project/sub");
    assert!(output.contains("Skill tool"), "{output}");
}

#[test]
fn a_subagent_gets_skills_of_its_own_but_none_that_only_a_person_may_call() {
    let sandbox = with_skill("home/.claude/skills");
    let skill =
        |key: &str, body: &str| format!("---\ndescription: House\n{key}: true\n---\n{body}");
    sandbox.write("project/skills/style/SKILL.md", skill("always", "Be brief."));
    sandbox.write("project/skills/wipe/SKILL.md", skill("disable-model-invocation", "Erase it."));
    assert!(start(&sandbox, "startup").contains("Be brief."));
    assert!(send(&sandbox, &[], "SubagentStart", json!({"agent_id": "a1"})).contains("Be brief."));

    let task = json!({"prompt": format!("{ASK}, then run /wipe"), "model": "haiku"});
    let input = event(&sandbox, "PreToolUse", json!({"tool_name": "Agent", "tool_input": task}));
    let answer = sandbox.run_with_input(&["hook", "--deadline", "120"], input.to_string()).json();
    let output = &answer["hookSpecificOutput"];
    let text = output["updatedInput"]["prompt"].as_str().unwrap();
    assert!(text.starts_with(ASK) && text.contains("rollback"), "{text}");
    assert!(!text.contains("Erase it.") && !text.contains("Skill tool"), "{text}");
    assert!(output["updatedInput"]["model"] == "haiku" && output["permissionDecision"].is_null());

    let of_codex = json!({"prompt": ASK, "agent_id": "a2"});
    assert!(send(&sandbox, &["--host", "codex"], "UserPromptSubmit", of_codex).contains(BODY));
    assert!(prompt(&sandbox, "claude", ASK).contains("rollback"));
}

#[test]
fn a_skill_that_is_read_as_a_file_counts_once_in_a_turn() {
    let sandbox = with_skill("home/.agents/skills");
    sandbox.write("home/.claude/skills/rollback/SKILL.md", ROLLBACK);
    let shell = |command: &str| after_tool(&sandbox, "codex", "Bash", json!({"command": command}));
    prompt(&sandbox, "codex", "hello");
    shell("grep tag ~/.agents/skills/rollback/SKILL.md; cat rollback/SKILL.md");
    assert_eq!(uses(&sandbox), 0);
    shell("cd ~/.agents/skills && sed -n 1,2p rollback/SKILL.md");
    shell("sed -n 3,9p ../home/.agents/skills/rollback/SKILL.md");
    assert_eq!(uses(&sandbox), 1);

    assert_eq!(prompt(&sandbox, "claude", ASK), "");
    let copy = sandbox.path("home/.claude/skills/rollback/SKILL.md");
    after_tool(&sandbox, "claude", "Read", json!({"file_path": copy}));
    assert_eq!(uses(&sandbox), 2);
}

#[test]
fn a_packages_skills_come_once_the_work_reaches_the_package() {
    let file = "project/packages/web/src/new.ts";
    let sandbox = with_skill("project/packages/web/.claude/skills");
    assert_eq!(prompt(&sandbox, "claude", ASK), "");
    after_tool(&sandbox, "claude", "Write", json!({"file_path": sandbox.path(file)}));
    assert!(prompt(&sandbox, "claude", ASK).contains("rollback"));

    for (package, is_served) in [("packages/web", true), ("node_modules/web", false)] {
        let sandbox = with_skill(&format!("project/{package}/.agents/skills"));
        let context = prompt(&sandbox, "codex", &format!("{ASK} of `{package}`"));
        assert_eq!(context.contains("rollback"), is_served, "{package}");
    }
}

#[test]
fn a_worktree_has_the_main_checkouts_untracked_skills_to_read() {
    let sandbox = with_skill("main/.claude/skills");
    std::fs::remove_dir(sandbox.path("project/.git")).unwrap();
    sandbox
        .write("main/.claude/skills/dropped/SKILL.md", "Use when it was deleted on the branch")
        .write("main/.git/index", "DIRC\0.claude/skills/dropped/SKILL.md\0")
        .write("main/.git/worktrees/w/commondir", "../..\n")
        .write("project/.git", "gitdir: ../main/.git/worktrees/w\n");
    assert_eq!(prompt(&sandbox, "claude", ASK), "", "the repository does not know this worktree");

    sandbox.write("main/.git/worktrees/w/gitdir", sandbox.path("project/.git").to_str().unwrap());
    assert!(prompt(&sandbox, "claude", ASK).contains("Skill tool"));
    assert!(!each(&sandbox.json(&["list"])["skills"], "name").contains(&"dropped"));
    assert_eq!(sandbox.run(&["delete", "rollback"]).code, 1);
}

#[test]
fn a_projects_hook_gives_way_to_the_users_own() {
    let sandbox = with_skill("project/.agents/skills");
    let of_project = || send(&sandbox, &["--project"], "UserPromptSubmit", json!({"prompt": ASK}));
    sandbox.json(&["setup", "claude"]);
    assert_eq!(of_project(), "");
    sandbox.json(&["setup", "claude", "--remove"]);
    assert!(of_project().contains(BODY));
}

#[test]
fn bad_input_tells_the_model_nothing_and_the_doctor_why() {
    for (input, cause) in [
        ("{nope", "not a hook's event"),
        (r#"{"hook_event_name": "UserPromptSubmit", "prompt": 7}"#, "`prompt`"),
    ] {
        let sandbox = Sandbox::new();
        let run = sandbox.run_with_input(&["hook", "--deadline", "120"], input);
        assert!(run.code == 0 && run.stdout.is_empty(), "{run:#?}");
        sandbox.run(&["doctor"]).assert_says(0, &["hook-failed", cause]);
    }
}
