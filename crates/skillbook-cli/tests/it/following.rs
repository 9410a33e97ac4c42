//! The hosts follow changes to the library: what is disabled, and what an agent writes.

use serde_json::json;

use crate::{
    hooking::{BODY, ROLLBACK, event, with_skill},
    sandbox::Sandbox,
};

const CLAUDE: &str = "home/.claude/settings.json";
const CODEX: &str = "home/.codex/config.toml";

fn in_both_hosts(root: &str) -> Sandbox {
    let sandbox = with_skill(&format!("{root}/.agents/skills"));
    sandbox.write(&format!("{root}/.claude/skills/rollback/SKILL.md"), ROLLBACK);
    sandbox.write(CLAUDE, "{}").write(CODEX, "# mine\n");
    sandbox
}

fn set_up(sandbox: &Sandbox, options: &[&str]) {
    for host in ["claude", "codex"] {
        sandbox.json(&[&["setup", host], options].concat());
    }
}

fn create(sandbox: &Sandbox) -> String {
    let skill = json!({
        "name": "rollback",
        "category": "ops",
        "description": "Use when a failed production deploy must be rolled back",
        "body": BODY,
        "reason": "The user had to explain this twice.",
    });
    sandbox.json(&["call", "skill_create", &skill.to_string()])["proposal"].to_string()
}

#[test]
fn a_disabled_skill_is_hidden_until_it_is_enabled_or_that_is_undone() {
    let sandbox = in_both_hosts("home");
    set_up(&sandbox, &[]);
    let shown = [CLAUDE, CODEX].map(|file| sandbox.read(file));
    for back in [&["enable", "rollback"][..], &["undo"]] {
        let run = sandbox.run(&["disable", "rollback"]);
        run.assert_says(0, &["Hidden from Claude Code", "Hidden from Codex"]);
        assert!(sandbox.read(CLAUDE).contains(r#""rollback": "off""#));
        assert!(sandbox.read(CODEX).contains("name = \"rollback\"\nenabled = false"));
        sandbox.run(back).assert_says(0, &["Shown again"]);
        assert_eq!([CLAUDE, CODEX].map(|file| sandbox.read(file)), shown);
    }
}

#[test]
fn a_host_that_is_not_set_up_is_left_alone_until_it_is() {
    let sandbox = in_both_hosts("project");
    let run = sandbox.run(&["disable", "rollback", "--project"]);
    run.assert_says(0, &["Claude Code still lists rollback", "setup codex"]);
    assert_eq!(sandbox.read(CODEX), "# mine\n");

    set_up(&sandbox, &[]);
    assert!(sandbox.read("project/.claude/settings.local.json").contains("rollback"));
    assert!(sandbox.read(CODEX).contains("SKILL.md") && !sandbox.read(CLAUDE).contains("rollback"));
    set_up(&sandbox, &["--remove"]);
    assert_eq!([CLAUDE, CODEX].map(|file| sandbox.read(file)), ["{}", "# mine\n"]);
    assert!(!sandbox.read("project/.claude/settings.local.json").contains("rollback"));
}

#[test]
fn it_says_where_it_cannot_hide_and_leaves_what_the_user_hid() {
    let sandbox = in_both_hosts("home");
    sandbox
        .write("project/.claude/settings.local.json", r#"{"skillOverrides": {"rollback": "off"}}"#);
    set_up(&sandbox, &[]);
    let run = sandbox.run(&["disable", "rollback", "--project"]);
    run.assert_says(0, &["Codex still lists rollback", "cannot"]);
    sandbox.json(&["enable", "rollback"]);
    assert!(sandbox.read("project/.claude/settings.local.json").contains("off"));
}

#[cfg(unix)]
#[test]
fn a_skill_that_an_agent_wrote_is_linked_for_claude_code_until_it_goes() {
    use crate::hooking::{ASK, prompt, start};

    let sandbox = Sandbox::new();
    set_up(&sandbox, &[]);
    start(&sandbox, "startup");
    sandbox.json(&["review", "approve", &create(&sandbox), "--yes"]);
    let link = sandbox.path("project/.claude/skills/rollback");
    assert_eq!(link.read_link().unwrap().to_str(), Some("../../.agents/skills/ops/rollback"));
    assert_eq!(sandbox.json(&["list"])["shadowed"], json!([]));

    // The folder is new, so the host knows of it only once it has started again.
    assert!(prompt(&sandbox, "claude", ASK).contains(BODY));
    start(&sandbox, "compact");
    start(&sandbox, "resume");
    assert!(prompt(&sandbox, "claude", ASK).contains("Skill tool"));

    sandbox.json(&["delete", "rollback"]);
    assert!(!link.is_symlink());
    sandbox.json(&["undo"]);
    assert!(link.join("SKILL.md").exists());
}

#[test]
fn a_session_starts_with_a_line_on_the_proposals_that_wait() {
    let sandbox = Sandbox::new();
    let said = |source: &str| {
        let input = event(&sandbox, "SessionStart", json!({"source": source}));
        sandbox.run_with_input(&["hook", "--deadline", "120"], input.to_string()).stdout
    };
    assert_eq!(said("startup"), "");
    create(&sandbox);
    let line = "Skillbook: 1 proposal to review. Run `skillbook review`.";
    assert_eq!(said("startup").trim(), json!({"systemMessage": line}).to_string());
    assert_eq!(said("compact"), "");
    assert!(sandbox.run(&["review"]).stdout.contains("The user had to explain this twice."));
}
