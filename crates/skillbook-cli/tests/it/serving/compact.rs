//! The compact profile, against the default one.

use serde_json::{Value, json};

use super::{Client, NEW, OLD, new_skill};
use crate::sandbox::{Sandbox, each};

fn compact(sandbox: &Sandbox, options: &[&str]) -> Client {
    Client::start(sandbox, &[&["--compact"], options].concat(), OLD, Value::Null)
}

fn as_action(tool: &str, mut arguments: Value) -> Value {
    arguments["action"] = tool.trim_start_matches("skill_").into();
    arguments
}

#[test]
fn its_definitions_are_under_3_kb_and_only_one_tool_writes() {
    let tools = compact(&Sandbox::new(), &[]).request("tools/list", json!({}))["tools"].clone();
    let bytes = tools.to_string().len();
    assert!(bytes < 3000, "{bytes} bytes: {tools}");
    assert_eq!(each(&tools, "name"), ["load_skill", "skill_search", "skill_list", "skill_change"]);
    for tool in tools.as_array().unwrap() {
        let writes = tool["name"] == "skill_change";
        assert_eq!(tool["annotations"]["readOnlyHint"], !writes);
        assert_eq!(tool["annotations"]["destructiveHint"], writes);
    }
}

#[test]
fn every_writing_tool_is_an_action_with_the_same_outcome() {
    let file = "references/tags.md";
    let calls = [
        ("skill_create", new_skill()),
        ("skill_update", json!({"name": "deploy", "see_also": ["writing-skills"]})),
        ("skill_edit", json!({"name": "deploy", "old": "a tag", "new": "main"})),
        ("skill_write_file", json!({"name": "deploy", "resource": file, "content": "v1"})),
        ("skill_remove_file", json!({"name": "deploy", "resource": file})),
        ("skill_link", json!({"repo": "kit", "path": "."})),
        ("skill_unlink", json!({"name": "sail"})),
        ("skill_group_set", json!({"name": "ops", "description": "Ops", "skills": ["deploy"]})),
        ("skill_group_delete", json!({"name": "ops"})),
        ("agent_create", json!({"name": "sam"})),
        ("agent_skills", json!({"agent": "sam", "add": ["deploy"]})),
        ("skill_delete", json!({"name": "deploy"})),
    ];
    let sandboxes = [Sandbox::new(), Sandbox::new()];
    for sandbox in &sandboxes {
        sandbox.write("repos/kit/sail/SKILL.md", "---\ndescription: Use at sea\n---\nHoist.\n");
        let repos = sandbox.path("repos");
        sandbox.configure(&format!("repos_dir = '{}'\nconsent.tools = 'auto'", repos.display()));
    }
    let mut default = Client::start(&sandboxes[0], &[], OLD, Value::Null);
    let mut compact = compact(&sandboxes[1], &[]);

    let mut uncalled = default.names("tools");
    uncalled.retain(|name| calls.iter().all(|(tool, _)| tool != name));
    assert_eq!(uncalled, ["load_skill", "skill_search", "skill_list"]);
    for (tool, arguments) in calls {
        let expected = default.call(tool, arguments.clone());
        assert!(expected.starts_with("Done"), "{tool}: {expected}");
        assert_eq!(compact.call("skill_change", as_action(tool, arguments)), expected);
    }
}

#[test]
fn consent_and_roles_hold() {
    let sandbox = Sandbox::new();
    let create = as_action("skill_create", new_skill());
    let mut member = compact(&sandbox, &["--role", "member"]);
    assert!(!member.names("tools").contains(&"skill_change".into()));
    assert!(member.call("skill_change", create.clone()).contains("Only an owner"));
    assert!(compact(&sandbox, &[]).call("skill_change", create.clone()).contains("waits"));
    assert!(!sandbox.path("project/.agents/skills/deploy").exists());

    let mut asked = Client::start(&sandbox, &["--compact"], NEW, json!({"action": "accept"}));
    assert!(asked.call("skill_change", create).starts_with("Done"));
}

#[test]
fn a_profile_that_the_user_chose_stays() {
    let sandbox = Sandbox::new();
    sandbox.configure("tools.profile = 'minimal'");
    assert_eq!(compact(&sandbox, &[]).names("tools"), ["load_skill"]);
}

#[test]
fn a_wrong_call_is_answered_with_the_right_one() {
    let sandbox = Sandbox::new();
    let mut client = compact(&sandbox, &[]);
    for (arguments, lesson) in [
        (json!({}), "edit(name,old,new,resource?,all?,reason?)"),
        (json!({"action": "rename"}), "There is no action \"rename\"."),
        (json!({"action": "edit", "name": "deploy"}), "- old: The exact text to replace"),
        (json!({"action": "delete", "name": "deploy", "resource": "a.md"}), "no \"resource\""),
        (json!({"action": "delete", "name": "deploy", "resource": ""}), "No skill \"deploy\""),
        (json!({"action": "delete", "name": 5}), "expected a string"),
    ] {
        let reply = client.call("skill_change", arguments);
        assert!(reply.contains(lesson), "{reply}");
    }
    let old_name = sandbox.run(&["call", "skill_edit", "--profile", "compact"]).stdout;
    assert!(old_name.contains("skill_change with the same arguments"), "{old_name}");
}

#[test]
fn no_text_names_a_tool_that_is_not_offered() {
    let sandbox = Sandbox::new();
    sandbox.configure("tools.profile = 'compact'");
    sandbox.skill("deploy-release", "Use when shipping a release", "Ship.");
    let mut client = compact(&sandbox, &[]);
    let mut absent =
        Client::start(&sandbox, &["--profile", "default"], OLD, Value::Null).names("tools");
    // The actions for agents have the names of their tools.
    absent.retain(|name| {
        name.starts_with("skill_") && !["skill_search", "skill_list"].contains(&name.as_str())
    });

    let near_duplicate = client.call("skill_change", as_action("skill_create", new_skill()));
    assert!(near_duplicate.contains("skill_change's action update"), "{near_duplicate}");
    let mut texts = vec![client.greeting.to_string(), sandbox.run(&["prompt"]).stdout];
    texts.push(client.request("tools/list", json!({})).to_string());
    for name in ["writing-skills", "skill.design", "skill.compose"] {
        texts.push(client.call("load_skill", json!({"name": name})));
    }
    for tool in &absent {
        texts.push(client.call("skill_change", as_action(tool, json!({}))));
    }
    for text in texts {
        assert!(!absent.iter().any(|tool| text.contains(tool)), "{text}");
    }
}
