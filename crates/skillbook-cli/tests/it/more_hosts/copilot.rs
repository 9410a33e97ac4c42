use serde_json::json;

use super::{ALWAYS_ON, Agent, BODY, DESCRIPTION, MESSAGE, assert_has};

const POINTER: &str = "Load it with the skill tool.";

#[test]
fn it_loads_from_its_own_folders() {
    for (folder, expected) in [
        ("home/.copilot/skills/ops", POINTER),
        ("home/more", POINTER),
        ("project/.github/skills", POINTER),
        ("project/.claude/skills", POINTER),
        ("home/.claude/skills", BODY),
    ] {
        let mut copilot = Agent::new("copilot");
        copilot.sandbox.write("home/more/README.md", "");
        copilot.settings("home/.copilot/settings.json", json!({"skillDirectories": ["~/more"]}));
        copilot.skill(folder);
        assert_has(&copilot.recall(), expected);
    }
}

#[test]
fn a_skill_that_it_rejects_comes_whole() {
    let mut copilot = Agent::new("copilot");
    for more in ["\nargument-hint: [tag]".to_owned(), " now".repeat(300)] {
        let frontmatter = format!("name: rollback\ndescription: {DESCRIPTION}{more}");
        copilot.skill_with("project/.github/skills", &frontmatter);
        assert_has(&copilot.say("$rollback"), BODY);
        copilot.sessions += 1;
    }
}

#[test]
fn a_disabled_skill_is_not_served() {
    for file in ["home/.copilot/settings.json", "project/.github/copilot/settings.local.json"] {
        let mut copilot = Agent::new("copilot");
        copilot.skill("project/.github/skills");
        copilot.settings(file, json!({"disabledSkills": ["rollback"]}));
        assert_eq!(copilot.recall(), "");
    }
}

#[test]
fn a_subagent_has_its_own_record() {
    let copilot = Agent::new("copilot");
    copilot.skill("project/skills");
    copilot.always_on();
    let task =
        json!({"sessionId": "a1", "agentId": "a1", "parentAgentId": "s0", "prompt": MESSAGE});
    for context in [copilot.send("", task), copilot.say(MESSAGE)] {
        assert_has(&context, BODY);
        assert_has(&context, ALWAYS_ON);
    }
}

#[test]
fn a_repositorys_hook_for_claude_code_answers_only_where_copilot_has_none() {
    let copilot = Agent::new("copilot");
    copilot.skill("project/.github/skills");
    // Copilot does not run this one, so it is no reason to keep quiet.
    copilot.sandbox.json(&["setup", "claude"]);
    let as_claudes = |session: &str| {
        let event = json!({
            "hook_event_name": "UserPromptSubmit",
            "session_id": session,
            "timestamp": "2026-01-01T12:00:00.000Z",
            "cwd": copilot.path("project"),
            "prompt": MESSAGE,
        });
        copilot.hook(&["--host", "claude", "--project"], &event)
    };
    let answer: serde_json::Value = serde_json::from_str(&as_claudes("one")).unwrap();
    assert_has(answer["additionalContext"].as_str().unwrap(), POINTER);

    copilot.sandbox.json(&["setup", "copilot"]);
    assert_eq!(as_claudes("two"), "");
}
