//! Hooks that are written for another shell, or that a user has mended by hand.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each};

/// Each host's file of hooks, an event, and whether its hooks stand in groups.
const HOSTS: [(&str, &str, &str, bool); 5] = [
    ("claude", "home/.claude/settings.json", "SessionStart", true),
    ("codex", "home/.codex/hooks.json", "SessionStart", true),
    ("gemini", "home/.gemini/settings.json", "SessionStart", true),
    ("copilot", "home/.copilot/hooks/skillbook.json", "preCompact", false),
    ("cursor", "home/.cursor/hooks.json", "preCompact", false),
];

fn settings(event: &str, hooks: &[Value], is_grouped: bool) -> String {
    let list = if is_grouped { json!([{"hooks": hooks}]) } else { json!(hooks) };
    json!({"version": 1, "hooks": {event: list}}).to_string()
}

#[test]
fn a_hook_that_was_mended_by_hand_is_replaced_and_removed() {
    let mine = json!({"command": r"& 'C:\mine.exe' skillbook hook"});
    for mended in [
        json!({"command": r"& 'C:\Users\O''B x\skillbook.exe' hook"}),
        json!({"command": r#""C:\Program Files\Skillbook.EXE" hook"#}),
        json!({"command": r"C:\bin\skillbook.exe hook"}),
        json!({"command": r"C:\a b\skillbook.exe", "args": ["hook"]}),
        json!({"exec": r"C:\a b\skillbook.exe", "args": ["hook"]}),
        json!({"powershell": "& 'C:/a b/skillbook.exe' hook"}),
        json!({"command": "skillbook hook", "commandWindows": "& 'skillbook.exe' hook"}),
    ] {
        let sandbox = Sandbox::new();
        for (host, file, event, is_grouped) in HOSTS {
            let before = settings(event, &[mine.clone(), mended.clone()], is_grouped);
            let read = || serde_json::from_str::<Value>(&sandbox.read(file)).unwrap();

            sandbox.write(file, &before);
            let line = sandbox.json(&["setup", host])["files"][0]["command"].clone();
            let expected = settings(event, &[mine.clone(), json!({"command": line})], is_grouped);
            let expected: Value = serde_json::from_str(&expected).unwrap();
            assert_eq!(read()["hooks"][event], expected["hooks"][event], "{host}: {mended}");

            sandbox.write(file, &before).json(&["setup", host, "--remove"]);
            let expected = settings(event, std::slice::from_ref(&mine), is_grouped);
            assert_eq!(read().to_string(), expected, "{host}: {mended}");
        }
    }
}

#[cfg(unix)]
#[test]
fn the_doctor_reports_a_line_that_the_hosts_shell_cannot_run() {
    let program = env!("CARGO_BIN_EXE_skillbook");
    for (line, can_run) in [
        (format!("& '{program}' hook"), false),
        (format!("\"{program}\" hook"), true),
        ("~/bin/skillbook hook".to_owned(), true),
    ] {
        for (host, file, event, is_grouped) in HOSTS {
            let sandbox = Sandbox::new();
            sandbox.write(file, settings(event, &[json!({"command": line})], is_grouped));
            let run = sandbox.run(&["doctor", "--json"]);
            let found = run.json();
            let is_reported = each(&found["problems"], "code").contains(&"hook-cannot-run");
            assert_eq!((is_reported, run.code == 0), (!can_run, can_run), "{host}: {line}");
        }
    }
}

#[test]
fn a_teams_line_is_one_that_windows_runs_too() {
    let sandbox = Sandbox::new();
    let done = sandbox.json(&["setup", "codex", "--project", "--agent", "a b"]);
    let line = r#"skillbook hook --host codex --project --agent "a b""#;
    assert_eq!(each(&done["files"], "command")[0], line);
}
