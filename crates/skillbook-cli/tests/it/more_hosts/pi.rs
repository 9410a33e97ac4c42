use serde_json::json;

use super::{Agent, assert_has};

const SETTINGS: &str = "home/.pi/agent/settings.json";

#[test]
fn its_own_skills_come_as_their_paths() {
    for folder in ["home/.pi/agent/skills", "home/.pi/agent/more", "project/.pi/skills"] {
        let mut pi = Agent::new("pi");
        pi.settings(SETTINGS, json!({"skills": ["more"]}));
        let file = pi.skill(folder);
        assert_has(&pi.recall(), &format!("(Read it at {file})"));
    }
}

#[test]
fn an_excluded_skill_is_not_served() {
    let mut pi = Agent::new("pi");
    pi.skill("home/.pi/agent/skills");
    for (skills, is_served) in [
        (json!(["!roll*"]), false),
        (json!(["!other"]), true),
        (json!(["+skills/rollback", "!*"]), true),
        (json!(["+skills/rollback", "-skills/rollback/SKILL.md"]), false),
    ] {
        pi.settings(SETTINGS, json!({"skills": skills}));
        assert_eq!(pi.recall().contains("rollback"), is_served, "{skills}");
    }
}

#[test]
fn an_untrusted_projects_skills_are_not_served() {
    let mut pi = Agent::new("pi");
    pi.skill("project/.agents/skills");
    pi.variables.clear();
    assert_eq!(pi.recall(), "");
    pi.settings("home/.pi/agent/trust.json", json!({pi.path("project"): true}));
    assert_has(&pi.recall(), "Read it at");
    pi.variables.push(("SKILLBOOK_PI_TRUSTED", "false".to_owned()));
    assert_eq!(pi.recall(), "");
}
