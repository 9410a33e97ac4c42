use serde_json::json;

use super::{Agent, BODY, assert_has};

const POINTER: &str = "Load it with the skill tool.";
const CONFIG: &str = "home/.config/opencode/opencode.json";

#[test]
fn it_loads_from_its_own_folders() {
    for folder in [
        "home/.config/opencode/skills",
        "home/.claude/skills/ops",
        "project/.opencode/skills",
        "project/docs",
    ] {
        let mut opencode = Agent::new("opencode");
        opencode.settings("project/opencode.json", json!({"skills": {"paths": ["./docs"]}}));
        opencode.skill(folder);
        assert_has(&opencode.recall(), POINTER);
    }
}

#[test]
fn a_projects_configuration_names_no_folder_outside_it() {
    let mut opencode = Agent::new("opencode");
    opencode.skill("home/private");
    let paths = json!(["../home/private", "~/private", opencode.path("home/private")]);
    opencode.settings("project/opencode.json", json!({"skills": {"paths": paths}}));
    assert_eq!(opencode.recall(), "");
}

#[test]
fn the_last_permission_that_matches_decides() {
    let mut opencode = Agent::new("opencode");
    opencode.skill("project/.agents/skills");
    for (config, is_served) in [
        (json!({"permission": {"skill": {"roll*": "deny"}}}), false),
        (json!({"permission": {"skill": {"*": "deny", "rollback": "ask"}}}), true),
        (json!({"permission": {"skill": {"rollback": "allow", "*": "deny"}}}), false),
        (json!({"permission": {"*": "deny", "bash": "allow"}}), false),
        (json!({"permission": {"bash": "deny"}}), true),
        (json!({"tools": {"skill": false}}), false),
    ] {
        opencode.settings(CONFIG, config.clone());
        assert_eq!(opencode.recall().contains(POINTER), is_served, "{config}");
    }
}

#[test]
fn an_agents_permissions_hold_for_that_agent() {
    let mut opencode = Agent::new("opencode");
    opencode.skill("project/.agents/skills");
    opencode.settings(CONFIG, json!({"agent": {"plan": {"permission": {"skill": "deny"}}}}));
    let reviewer = "---\npermission:\n  skill:\n    rollback: deny\n---\nReview.";
    opencode.sandbox.write("project/.opencode/agents/reviewer.md", reviewer);
    for (agent, is_served) in [("plan", false), ("reviewer", false), ("build", true)] {
        opencode.variables = vec![("SKILLBOOK_OPENCODE_AGENT", agent.to_owned())];
        assert_eq!(opencode.recall().contains(POINTER), is_served, "{agent}");
    }
}

#[test]
fn claude_codes_skills_can_be_refused() {
    let mut opencode = Agent::new("opencode");
    opencode.skill("home/.claude/skills");
    opencode.variables = vec![("OPENCODE_DISABLE_CLAUDE_CODE_SKILLS", "1".to_owned())];
    assert_eq!(opencode.recall(), "");
}

#[test]
fn a_skill_that_is_run_as_a_command_counts() {
    let opencode = Agent::new("opencode");
    opencode.skill("project/.agents/skills");
    let folder = opencode.path("project/.agents/skills/rollback");
    assert_eq!(opencode.say(&format!("{BODY}\n\nBase directory for this skill: {folder}\n")), "");
    assert_eq!(opencode.uses(), 1);
}

#[test]
fn a_skill_that_is_newer_than_the_process_comes_whole() {
    let mut opencode = Agent::new("opencode");
    opencode.skill("project/.agents/skills");
    opencode.variables = vec![("SKILLBOOK_OPENCODE_STARTED", "1000".to_owned())];
    assert_has(&opencode.recall(), BODY);
}
