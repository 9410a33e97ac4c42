//! What counts as a message and as a use, in each host's format.

use serde_json::{Value, json};
use sqlx::{ConnectOptions, Connection, sqlite::SqliteConnectOptions};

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
    session
        .line(user("<command-message>model</command-message><command-name>/model</command-name>"));
    session.line(user("<teammate-message from=\"w\">Ship it</teammate-message>"));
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

#[test]
fn gemini_writes_a_message_again_as_it_changes() {
    let sandbox = library();
    sandbox
        .write("home/.gemini/tmp/project/.project_root", sandbox.path("project").to_str().unwrap());
    let user = |id: &str, parts: Value| json!({"id": id, "type": "user", "content": parts});
    let activates = |id: &str, name: &str, status: &str| {
        let call = json!({"name": "activate_skill", "args": {"name": name}, "status": status});
        json!({"id": id, "type": "gemini", "toolCalls": [call]})
    };
    let mut command = user("7", json!([{"text": "Match by order number."}]));
    command["displayContent"] = json!([{"text": "/invoices for March"}]);
    let lines = [
        json!({"sessionId": "a", "kind": "main"}),
        user("1", json!([{"text": "<session_context>Today</session_context>"}])),
        user("2", json!([{"text": "ship the"}])),
        user(
            "2",
            json!([{"text": "ship the narwhal"}, {"text": "<hook_context>x</hook_context>"}]),
        ),
        json!({"$set": {"lastUpdated": "now"}}),
        activates("3", "deploy", "scheduled"),
        activates("3", "deploy", "success"),
        user("4", json!([{"functionResponse": {"name": "activate_skill"}}])),
        activates("5", "invoices", "error"),
        user("6", json!([{"text": "<state_snapshot>So far</state_snapshot>"}])),
        command,
        activates("3", "deploy", "success"),
    ];
    write_lines(&sandbox, "home/.gemini/tmp/project/chats/session-a.jsonl", &lines);
    let task = [json!({"sessionId": "b", "kind": "subagent"}), user("8", "look around".into())];
    write_lines(&sandbox, "home/.gemini/tmp/project/chats/a/b.jsonl", &task);

    let learned = learn(&sandbox);
    assert_eq!([&learned["sessions"], &learned["messages"]], [1, 2]);
    assert_eq!(learned["uses"], json!({"deploy": 1, "invoices": 1}));
    assert_eq!(learned["skipped"], json!({"torn": 0, "unknown": 0}));
    let mut lessons = lessons(&sandbox);
    lessons.sort();
    assert_eq!(lessons, ["use: /invoices for March", "use: ship the narwhal"]);
}

#[test]
fn opencodes_database_is_read_from_where_it_stopped_and_left_as_it_was() {
    let sandbox = library();
    let text = |text: &str| json!({"type": "text", "text": text});
    let loads = |name: &str, status: &str| json!({"type": "tool", "tool": "skill", "state": {"status": status, "input": {"name": name}}});
    let first = [
        ("a", "user", text("\"ship the narwhal\"")),
        ("a", "user", json!({"type": "text", "text": "From a hook", "synthetic": true})),
        ("a", "assistant", loads("deploy", "completed")),
        ("a", "assistant", loads("invoices", "error")),
        ("subagent", "user", text("look around")),
        ("a", "assistant", json!({"type": "new"})),
    ];
    write_parts(&sandbox, 1, &first);
    let folder = sandbox.path(OPENCODE);
    let files = || {
        let files = std::fs::read_dir(&folder).unwrap();
        Vec::from_iter(files.map(|file| std::fs::read(file.unwrap().path()).unwrap()))
    };
    let before = files();
    let learned = learn(&sandbox);
    assert_eq!([&learned["messages"], &learned["skipped"]["unknown"]], [1, 1]);
    assert_eq!(learned["uses"], json!({"deploy": 1}));
    assert!(before == files());

    let skill = sandbox.path("project/.agents/skills/invoices");
    let command =
        format!("Body\n\nBase directory for this skill: {}\nMore\n\nfor March", skill.display());
    write_parts(&sandbox, 10, &[("a", "user", text(&command))]);
    let learned = learn(&sandbox);
    assert_eq!((&learned["messages"], &learned["uses"]), (&json!(1), &json!({"invoices": 1})));
    assert_eq!(lessons(&sandbox), ["use: ship the narwhal", "use: /invoices for March"]);
}

const OPENCODE: &str = "home/.local/share/opencode";

/// Adds a message for each session, role and part, a millisecond apart from `start` on.
#[tokio::main(flavor = "current_thread")]
async fn write_parts(sandbox: &Sandbox, start: i64, parts: &[(&str, &str, Value)]) {
    const TABLES: &str = "
        PRAGMA journal_mode = WAL;
        CREATE TABLE IF NOT EXISTS session (id TEXT PRIMARY KEY, directory TEXT, parent_id TEXT);
        CREATE TABLE IF NOT EXISTS message (id TEXT, session_id TEXT, time_created INT, data TEXT);
        CREATE TABLE IF NOT EXISTS part (
            id TEXT, message_id TEXT, session_id TEXT, time_updated INT, data TEXT)";
    let folder = sandbox.path(OPENCODE);
    std::fs::create_dir_all(&folder).unwrap();
    let options = SqliteConnectOptions::new().filename(folder.join("opencode.db"));
    let mut database = options.create_if_missing(true).connect().await.unwrap();
    sqlx::raw_sql(TABLES).execute(&mut database).await.unwrap();
    let project = sandbox.path("project");
    for (time, (session, role, part)) in (start..).zip(parts) {
        let rows = [
            sqlx::query("REPLACE INTO session VALUES ($1, $2, NULLIF('a', $1))")
                .bind(*session)
                .bind(project.to_str()),
            sqlx::query("INSERT INTO message VALUES ($2, $1, $2, json_object('role', $3))")
                .bind(*session)
                .bind(time)
                .bind(*role),
            sqlx::query("INSERT INTO part VALUES ($2, $2, $1, $2, $3)")
                .bind(*session)
                .bind(time)
                .bind(part.to_string()),
        ];
        for row in rows {
            row.execute(&mut database).await.unwrap();
        }
    }
    database.close().await.unwrap();
}
