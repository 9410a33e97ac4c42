//! Claude Code's transcripts: `projects/<directory>/<session>.jsonl`, and its subagents' below.

use std::path::Path;

use serde_json::Value;
use skillbook::skills_feedback::history::Route;

use crate::{
    hook::typed,
    transcript::{
        Listing,
        lines::{self, Format, Heading, inside, items, joined, texts},
        tools::Tool,
        turns::{Record, Typed},
    },
};

/// The kinds of line that hold nothing of interest, or repeat what another holds.
const BOOKKEEPING: &[&str] = &[
    "agent-name",
    "ai-title",
    "atis-latch",
    "call-started",
    "cost-state",
    "custom-title",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "progress",
    "queue-operation",
    "summary",
    "tools-used",
];

/// Opens the tags in which the host notes a command that was typed.
const COMMAND_OPENING: &str = "<command-";

/// Opens the text of a skill that was loaded.
const SKILL_OPENING: &str = "Base directory for this skill:";

pub(super) fn list(folder: &Path) -> Listing {
    let mut listing = Listing::default();
    lines::list::<Lines>(&folder.join("projects"), &mut listing);
    listing
}

#[derive(Default)]
struct Lines {
    /// The name of the command in the user's last line, if it was one.
    command: Option<String>,
}

impl Format for Lines {
    #[rustfmt::skip]
    const KEYS: &[&str] = &[
        "type", "subtype", "uuid", "timestamp", "cwd", "sessionId", "agentId", "isSidechain",
        "isMeta", "isCompactSummary", "origin", "kind", "message", "content", "text", "id", "input",
        "tool_use_id", "is_error", "attachment", "prompt",
    ];

    fn heading(path: &Path, line: &Value) -> Option<Heading> {
        let directory = line["cwd"].as_str()?.into();
        let stem = path.file_stem()?.to_string_lossy();
        let mut session = line["sessionId"].as_str().unwrap_or(&stem).to_owned();
        let is_subagent = stem.starts_with("agent-") || path.iter().any(|it| it == "subagents");
        if is_subagent {
            let agent = line["agentId"].as_str().unwrap_or(stem.trim_start_matches("agent-"));
            session = format!("{session}/{agent}");
        }
        Some(Heading { session, directory, is_subagent })
    }

    fn decode(&mut self, line: &Value) -> Option<Vec<Record>> {
        match line["type"].as_str()? {
            "user" => Some(self.user_line(line)),
            "assistant" => Some(items(&line["message"]["content"]).iter().flat_map(call).collect()),
            "attachment" => Some(Vec::from_iter(attachment(line))),
            "system" if line["subtype"] == "compact_boundary" => Some(vec![Record::Compacted]),
            kind => {
                let is_known = kind == "system" || kind.starts_with("api-request");
                (is_known || BOOKKEEPING.contains(&kind)).then(Vec::new)
            }
        }
    }
}

impl Lines {
    fn user_line(&mut self, line: &Value) -> Vec<Record> {
        let content = &line["message"]["content"];
        let command = self.command.take();
        if items(content).iter().any(|block| block["type"] == "tool_result") {
            return items(content).iter().filter_map(failure).collect();
        }
        if line["isMeta"] == true {
            return command.map(|name| expansion(name, content)).unwrap_or_default();
        }
        let is_hosts = line["isCompactSummary"] == true || line["isSidechain"] == true;
        let Some(text) = typed(content, &line["origin"]).filter(|_| !is_hosts) else {
            return Vec::new();
        };

        let id = line["uuid"].as_str();
        match inside(&text, "command-name").filter(|_| text.starts_with(COMMAND_OPENING)) {
            Some(name) => {
                let arguments = inside(&text, "command-args").unwrap_or_default();
                self.command = Some(name.to_owned());
                vec![Record::Command(Typed::new(id, format!("{name} {arguments}").trim_end()))]
            }
            None => vec![Record::Message(Typed::new(id, text))],
        }
    }
}

/// What a person typed of a message's content, unless it has another origin.
fn typed(content: &Value, origin: &Value) -> Option<String> {
    if origin["kind"].as_str().is_some_and(|kind| kind != "human") {
        return None;
    }
    joined(texts(content).filter_map(typed_part))
}

fn typed_part(text: &str) -> Option<&str> {
    // A hook never sees these tags, and would take them for a host's envelope.
    if text.trim_start().starts_with(COMMAND_OPENING) { Some(text) } else { typed::words(text) }
}

/// The host's own line after a command. A skill and a custom command are both expanded there.
fn expansion(command: String, content: &Value) -> Vec<Record> {
    match texts(content).next() {
        Some(text) if text.starts_with(SKILL_OPENING) => {
            vec![Record::Expanded, Record::Load { route: Route::Named(command), call: None }]
        }
        Some(text) if typed_part(text).is_some() => vec![Record::Expanded],
        _ => Vec::new(),
    }
}

fn call(block: &Value) -> Vec<Record> {
    let tool = match block["name"].as_str().filter(|_| block["type"] == "tool_use") {
        Some("Skill") => Some(Tool::Skill),
        Some("Read") => Some(Tool::Read),
        Some("Edit" | "MultiEdit" | "Write") => Some(Tool::Edit),
        Some("Bash" | "PowerShell") => Some(Tool::Shell),
        other => other.and_then(Tool::of_server),
    };
    tool.map(|tool| tool.records(block["id"].as_str(), &block["input"])).unwrap_or_default()
}

fn failure(result: &Value) -> Option<Record> {
    let call = result["tool_use_id"].as_str().filter(|_| result["is_error"] == true)?;
    Some(Record::Failed(call.to_owned()))
}

fn attachment(line: &Value) -> Option<Record> {
    let attachment = &line["attachment"];
    match attachment["type"].as_str()? {
        "hook_additional_context" => joined(texts(&attachment["content"])).map(Record::Context),
        // It was typed while the model was at work.
        "queued_command" if line["isSidechain"] != true && attachment["isMeta"] != true => {
            let origin = attachment.get("origin").unwrap_or(&line["origin"]);
            let text = typed(&attachment["prompt"], origin)?;
            Some(Record::Message(Typed::new(line["uuid"].as_str(), text)))
        }
        _ => None,
    }
}
