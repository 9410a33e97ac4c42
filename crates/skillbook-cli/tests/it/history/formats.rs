//! What counts as a message and as a use, in each host's format.

use serde_json::{Value, json};

use super::{Claude, append, learn, lessons, library};
use crate::sandbox::Sandbox;

fn write_lines(sandbox: &Sandbox, path: &str, lines: &[Value]) {
    for line in lines {
        let mut line = line.clone();
        line["timestamp"] = "2026-03-09T10:00:00Z".into();
        append(sandbox, path, format!("{line}\n"));
    }
}

#[test]
fn in_claude_code_only_what_a_person_typed_is_a_message() {
    let sandbox = library();
    let user = |text: &str| json!({"type": "user", "message": {"content": text}});
    let flagged = |key: &str, value: Value, text: &str| {
        let mut line = user(text);
        line[key] = value;
        line
    };
    let file = json!({"file_path": sandbox.path("project/.agents/skills/deploy/SKILL.md")});
    let queued = json!({"type": "queued_command", "prompt": "and the ledger too"});

    let mut session = Claude::new(&sandbox, "a");
    session.says("reword that skill");
    session.calls("Read", file.clone(), false).calls("Edit", file.clone(), false);
    session.calls("Skill", json!({"skill": "invoices"}), true).loads("not-installed");
    session.line(json!({"type": "attachment", "attachment": queued}));
    session.calls("Read", file, false);
    session
        .line(user("<command-name>/invoices</command-name><command-args>for March</command-args>"));
    session.line(flagged("isMeta", true.into(), "Base directory for this skill: /anywhere"));
    session.line(user("<command-name>/model</command-name>"));
    session.line(user("<local-command-stdout>Done</local-command-stdout>"));
    session.line(flagged("isCompactSummary", true.into(), "So far"));
    session.line(flagged("origin", json!({"kind": "task-notification"}), "It ended"));
    session.line(user("[Request interrupted by user]"));
    session.line(json!({"type": "api-request-blob", "message": {"content": "reword that skill"}}));
    let mut subagent = Claude::new(&sandbox, "a");
    subagent.file = "home/.claude/projects/any/a/subagents/agent-1.jsonl".into();
    subagent.line(flagged("isSidechain", true.into(), "Look around")).loads("deploy");

    let learned = learn(&sandbox);
    assert_eq!([&learned["sessions"], &learned["messages"], &learned["unknown_loads"]], [1, 3, 1]);
    assert_eq!(learned["uses"], json!({"deploy": 2, "invoices": 1}));
    assert_eq!(learned["skipped"], json!({"torn": 0, "unknown": 0}));
    assert_eq!(lessons(&sandbox), ["use: and the ledger too", "use: /invoices for March"]);
}

#[test]
fn damaged_lines_are_skipped_and_counted_and_the_file_is_left_as_it_was() {
    let sandbox = library();
    let mut session = Claude::new(&sandbox, "a");
    append(&sandbox, &session.file, "\u{feff}");
    session.says("first");
    let huge = format!("{{\"type\": \"user\", \"x\": \"{}\"}}\n", "x".repeat(17 << 20));
    let half = b"{\"type\": \"user\", \"message\": {\"content\": \"cut \\ud83d caf\xe9\"}}\r\n";
    let damaged: [&[u8]; 5] =
        [b"{\"type\": \"us\n", b"\n", b"{\"type\": \"new\"}\n", half, huge.as_bytes()];
    append(&sandbox, &session.file, damaged.concat());
    session.says("last");
    let before = std::fs::read(sandbox.path(&session.file)).unwrap();

    let learned = learn(&sandbox);
    assert_eq!(learned["messages"], 3);
    assert_eq!(learned["skipped"], json!({"torn": 2, "unknown": 1}));
    assert!(before == std::fs::read(sandbox.path(&session.file)).unwrap());
}

#[test]
fn codex_loads_by_reading_and_by_name_and_its_archive_is_not_counted_again() {
    let sandbox = library();
    let project = sandbox.path("project");
    let item = |item: Value| json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}});
    let says = |text: &str| item(json!({"type": "UserMessage", "content": [{"text": text}]}));
    let sent = |text: &str| {
        let message = json!({"type": "message", "role": "user", "content": [{"text": text}]});
        json!({"type": "response_item", "payload": message})
    };
    let reads = |name: &str, exit_code: u8| {
        let step = json!({"type": "read", "path": format!(".agents/skills/{name}/SKILL.md")});
        item(json!({"type": "CommandExecution", "parsed_cmd": [step], "exit_code": exit_code}))
    };
    let path = "home/.codex/sessions/2026/03/09/rollout-a.jsonl";
    let lines = [
        json!({"type": "session_meta", "payload": {"id": "a", "cwd": project}}),
        sent("<environment_context/>"),
        sent("ship the narwhal"),
        says("ship the narwhal"),
        reads("deploy", 0),
        reads("deploy", 0),
        reads("invoices", 1),
        says("$invoices for March"),
        sent("<skill>\n<name>invoices</name>\n</skill>"),
    ];
    write_lines(&sandbox, path, &lines);
    let meta = json!({"id": "b", "cwd": project, "thread_source": "subagent"});
    let task = [json!({"type": "session_meta", "payload": meta}), says("look around")];
    write_lines(&sandbox, "home/.codex/sessions/rollout-b.jsonl", &task);

    let learned = learn(&sandbox);
    assert_eq!([&learned["sessions"], &learned["messages"]], [1, 2]);
    assert_eq!(learned["uses"], json!({"deploy": 1, "invoices": 1}));

    write_lines(&sandbox, path, &[says("one more")]);
    sandbox.write("home/.codex/archived_sessions/rollout-a.jsonl.zst", zstd(&sandbox.read(path)));
    std::fs::remove_file(sandbox.path(path)).unwrap();
    let learned = learn(&sandbox);
    assert_eq!((&learned["messages"], &learned["uses"]), (&json!(1), &json!({})));
}

/// A Zstandard frame with a window of 128 KiB, and one block that is stored as it is.
fn zstd(text: &str) -> Vec<u8> {
    let last_block = (u32::try_from(text.len()).unwrap() << 3 | 1).to_le_bytes();
    [&[0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38], &last_block[..3], text.as_bytes()].concat()
}
