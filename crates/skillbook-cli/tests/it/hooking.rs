//! `hook`, given the events that hosts send.

use std::{io::Write, net::TcpListener, process::Stdio};

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

pub(crate) const ASK: &str = "roll back the failed production deploy";
pub(crate) const ROLLBACK: &str = "---\nname: rollback\ndescription: Use when a failed production deploy must be rolled back\n---\nPromote the last good tag.\n";
pub(crate) const BODY: &str = "Promote the last good tag.";

pub(crate) fn with_skill(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(&format!("{folder}/rollback/SKILL.md"), ROLLBACK);
    sandbox
}

pub(crate) fn event(sandbox: &Sandbox, name: &str, mut fields: Value) -> Value {
    fields["hook_event_name"] = name.into();
    fields["session_id"] = "s1".into();
    fields["cwd"] = json!(sandbox.path("project"));
    fields
}

/// The context that the hook adds. The deadline is long, for a busy machine.
pub(crate) fn send(sandbox: &Sandbox, options: &[&str], name: &str, fields: Value) -> String {
    let arguments = [&["hook", "--deadline", "120"], options].concat();
    let run = sandbox.run_with_input(&arguments, event(sandbox, name, fields).to_string());
    assert!(run.code == 0 && run.stdout.len() < 9000, "{run:#?}");
    if run.stdout.is_empty() {
        return run.stdout;
    }
    let output = &run.json()["hookSpecificOutput"];
    assert_eq!(output["hookEventName"], name, "{run:#?}");
    output["additionalContext"].as_str().unwrap().to_owned()
}

pub(crate) fn prompt(sandbox: &Sandbox, host: &str, text: &str) -> String {
    send(sandbox, &["--host", host], "UserPromptSubmit", json!({"prompt": text}))
}

pub(crate) fn start(sandbox: &Sandbox, source: &str) -> String {
    send(sandbox, &["--host", "claude"], "SessionStart", json!({"source": source}))
}

pub(crate) fn uses(sandbox: &Sandbox) -> Value {
    sandbox.json(&["show", "rollback"])["uses"].clone()
}

#[test]
fn a_pointer_comes_where_the_host_can_load_the_skill_and_else_the_body() {
    for (host, folder, has_body) in [
        ("claude", "home/.claude/skills", false),
        ("claude", "project/.claude/skills", false),
        ("claude", "home/.claude/skills/ops", true),
        ("claude", "project/.agents/skills", true),
        ("codex", "project/.codex/skills", false),
        ("codex", "home/.agents/skills/ops", false),
        ("codex", "home/.agents/skills/anti-patterns", true),
        ("codex", "home/.claude/skills", true),
    ] {
        let context = prompt(&with_skill(folder), host, ASK);
        assert!(context.contains("rollback"), "{host} {folder}");
        assert_eq!(context.contains(BODY), has_body, "{host} {folder}: {context}");
    }
}

#[test]
fn a_copy_in_the_hosts_own_folder_is_loaded_by_the_host() {
    let sandbox = with_skill("home/.agents/skills");
    sandbox.write("home/.claude/skills/rollback/SKILL.md", ROLLBACK);
    insta::assert_snapshot!(prompt(&sandbox, "claude", ASK));
}

#[test]
fn a_skill_comes_once_until_the_conversation_is_compacted_or_cleared() {
    let sandbox = with_skill("project/.agents/skills");
    assert_eq!(prompt(&sandbox, "claude", "thanks, that is all"), "");
    assert!(prompt(&sandbox, "claude", ASK).contains(BODY));
    for (source, comes_again) in [("resume", false), ("compact", true), ("clear", true)] {
        assert_eq!(start(&sandbox, source), "");
        assert_eq!(prompt(&sandbox, "claude", ASK).contains(BODY), comes_again, "{source}");
    }
}

#[test]
fn a_session_starts_with_the_always_on_skills_and_no_index() {
    let sandbox = with_skill("project/.agents/skills");
    let always = |body: &str| format!("---\ndescription: House rules\nalways: true\n---\n{body}");
    sandbox.write("project/.agents/skills/style/SKILL.md", always("Write short commits."));
    let context = start(&sandbox, "startup");
    assert!(context.contains("Write short commits.") && !context.contains("rollback"), "{context}");
    assert_eq!(start(&sandbox, "resume"), "");

    sandbox.write("project/.agents/skills/tome/SKILL.md", always(&"word ".repeat(5000)));
    let context = start(&sandbox, "compact");
    assert!(context.contains("Write short commits.") && context.contains("- tome:"), "{context}");
}

#[test]
fn the_hosts_own_loads_count_as_use_and_as_given() {
    let sandbox = with_skill("home/.claude/skills");
    let load = json!({"tool_name": "Skill", "tool_input": {"skill": "rollback"}});
    let mut in_subagent = load.clone();
    in_subagent["agent_id"] = "a1".into();
    assert_eq!(send(&sandbox, &[], "PostToolUse", load), "");
    assert_eq!(prompt(&sandbox, "claude", ASK), "");
    assert_eq!(prompt(&sandbox, "claude", "/rollback now"), "");
    assert_eq!(uses(&sandbox), 2);

    start(&sandbox, "clear");
    send(&sandbox, &[], "PostToolUse", in_subagent);
    assert!(prompt(&sandbox, "claude", ASK).contains("rollback"));
    assert_eq!(uses(&sandbox), 3);
}

#[test]
fn a_named_skill_that_the_host_lacks_is_given() {
    assert!(prompt(&with_skill("home/.claude/skills"), "codex", "$rollback").contains(BODY));
}

#[test]
fn loading_a_skill_that_lacks_a_program_draws_a_warning() {
    let sandbox = Sandbox::new();
    let text = "---\ndescription: Ship\nrequires: {bins: [no-such-program]}\n---\nShip.";
    sandbox.write("home/.claude/skills/ship/SKILL.md", text);
    let load = json!({"tool_name": "Skill", "tool_input": {"skill": "ship"}});
    assert!(send(&sandbox, &[], "PostToolUse", load).contains("no-such-program"));
}

#[test]
fn a_prompt_that_the_host_wrote_is_ignored() {
    let sandbox = with_skill("project/.agents/skills");
    assert_eq!(prompt(&sandbox, "claude", &format!("<task-notification>\n{ASK}")), "");
    assert!(prompt(&sandbox, "claude", &format!("<b>urgent</b> {ASK}")).contains(BODY));
}

#[test]
fn the_hosts_switches_hold() {
    for (host, file, text) in [
        ("claude", "home/.claude/settings.json", r#"{"skillOverrides": {"rollback": "off"}}"#),
        (
            "claude",
            "project/.claude/settings.local.json",
            r#"{"skillOverrides": {"rollback": "user-invocable-only"}}"#,
        ),
        (
            "claude",
            "project/.claude/settings.json",
            r#"{"permissions": {"deny": ["Skill(rollback)"]}}"#,
        ),
        (
            "codex",
            "home/.codex/config.toml",
            "[[skills.config]]\nname = 'rollback'\nenabled = false",
        ),
        (
            "codex",
            "home/.codex/config.toml",
            "[[skills.config]]\npath = '../.agents/skills/rollback/SKILL.md'\nenabled = false",
        ),
        (
            "codex",
            "home/.agents/skills/rollback/agents/openai.yaml",
            "policy:\n  allow_implicit_invocation: false",
        ),
    ] {
        let sandbox = with_skill("home/.agents/skills");
        sandbox.write(file, text);
        assert_eq!(prompt(&sandbox, host, ASK), "", "{text}");
        let other = if host == "claude" { "codex" } else { "claude" };
        assert!(prompt(&sandbox, other, ASK).contains("rollback"), "{text}");
    }
}

#[test]
fn only_the_live_version_of_an_enabled_plugin_is_read() {
    let sandbox = with_skill("home/.claude/plugins/cache/m/ops/1/skills");
    sandbox.write("home/.claude/plugins/cache/m/ops/2/skills/rollback-old/SKILL.md", ROLLBACK);
    let live = sandbox.path("home/.claude/plugins/cache/m/ops/1");
    let installed =
        json!({"version": 2, "plugins": {"ops@m": [{"scope": "user", "installPath": live}]}});
    sandbox.write("home/.claude/plugins/installed_plugins.json", installed.to_string());
    let enable = |on: bool| json!({"enabledPlugins": {"ops@m": on}}).to_string();

    sandbox.write("home/.claude/settings.json", enable(false));
    assert_eq!(prompt(&sandbox, "claude", ASK), "");
    sandbox.write("project/.claude/settings.json", enable(true));
    let context = prompt(&sandbox, "claude", ASK);
    assert!(context.contains("- ops:rollback:") && !context.contains("-old"), "{context}");

    start(&sandbox, "clear");
    assert_eq!(prompt(&sandbox, "claude", "/ops:rollback"), "");
    assert_eq!(prompt(&sandbox, "claude", ASK), "");
}

#[test]
fn codex_plugins_are_read_and_codex_is_told_from_its_event() {
    let sandbox = with_skill("home/.codex/plugins/cache/m/ops/1.0.0/skills");
    sandbox.write("home/.codex/config.toml", "[plugins.'ops@m']\nenabled = true");
    let context = send(&sandbox, &[], "UserPromptSubmit", json!({"prompt": ASK, "turn_id": "t"}));
    assert!(context.contains("- ops:rollback:") && context.contains("SKILL.md"), "{context}");
}

#[test]
fn the_project_is_the_events_and_named_folders_replace_it() {
    let sandbox = with_skill("other/.agents/skills");
    let mut elsewhere = event(&sandbox, "UserPromptSubmit", json!({"prompt": ASK}));
    elsewhere["cwd"] = json!(sandbox.path("other"));
    let run = |options: &[&str]| {
        let arguments = [&["hook", "--deadline", "120"], options].concat();
        sandbox.run_with_input(&arguments, elsewhere.to_string()).stdout
    };
    sandbox.write("project/named/rollback/SKILL.md", ROLLBACK.replace(BODY, "Named."));
    assert!(run(&["--skills", "named"]).contains("Named."));
    assert!(run(&[]).contains(BODY));
}

#[test]
fn no_text_takes_the_answer_past_the_limit() {
    for filler in ["a ", "\"\\\n", "é", "語", "\u{1}"] {
        let sandbox = Sandbox::new();
        for (name, length) in [("rollback", 20_000), ("rollback-a", 2500), ("rollback-b", 2500)] {
            let text = ROLLBACK.to_owned() + &filler.repeat(length);
            sandbox.write(&format!("project/.agents/skills/{name}/SKILL.md"), text);
        }
        let context = prompt(&sandbox, "claude", "/rollback /rollback-a /rollback-b");
        assert!(context.contains("- rollback: ") && context.contains("rollback-b"), "{context}");
    }
}

#[test]
fn memory_comes_only_when_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.json(&["call", "memory_add", r#"{"fact": "Prefers tabs", "kind": "core"}"#]);
    assert_eq!(prompt(&sandbox, "claude", "hello"), "");
    let context = send(&sandbox, &["--memory"], "UserPromptSubmit", json!({"prompt": "hello"}));
    assert!(context.contains("Prefers tabs"), "{context}");
}

#[test]
fn a_correction_is_heard() {
    let sandbox = with_skill("project/.agents/skills");
    prompt(&sandbox, "claude", ASK);
    prompt(&sandbox, "claude", "No, use the other account");
    assert_eq!(sandbox.json(&["feedback", "list"])["feedback"][0]["kind"], "correction");
}

#[test]
fn wrong_usage_and_a_bad_configuration_block_nothing() {
    let sandbox = Sandbox::new();
    for arguments in [
        &["hook", "--nope"][..],
        &["hook", "--host", "x"],
        &["--nope", "hook"],
        &["--state", "hook"],
        &["--role", "x", "hook"],
    ] {
        sandbox.run(arguments).assert_says(0, &["error"]);
    }
    assert_eq!(sandbox.run(&["show", "hook", "--nope"]).code, 2);

    sandbox.configure("disabeld = []");
    let input = event(&sandbox, "SessionStart", json!({})).to_string();
    let run = sandbox.run_with_input(&["hook", "--deadline", "120"], input);
    run.assert_says(0, &["disabeld"]);
    assert!(run.json()["systemMessage"].as_str().unwrap().contains("skillbook doctor"));
}

#[test]
fn input_that_never_closes_holds_nothing_up() {
    let sandbox = with_skill("project/.agents/skills");
    let whole = event(&sandbox, "UserPromptSubmit", json!({"prompt": ASK})).to_string();
    for (input, deadline, answers) in [(&whole[..], "120", true), (&whole[..9], "0.1", false)] {
        let mut command = sandbox.command(&["hook", "--deadline", deadline]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        // Past its deadline, the hook may be gone already.
        let _ = stdin.write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), !output.stdout.is_empty()), (Some(0), answers));
    }
}

#[test]
fn skills_are_recalled_while_the_database_is_silent() {
    let sandbox = with_skill("project/.agents/skills");
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://u:secret@{}/db", silent.local_addr().unwrap());
    let input = event(&sandbox, "UserPromptSubmit", json!({"prompt": ASK})).to_string();
    let run = sandbox.run_with_input(&["hook", "--deadline", "9", "--state", &url], input);
    run.assert_says(0, &["state-unavailable"]);
    assert!(run.stdout.contains(BODY) && !run.stderr.contains("secret"), "{run:#?}");
}

#[test]
fn a_byte_order_mark_or_half_an_emoji_changes_nothing() {
    let sandbox = with_skill("project/.agents/skills");
    let input = event(&sandbox, "UserPromptSubmit", json!({"prompt": format!("{ASK} HALF")}));
    let input = format!("\u{feff}{input}\r\n").replace("HALF", r"\ud83d");
    assert!(sandbox.run_with_input(&["hook", "--deadline", "120"], input).stdout.contains(BODY));
}

#[test]
fn no_bytes_make_it_fail() {
    let sandbox = with_skill("project/.agents/skills");
    let sound = event(&sandbox, "UserPromptSubmit", json!({"prompt": ASK}));
    let bytes = || vec(any::<u8>(), 0..200);
    let spliced = (any::<prop::sample::Index>(), bytes()).prop_map(|(at, noise)| {
        let mut input = sound.to_string().into_bytes();
        let at = at.index(input.len());
        input.splice(at..at, noise.into_iter().take(3));
        input
    });
    let keys = prop::sample::select(&["prompt", "session_id", "agent_id", "source", "tool_input"]);
    let odd_field = (keys, bytes()).prop_map(|(key, noise)| {
        let mut input = sound.clone();
        input[key] = String::from_utf8_lossy(&noise).into();
        input.to_string().into_bytes()
    });
    let config = Config {
        cases: 48,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    };
    let inputs = prop_oneof![bytes(), spliced, odd_field];
    proptest!(config, |(input in inputs)| {
        let run: Run = sandbox.run_with_input(&["hook", "--deadline", "120"], input);
        prop_assert!(run.code == 0 && run.stdout.len() < 9000, "{run:?}");
        prop_assert!(!run.stderr.contains("panicked") && !run.stderr.contains("gave up"), "{run:?}");
        prop_assert!(run.stdout.is_empty() || run.json().is_object());
    });
}
