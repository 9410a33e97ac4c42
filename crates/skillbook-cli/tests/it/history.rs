//! `learn` and `replay`, on transcripts in the hosts' own formats.

mod formats;
mod numbers;
mod with_model;

use std::{fs, io::Write};

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, each};

/// It shares no word with any skill.
const ODD_REQUEST: &str = "kick the wombat out of the zeppelin";
const PLAIN_REQUEST: &str = "deploy the release to production";

fn library() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.skill("deploy", "Use when deploying a release to production", "Ship from a tag.");
    sandbox.skill("invoices", "Use when reconciling supplier invoices", "Match by order number.");
    sandbox
}

fn append(sandbox: &Sandbox, path: &str, bytes: impl AsRef<[u8]>) {
    let path = sandbox.path(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut file = fs::File::options().create(true).append(true).open(path).unwrap();
    file.write_all(bytes.as_ref()).unwrap();
}

/// A session of Claude Code, which writes each line as it happens.
struct Claude<'a> {
    sandbox: &'a Sandbox,
    id: &'a str,
    directory: &'a str,
    file: String,
    lines: u32,
}

impl<'a> Claude<'a> {
    fn new(sandbox: &'a Sandbox, id: &'a str) -> Self {
        let file = format!("home/.claude/projects/any/{id}.jsonl");
        Self { sandbox, id, directory: "project", file, lines: 0 }
    }

    fn line(&mut self, mut line: Value) -> &mut Self {
        self.lines += 1;
        line["uuid"] = format!("{}-{}", self.id, self.lines).into();
        line["timestamp"] = format!("2026-03-09T10:{:02}:00Z", self.lines).into();
        line["sessionId"] = self.id.into();
        line["cwd"] = json!(self.sandbox.path(self.directory));
        append(self.sandbox, &self.file, format!("{line}\n"));
        self
    }

    fn says(&mut self, text: &str) -> &mut Self {
        self.line(
            json!({"type": "user", "origin": {"kind": "human"}, "message": {"content": text}}),
        )
    }

    fn calls(&mut self, tool: &str, input: Value, is_error: bool) -> &mut Self {
        let id = format!("call-{}", self.lines);
        let call = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
        let result = json!({"type": "tool_result", "tool_use_id": id, "is_error": is_error});
        self.line(json!({"type": "assistant", "message": {"content": [call]}}));
        self.line(json!({"type": "user", "message": {"content": [result]}}))
    }

    fn loads(&mut self, skill: &str) -> &mut Self {
        self.calls("Skill", json!({"skill": skill}), false)
    }
}

fn learn(sandbox: &Sandbox) -> Value {
    sandbox.json(&["learn", "--yes"])
}

/// Each stored lesson, as its origin and its text.
fn lessons(sandbox: &Sandbox) -> Vec<String> {
    let export = sandbox.run(&["state", "export", "-"]).stdout;
    let lines = export.lines().map(|line| line.parse::<Value>().unwrap());
    let rows = lines.skip_while(|line| line["table"] != "lessons").skip(1);
    rows.map_while(|row| Some(format!("{}: {}", row[4].as_str()?, row[9].as_str()?))).collect()
}

fn recalled(sandbox: &Sandbox, text: &str) -> Vec<String> {
    let hits = &sandbox.json(&["recall", text])["hits"];
    each(hits, "name").into_iter().map(str::to_owned).collect()
}

fn uses(sandbox: &Sandbox, skill: &str) -> Value {
    sandbox.json(&["show", skill])["uses"].clone()
}

#[test]
fn a_load_teaches_recall_and_a_message_without_one_teaches_nothing() {
    let sandbox = library();
    Claude::new(&sandbox, "a").says(ODD_REQUEST).loads("deploy").says(PLAIN_REQUEST);
    assert!(recalled(&sandbox, ODD_REQUEST).is_empty());

    let learned = learn(&sandbox);
    assert_eq!([&learned["sessions"], &learned["messages"], &learned["learned"]], [1, 2, 1]);
    assert_eq!(lessons(&sandbox), [format!("use: {ODD_REQUEST}")]);
    assert_eq!(recalled(&sandbox, ODD_REQUEST), ["deploy"]);
    assert_eq!(recalled(&sandbox, PLAIN_REQUEST), ["deploy"]);
    assert_eq!(sandbox.json(&["show", "deploy"])["last_used"], "2026-03-09T10:02:00Z");
}

#[test]
fn it_says_what_it_will_keep_and_keeps_nothing_without_a_yes() {
    let sandbox = library();
    Claude::new(&sandbox, "a").says(ODD_REQUEST).loads("deploy").says("No, use the tag");
    let told = ["2 new messages", "1 lesson", "1 correction", "1 use (deploy 1)", "redacted"];
    sandbox.run(&["learn", "--dry-run", "--yes"]).assert_says(0, &told);
    sandbox.run(&["learn"]).assert_says(1, &["1 lesson", "--yes"]);
    sandbox.run(&["learn", "--yes", "--role", "member"]).assert_says(1, &["owner or admin"]);
    sandbox.json(&["dream"]);
    sandbox.json(&["setup", "claude"]);
    assert!(lessons(&sandbox).is_empty());
    assert_eq!(uses(&sandbox, "deploy"), 0);
}

#[test]
fn reading_goes_on_from_where_it_stopped_and_counts_nothing_twice() {
    let sandbox = library();
    let mut session = Claude::new(&sandbox, "a");
    session.says("hello there").says(ODD_REQUEST).loads("deploy");
    append(&sandbox, &session.file, r#"{"type": "mo"#);
    assert_eq!(learn(&sandbox)["skipped"]["torn"], 1);
    assert_eq!(learn(&sandbox)["messages"], 0);

    // The host ends its line, and the turn goes on.
    append(&sandbox, &session.file, "de\"}\n");
    session.loads("invoices").says("thanks");
    let learned = learn(&sandbox);
    assert_eq!([&learned["messages"], &learned["skipped"]["torn"]], [1, 0]);
    assert_eq!(learned["uses"], json!({"invoices": 1}));
    assert_eq!(recalled(&sandbox, ODD_REQUEST).len(), 2);

    // A fork copies the lines, and a rewritten file is read from its start.
    let text = sandbox.read(&session.file);
    let fork = text.replace("\"sessionId\":\"a\"", "\"sessionId\":\"b\"");
    sandbox.write("home/.claude/projects/any/b.jsonl", fork);
    sandbox.write(&session.file, format!("{{\"type\": \"mode\"}}\n{text}"));
    assert_eq!(learn(&sandbox)["messages"], 3);
    assert_eq!([uses(&sandbox, "deploy"), uses(&sandbox, "invoices")], [1, 1]);
}

#[test]
fn what_the_hook_or_the_server_counted_is_not_counted_again() {
    let sandbox = library();
    let hook = |mut event: Value| {
        event["session_id"] = "a".into();
        let arguments = ["hook", "--host", "claude", "--deadline=60", "--now=2026-03-09T10:01:00Z"];
        assert_eq!(sandbox.run_with_input(&arguments, event.to_string()).code, 0);
    };
    hook(json!({"hook_event_name": "UserPromptSubmit", "prompt": "No, use the tag"}));
    let input = json!({"skill": "deploy"});
    hook(json!({"hook_event_name": "PostToolUse", "tool_name": "Skill", "tool_input": input}));
    sandbox.json(&["call", "load_skill", r#"{"name": "invoices"}"#, "--now=2026-03-09T10:04:00Z"]);
    let mut session = Claude::new(&sandbox, "a");
    session.says("No, use the tag").loads("deploy");
    session.calls("mcp__skillbook__load_skill", json!({"name": "invoices"}), false);

    let learned = sandbox.json(&["learn", "--yes", "--now=2026-03-10T10:00:00Z"]);
    assert_eq!(learned["already_counted"], 2);
    assert_eq!([uses(&sandbox, "deploy"), uses(&sandbox, "invoices")], [1, 1]);
    assert_eq!(each(&sandbox.json(&["feedback", "list"])["feedback"], "kind"), ["correction"]);
}

#[test]
fn what_recall_pushed_is_no_lesson() {
    let sandbox = library();
    let pushed = sandbox.json(&["turn", "--session", "other", PLAIN_REQUEST])["context"].clone();
    let hook = json!({"type": "hook_additional_context", "content": [pushed]});
    let hook = json!({"type": "attachment", "attachment": hook});
    Claude::new(&sandbox, "a").says(PLAIN_REQUEST).line(hook.clone());
    Claude::new(&sandbox, "b").says(PLAIN_REQUEST).line(hook).loads("deploy");
    assert_eq!(learn(&sandbox)["uses"], json!({"deploy": 1}));
    assert!(lessons(&sandbox).is_empty());
}

#[test]
fn forgetting_erases_all_that_came_of_transcripts_and_no_more() {
    let sandbox = library();
    sandbox.json(&["call", "load_skill", r#"{"name": "deploy"}"#, "--session", "live"]);
    sandbox.json(&["feedback", "up", "--session", "live"]);
    Claude::new(&sandbox, "a").says(ODD_REQUEST).loads("deploy").says("No, use the quokka tag");
    learn(&sandbox);
    let correction = &sandbox.json(&["feedback", "list"])["feedback"][1];
    assert_eq!((&correction["session"], &correction["skills"]), (&json!("a"), &json!(["deploy"])));

    // An export carries all of it, bookmarks too.
    sandbox.json(&["state", "export", "all.jsonl"]);
    sandbox.json(&["state", "import", "all.jsonl", "--state", "copy"]);
    assert_eq!(sandbox.json(&["show", "deploy", "--state", "copy"])["uses"], 2);
    assert_eq!(sandbox.json(&["learn", "--dry-run", "--state", "copy"])["messages"], 0);

    sandbox.json(&["learn", "--forget", "--yes"]);
    sandbox.json(&["dream"]);
    let export = sandbox.run(&["state", "export", "-"]).stdout;
    assert!(!export.contains("wombat") && !export.contains("quokka"), "{export}");
    assert_eq!(uses(&sandbox, "deploy"), 1);
    assert_eq!(each(&sandbox.json(&["feedback", "list"])["feedback"], "kind"), ["up"]);
    assert_eq!(learn(&sandbox)["messages"], 2);
}

#[cfg(unix)]
#[test]
fn on_a_terminal_setup_learns_only_after_a_yes() {
    use crate::terminal::Terminal;

    let sandbox = library();
    sandbox.configure("[recall]\nsemantic = false");
    Claude::new(&sandbox, "a").says(ODD_REQUEST).loads("deploy");
    let setup = || Terminal::run(sandbox.command(&["setup", "claude"]));

    assert_eq!(setup().answer("transcripts? [y/N]", "").exit_code(), 0);
    assert!(lessons(&sandbox).is_empty());

    assert_eq!(setup().answer("transcripts? [y/N]", "y").exit_code(), 0);
    assert_eq!(lessons(&sandbox).len(), 1);
}

#[test]
fn the_dream_keeps_current_only_what_was_agreed_to() {
    let sandbox = library();
    sandbox.write("other/.git/HEAD", "");
    sandbox.write("other/skills/deploy/SKILL.md", "Use when shipping the other thing.");
    let mut here = Claude { directory: "project/src", ..Claude::new(&sandbox, "a") };
    let mut there = Claude { directory: "other", ..Claude::new(&sandbox, "b") };
    here.says("hello");
    sandbox.json(&["setup", "claude", "--learn"]);

    here.says(ODD_REQUEST).loads("deploy");
    there.says("launch the narwhal balloon").loads("deploy");
    sandbox.json(&["dream", "--dry-run"]);
    assert!(lessons(&sandbox).is_empty());
    sandbox.run(&["dream"]).assert_says(0, &["1 new message"]);
    assert_eq!(lessons(&sandbox).len(), 1);

    // The other project's skill of that name is another skill.
    assert_eq!(sandbox.json(&["learn", "--all", "--yes"])["uses"], json!({"deploy": 1}));
    assert_eq!((lessons(&sandbox).len(), uses(&sandbox, "deploy")), (2, json!(1)));
}

#[test]
fn a_replay_gives_what_the_turns_would_have_and_records_nothing() {
    let sandbox = library();
    let messages = [PLAIN_REQUEST, "thanks", PLAIN_REQUEST];
    let mut session = Claude::new(&sandbox, "a");
    let mut characters = 0;
    for message in messages {
        session.says(message);
        let turn = sandbox.json(&["turn", "--session", "a", "--state", "twin", message]);
        characters += turn["context"].as_str().unwrap().chars().count();
    }
    let replayed = sandbox.json(&["replay"]);
    assert_eq!((&replayed["messages"], &replayed["given"]), (&json!(3), &json!({"deploy": 1})));
    assert_eq!(replayed["characters"], characters);
    assert_eq!(sandbox.json(&["log"])["turns"], json!([]));
    assert_eq!(sandbox.json(&["replay", "--host", "codex"])["messages"], 0);
}
