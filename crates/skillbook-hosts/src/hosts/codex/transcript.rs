//! Codex's transcripts: `sessions/<date>/rollout-*.jsonl`, which it may archive and compress.

use std::path::Path;

use serde_json::Value;
use skillbook::skills_feedback::history::Route;
use skills_core::Digest;

use crate::transcript::{
    Listing,
    lines::{self, Format, Heading, inside, items, joined, texts},
    sparse,
    tools::{Tool, skill_file},
    turns::{Record, Typed},
};

pub(super) fn list(folder: &Path) -> Listing {
    let mut listing = Listing::default();
    for name in ["sessions", "archived_sessions"] {
        lines::list::<Lines>(&folder.join(name), &mut listing);
    }
    listing
}

#[derive(Default)]
struct Lines {
    /// The latest message, and whether it came as an item. Earlier releases of Codex wrote it as
    /// an event, and one that writes both must not have it counted twice.
    latest: Option<(Digest, bool)>,
    /// The latest calls that loaded a skill, and have no outcome yet.
    calls: Vec<String>,
}

impl Format for Lines {
    #[rustfmt::skip]
    const KEYS: &[&str] = &[
        "type", "timestamp", "payload", "id", "cwd", "thread_source", "parent_thread_id", "source",
        "subagent", "item", "message", "role", "content", "text", "parsed_cmd", "path", "status",
        "exit_code", "call_id", "namespace", "arguments", "output",
    ];

    fn heading(_: &Path, line: &Value) -> Option<Heading> {
        let meta = line.get("payload").filter(|_| line["type"] == "session_meta")?;
        let id = meta["id"].as_str()?;
        let is_subagent =
            meta["thread_source"] == "subagent" || meta["source"].get("subagent").is_some();
        let session = match meta["parent_thread_id"].as_str().filter(|_| is_subagent) {
            Some(parent) => format!("{parent}/{id}"),
            None => id.to_owned(),
        };
        Some(Heading { session, directory: meta["cwd"].as_str()?.into(), is_subagent })
    }

    fn decode(&mut self, line: &Value) -> Option<Vec<Record>> {
        let payload = &line["payload"];
        let kind = payload["type"].as_str().unwrap_or_default();
        Some(match (line["type"].as_str()?, kind) {
            ("event_msg", "item_completed") => self.item(&payload["item"]),
            ("event_msg", "user_message") => self.message(None, &payload["message"], false),
            ("response_item", "message") => texts_for_model(payload),
            ("response_item", "function_call") => self.call(payload),
            ("response_item", "function_call_output") => Vec::from_iter(self.failure(payload)),
            ("compacted", _) => vec![Record::Compacted],
            (
                "event_msg" | "response_item" | "session_meta" | "turn_context" | "world_state",
                _,
            ) => Vec::new(),
            _ => return None,
        })
    }
}

impl Lines {
    fn item(&mut self, item: &Value) -> Vec<Record> {
        let id = item["id"].as_str();
        let has_failed =
            item["status"] == "failed" || item["exit_code"].as_i64().is_some_and(|code| code != 0);
        match item["type"].as_str() {
            Some("UserMessage") => self.message(id, &item["content"], true),
            _ if has_failed => Vec::from_iter(id.map(|id| Record::Failed(id.to_owned()))),
            // The call itself has been seen, and was understood.
            _ if self.calls.iter().any(|call| Some(call.as_str()) == id) => Vec::new(),
            Some("CommandExecution") => {
                items(&item["parsed_cmd"]).iter().filter_map(read).collect()
            }
            _ => Vec::new(),
        }
    }

    fn message(&mut self, id: Option<&str>, content: &Value, is_item: bool) -> Vec<Record> {
        let Some(text) = joined(texts(content)) else { return Vec::new() };
        let digest = Digest::of(&text);
        if self.latest.take() == Some((digest, !is_item)) {
            return Vec::new();
        }
        self.latest = Some((digest, is_item));
        self.calls.clear();
        vec![Record::Message(Typed::new(id, text))]
    }

    fn call(&mut self, call: &Value) -> Vec<Record> {
        let name = call["name"].as_str().unwrap_or_default();
        let tool = match name {
            "exec_command" | "shell" | "shell_command" => Some(Tool::Shell),
            _ => Tool::of_server(&format!("{}{name}", call["namespace"].as_str().unwrap_or(""))),
        };
        let Some((tool, arguments)) = tool.zip(call["arguments"].as_str()) else {
            return Vec::new();
        };
        let arguments = sparse::parse(arguments.as_bytes(), &[]).unwrap_or_default();
        let id = call["call_id"].as_str();
        let records = tool.records(id, &arguments);
        self.calls.extend(id.filter(|_| !records.is_empty()).map(str::to_owned));
        records
    }

    fn failure(&mut self, outcome: &Value) -> Option<Record> {
        let index = self.calls.iter().position(|call| outcome["call_id"] == call.as_str())?;
        let call = self.calls.swap_remove(index);
        // The status stands above the command's own output.
        let mut status = outcome["output"].as_str()?.lines().take_while(|line| *line != "Output:");
        let code = status.find_map(|line| line.strip_prefix("Process exited with code "))?;
        (code != "0").then_some(Record::Failed(call))
    }
}

/// A step of a command, as Codex itself understood it.
fn read(step: &Value) -> Option<Record> {
    let file = skill_file(step["path"].as_str().filter(|_| step["type"] == "read")?)?;
    Some(Record::Load { route: Route::File(file), call: None })
}

/// What the model was sent holds the hooks' texts, and the skills that `$name` expanded to.
fn texts_for_model(message: &Value) -> Vec<Record> {
    let record = |text: &str| match message["role"].as_str()? {
        "developer" => Some(Record::Context(text.to_owned())),
        "user" if text.starts_with("<skill>") => {
            let route = Route::Named(inside(text, "name")?.to_owned());
            Some(Record::Load { route, call: None })
        }
        _ => None,
    };
    texts(&message["content"]).filter_map(record).collect()
}
