//! `setup` and `doctor`.

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, each};

const SETTINGS: &str = r#"{
    // mine
    "model": "opus",
    "hooks": {
        "UserPromptSubmit": [
            { "hooks": [{ "type": "command", "command": "echo skillbook hook" }] }
        ]
    }
}
"#;
const CONFIG: &str = "# mine\nmodel = \"o\" # too\n\n[mcp_servers.other]\ncommand = \"x\"\n";

fn parsed(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(path)).unwrap()
}

#[test]
fn it_is_safe_twice_and_removal_gives_back_every_byte() {
    for line_end in ["\n", "\r\n"] {
        for (host, files) in [
            (
                "claude",
                [
                    ("home/.claude/settings.json", SETTINGS),
                    ("home/.claude.json", "\u{feff}{\n  \"n\": 1.50\n}\n"),
                ],
            ),
            ("codex", [("home/.codex/hooks.json", SETTINGS), ("home/.codex/config.toml", CONFIG)]),
        ] {
            let sandbox = Sandbox::new();
            let before = files.map(|(_, text)| text.replace('\n', line_end));
            sandbox.write(files[0].0, &before[0]).write(files[1].0, &before[1]);
            let read = || files.map(|(path, _)| sandbox.read(path));

            assert!(sandbox.run(&["setup", host, "--dry-run"]).stdout.contains("Would register"));
            assert_eq!(read(), before);
            sandbox.json(&["setup", host]);
            let once = read();
            assert!(
                once[0].contains(&format!("hook --host {host}")) && once[1].contains("\"mcp\"")
            );
            sandbox.json(&["setup", host]);
            assert_eq!(read(), once);
            sandbox.json(&["setup", host, "--remove"]);
            assert_eq!(read(), before);
        }
    }
}

#[test]
fn global_options_are_carried_over_and_a_later_run_replaces_them() {
    let sandbox = Sandbox::new();
    sandbox.json(&["setup", "claude", "--agent", "old"]);
    sandbox.json(&["--state", "my state", "setup", "claude", "--memory"]);
    let state = dunce::canonicalize(sandbox.path("project")).unwrap().join("my state");
    let arguments = json!(["mcp", "--host", "claude", "--compact", "--memory", "--state", state]);
    assert_eq!(parsed(&sandbox, "home/.claude.json")["mcpServers"]["skillbook"]["args"], arguments);

    let groups =
        parsed(&sandbox, "home/.claude/settings.json")["hooks"]["UserPromptSubmit"].clone();
    assert_eq!(groups.as_array().unwrap().len(), 1);
    let words = shlex::split(groups[0]["hooks"][0]["command"].as_str().unwrap()).unwrap();
    assert_eq!(json!(words[2..]), json!(["--host", "claude", "--memory", "--state", state]));

    let run = sandbox.run(&[
        "setup",
        "claude",
        "--dry-run",
        "--state",
        "postgres://u:secret@db.invalid/x",
    ]);
    assert!(run.stdout.contains("db.invalid") && !run.stdout.contains("secret"), "{run:#?}");
}

#[test]
fn the_hosts_own_variables_move_their_files() {
    let sandbox = Sandbox::new();
    for (host, variable) in [("claude", "CLAUDE_CONFIG_DIR"), ("codex", "CODEX_HOME")] {
        Run::of(sandbox.command(&["setup", host]).env(variable, sandbox.path(host)))
            .assert_says(0, &[]);
    }
    for file in
        ["claude/settings.json", "claude/.claude.json", "codex/hooks.json", "codex/config.toml"]
    {
        assert!(sandbox.read(file).contains("skillbook"), "{file}");
    }
    assert_eq!(sandbox.path("home").read_dir().unwrap().count(), 0);
}

#[test]
fn a_file_that_cannot_be_understood_stops_both_from_changing() {
    for (host, file, text, said, other) in [
        (
            "claude",
            "home/.claude.json",
            "{\n\"a\": 1\n\"b\": 2}",
            "not JSON",
            "home/.claude/settings.json",
        ),
        (
            "claude",
            "home/.claude/settings.json",
            r#"{"hooks": []}"#,
            "`hooks`",
            "home/.claude.json",
        ),
        (
            "codex",
            "home/.codex/config.toml",
            "a = 1\nb =",
            "config.toml:2",
            "home/.codex/hooks.json",
        ),
        (
            "codex",
            "home/.codex/config.toml",
            "[mcp_servers.skillbook]\ncommand = 'x'",
            "another",
            "home/.codex/hooks.json",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, text).run(&["setup", host]).assert_says(1, &[said]);
        assert!(sandbox.read(file) == text && !sandbox.path(other).exists());
    }
}

#[cfg(unix)]
#[test]
fn a_linked_dotfile_stays_a_link_and_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::new();
    sandbox.write("dotfiles/claude.json", "{}");
    let real = sandbox.path("dotfiles/claude.json");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink("../dotfiles/claude.json", sandbox.path("home/.claude.json")).unwrap();
    sandbox.json(&["setup", "claude"]);
    assert!(sandbox.path("home/.claude.json").is_symlink());
    assert!(sandbox.read("dotfiles/claude.json").contains("skillbook"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn the_doctor_shows_what_is_in_use() {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when shipping", "Ship.").json(&["setup", "claude"]);
    let run = sandbox.run(&["doctor"]);
    for text in
        ["(project, 1 skill)", "state.db", "hook and MCP server registered", "Nothing is wrong"]
    {
        assert!(run.code == 0 && run.stdout.contains(text), "{text}: {run:#?}");
    }
    sandbox.json(&["setup", "codex"]);
    assert_eq!(each(&sandbox.json(&["doctor"])["problems"], "code"), ["hook-untrusted"]);
}

#[test]
fn the_doctor_goes_on_past_each_fault() {
    let sandbox = Sandbox::new();
    sandbox.configure("disabeld = []").write("home/.codex/hooks.json", "{");
    sandbox.write(
        "home/.claude.json",
        r#"{"mcpServers": {"skillbook": {"command": "/gone/skillbook"}}}"#,
    );
    sandbox.run(&["doctor"]).assert_says(1, &["disabeld", "hooks.json", "/gone/skillbook"]);

    let sandbox = Sandbox::new();
    sandbox
        .write("project/file", "")
        .run(&["doctor", "--state", "file"])
        .assert_says(1, &["state-unavailable"]);
}

#[test]
fn removal_gives_back_a_compact_layout_too() {
    let mine = r#"[{"hooks": [{"type": "command", "command": "echo hi"}]}]"#;
    for text in [
        format!("{{\n  \"hooks\": {{\"UserPromptSubmit\": {mine}}}\n}}\n"),
        format!("{{\n  \"hooks\": {{\n    \"SessionStart\": {mine}\n  }}\n}}\n"),
        format!("{{ \"hooks\": {{ \"Stop\": {mine} }}, \"mcpServers\": {{ \"x\": {{}} }} }}"),
        r#"{"model":"opus"}"#.to_owned(),
        "{\"a\": 1,\n \"b\": 2}".to_owned(),
        "{}".to_owned(),
    ] {
        let sandbox = Sandbox::new();
        let files = ["home/.claude/settings.json", "home/.claude.json"];
        sandbox.write(files[0], &text).write(files[1], &text).json(&["setup", "claude"]);
        assert!(parsed(&sandbox, files[0])["hooks"]["PostToolUse"].is_array());
        assert!(parsed(&sandbox, files[1])["mcpServers"]["skillbook"].is_object());
        sandbox.json(&["setup", "claude", "--remove"]);
        assert_eq!(files.map(|file| sandbox.read(file)), [text.clone(), text]);
    }
}

#[test]
fn a_killed_runs_draft_is_cleared_away_and_a_running_ones_is_not() {
    let sandbox = Sandbox::new();
    sandbox.json(&["setup", "claude"]);
    let files = ["home/.claude/.tmp-skillbook-dead", "home/.tmp-skillbook-live", "home/.tmpOthers"];
    for file in files {
        sandbox.write(file, "{");
    }
    let live = std::fs::File::open(sandbox.path(files[1])).unwrap();
    live.lock().unwrap();
    sandbox.json(&["setup", "claude"]);
    assert_eq!(files.map(|file| sandbox.path(file).exists()), [false, true, true]);
}

const HOSTS_FILES: [(&str, [&str; 2]); 2] = [
    ("claude", ["home/.claude/settings.json", "home/.claude.json"]),
    ("codex", ["home/.codex/config.toml", "home/.codex/hooks.json"]),
];

#[test]
fn removal_of_a_lean_set_up_restores_values_empty_lists_and_missing_files() {
    let of_claude = [
        r#"{"skillListingBudgetFraction": 2.50e-2, "hooks": {}, "skillOverrides": {"run": "off"}}"#,
        "",
    ];
    let of_codex = ["[skills]\ninclude_instructions = true # mine\n\n[mcp_servers]\n", "[skills]"];
    for ((host, [file, other]), texts) in HOSTS_FILES.into_iter().zip([of_claude, of_codex]) {
        for text in texts {
            let sandbox = Sandbox::new();
            sandbox.write(file, text).json(&["setup", host]);
            sandbox.json(&["setup", host, "--lean"]);
            let lean = sandbox.read(file);
            assert!(lean.contains("name-only") || lean.contains("instructions = false"), "{lean}");
            assert_eq!(lean.contains(r#""run": "off""#), text.contains("off"), "{lean}");
            let again = sandbox.json(&["setup", host, "--lean"]);
            assert!(again["files"].as_array().unwrap().iter().all(|it| it["changed"] == false));

            sandbox.json(&["setup", host, "--remove"]);
            assert_eq!(sandbox.read(file), text);
            assert!(!sandbox.path(other).exists());
            assert_eq!(sandbox.path(file).parent().unwrap().read_dir().unwrap().count(), 1);
        }
    }
}

#[test]
fn what_the_user_changed_after_a_lean_set_up_is_kept() {
    let sandbox = Sandbox::new();
    let file = "home/.claude/settings.json";
    sandbox.write(file, r#"{"skillListingBudgetFraction": 0.02}"#);
    sandbox.json(&["setup", "claude", "--lean"]);
    let mut settings = parsed(&sandbox, file);
    settings["model"] = "opus".into();
    settings["skillOverrides"]["loop"] = "off".into();
    sandbox.write(file, settings.to_string()).json(&["setup", "claude"]);
    assert_eq!(parsed(&sandbox, file)["skillListingBudgetFraction"], 0.02);

    sandbox.json(&["setup", "claude", "--remove"]);
    let kept = json!({
        "skillListingBudgetFraction": 0.02,
        "skillOverrides": {"loop": "off"},
        "model": "opus",
    });
    assert_eq!(parsed(&sandbox, file), kept);
}

#[test]
fn a_projects_files_hold_nothing_of_this_machine() {
    for (host, files) in [
        ("claude", ["project/.claude/settings.json", "project/.mcp.json"]),
        ("codex", ["project/.codex/hooks.json", "project/.codex/config.toml"]),
    ] {
        let sandbox = Sandbox::new();
        let run = sandbox.run(&["setup", host, "--project", "--lean", "--state", "../state"]);
        run.assert_says(0, &["left out"]);
        for text in files.map(|file| sandbox.read(file)) {
            assert!(text.contains("\"skillbook") && !text.contains('/'), "{text}");
        }
        let found = sandbox.run(&["doctor"]).stdout;
        assert!(found.contains("hook and MCP server registered"), "{found}");

        sandbox.json(&["setup", host, "--project", "--remove"]);
        assert_eq!(files.map(|file| sandbox.path(file).exists()), [false; 2]);
    }
}

#[cfg(unix)]
#[test]
fn a_projects_link_does_not_lead_its_set_up_elsewhere() {
    let sandbox = Sandbox::new();
    sandbox.write("home/other.json", "{}");
    std::os::unix::fs::symlink("../home/other.json", sandbox.path("project/.mcp.json")).unwrap();
    sandbox.run(&["setup", "claude", "--project"]).assert_says(1, &["outside the project"]);
    assert_eq!(sandbox.read("home/other.json"), "{}");
}

#[test]
fn an_earlier_releases_set_up_is_brought_up_to_date() {
    let sandbox = Sandbox::new();
    let hook = json!({"type": "command", "command": "skillbook hook --host claude"});
    let old = json!({"hooks": {"PostToolUse": [{"matcher": "Skill", "hooks": [hook]}]}});
    sandbox.write("home/.claude/settings.json", old.to_string()).json(&["setup", "claude"]);
    let groups = &parsed(&sandbox, "home/.claude/settings.json")["hooks"]["PostToolUse"];
    assert_eq!(each(groups, "matcher"), ["Skill|Read|Edit|Write|Bash"]);

    let old = "[mcp_servers.skillbook]\ncommand = 'skillbook'\nenv_vars = ['MINE']\n";
    sandbox.write("home/.codex/config.toml", old).json(&["setup", "codex"]);
    let config = sandbox.read("home/.codex/config.toml");
    assert!(config.contains("MINE") && config.contains("PGPASSWORD"), "{config}");
}

#[test]
fn the_doctor_sees_that_a_trusted_hook_has_changed() {
    let sandbox = Sandbox::new();
    let file = sandbox.path("home/.codex/hooks.json");
    // The hash is the one that Codex gives this hook.
    let trust = format!(
        "[hooks.state.'{}:post_tool_use:0:0']\ntrusted_hash = 'sha256:6903b66cd760f01906587af2a4a2c6566b154509d114e22539ee96965cff61f9'",
        file.display()
    );
    sandbox.write("home/.codex/config.toml", trust);
    for (command, is_trusted) in [("skillbook hook", true), ("skillbook hook --memory", false)] {
        let hook = json!({"type": "command", "command": command, "timeout": 10});
        let hooks = json!({"hooks": {"PostToolUse": [{"matcher": "Bash", "hooks": [hook]}]}});
        let run = sandbox.write("home/.codex/hooks.json", hooks.to_string()).run(&["doctor"]);
        assert_eq!(!run.stderr.contains("hook-untrusted"), is_trusted, "{run:#?}");
    }
}
