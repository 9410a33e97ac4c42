use serde_json::json;

use super::{ALWAYS_ON, Agent, BODY, MESSAGE, assert_has};

const POINTER: &str = "Load it with the activate_skill tool.";
const SETTINGS: &str = "home/.gemini/settings.json";

#[test]
fn it_loads_from_its_own_folders_but_not_from_a_category() {
    for (folder, expected) in [
        ("home/.gemini/skills", POINTER),
        ("project/.gemini/skills", POINTER),
        ("project/.gemini/skills/ops", BODY),
        ("home/.claude/skills", BODY),
    ] {
        let mut gemini = Agent::new("gemini");
        gemini.skill(folder);
        assert_has(&gemini.recall(), expected);
    }
}

#[test]
fn a_disabled_skill_is_not_served() {
    let mut gemini = Agent::new("gemini");
    gemini.skill("project/.agents/skills");
    for skills in [json!({"disabled": ["RollBack"]}), json!({"enabled": false})] {
        gemini.settings(SETTINGS, json!({"skills": skills}));
        assert_eq!(gemini.recall(), "");
    }
}

#[test]
fn an_untrusted_projects_skills_are_not_served() {
    let mut gemini = Agent::new("gemini");
    gemini.variables.clear();
    gemini.skill("project/.agents/skills");
    assert_eq!(gemini.recall(), "");

    let rules = "home/.gemini/trustedFolders.json";
    gemini.settings(rules, json!({gemini.path("home"): "TRUST_PARENT"}));
    assert_has(&gemini.recall(), POINTER);
    let refused =
        json!({gemini.path("home"): "TRUST_PARENT", gemini.path("project"): "DO_NOT_TRUST"});
    gemini.settings(rules, refused);
    assert_eq!(gemini.recall(), "");
}

#[test]
fn an_extensions_skills_are_served_where_it_is_enabled() {
    let mut gemini = Agent::new("gemini");
    gemini.skill("home/.gemini/extensions/ops/skills");
    gemini.settings("home/.gemini/extensions/ops/gemini-extension.json", json!({"name": "ops"}));
    assert_has(&gemini.recall(), POINTER);

    let off = json!({"ops": {"overrides": [format!("!{}/*", gemini.path("project"))]}});
    gemini.settings("home/.gemini/extensions/extension-enablement.json", off);
    assert_eq!(gemini.recall(), "");
}

#[test]
fn the_hooks_own_words_are_not_taken_for_the_users() {
    let gemini = Agent::new("gemini");
    gemini.skill("project/skills");
    assert_eq!(gemini.say(&format!("<hook_context>{MESSAGE}</hook_context>\n\nyes, go on")), "");
    assert_has(&gemini.say(&format!("<hook_context>Hello.</hook_context>\n\n{MESSAGE}")), BODY);
}

#[test]
fn a_compaction_that_may_not_happen_forgets_nothing() {
    let gemini = Agent::new("gemini");
    gemini.always_on();
    assert_has(&gemini.send("SessionStart", json!({"source": "startup"})), ALWAYS_ON);
    gemini.send("PreCompress", json!({"trigger": "auto"}));
    assert_eq!(gemini.say("yes, go on"), "");
}

#[test]
fn only_a_load_that_worked_counts() {
    let gemini = Agent::new("gemini");
    gemini.skill("project/.agents/skills");
    for response in [json!({"error": {"message": "not found"}}), json!({"llmContent": BODY})] {
        let call = json!({
            "tool_name": "activate_skill",
            "tool_input": {"name": "rollback"},
            "tool_response": response,
        });
        gemini.send("AfterTool", call);
    }
    assert_eq!(gemini.uses(), 1);
}

#[test]
fn a_resumed_session_gets_the_always_on_skills_again() {
    let gemini = Agent::new("gemini");
    gemini.always_on();
    for source in ["startup", "resume"] {
        assert_has(&gemini.send("SessionStart", json!({"source": source})), ALWAYS_ON);
    }
}
