//! Gemini CLI's transcripts: `tmp/<project>/chats/*.jsonl`, and its subagents' below.

use std::{collections::HashSet, fs, path::Path};

use serde_json::Value;
use skillbook::skills_feedback::history::Route;
use skills_core::Digest;

use crate::transcript::{
    Listing,
    lines::{self, Format, Heading, items, joined, texts},
    tools::Tool,
    turns::{Record, Typed},
};

const CHATS: &str = "chats";
const HOOK_CONTEXT: &str = "<hook_context>";

pub(super) fn list(folder: &Path) -> Listing {
    let mut listing = Listing::default();
    for project in fs::read_dir(folder.join("tmp")).into_iter().flatten().flatten() {
        lines::list::<Lines>(&project.path().join(CHATS), &mut listing);
    }
    listing
}

/// A message is written again each time that it changes.
#[derive(Default)]
struct Lines {
    /// The ids of the person's messages, and of the tool calls that succeeded.
    seen: HashSet<Digest>,
    latest_message: Option<Digest>,
}

impl Format for Lines {
    #[rustfmt::skip]
    const KEYS: &[&str] = &[
        "sessionId", "kind", "id", "timestamp", "type", "content", "displayContent", "text",
        "toolCalls", "args", "status", "$set", "$patch", "$rewindTo",
    ];

    fn heading(path: &Path, line: &Value) -> Option<Heading> {
        let mut session = line["sessionId"].as_str()?.to_owned();
        let is_subagent = line["kind"] == "subagent";
        // The hook cannot tell a subagent from the session that started it, whose folder it is in.
        if let Some(parent) = path.parent()?.file_name().filter(|it| is_subagent && *it != CHATS) {
            session = parent.to_string_lossy().into_owned();
        }
        let project = path.ancestors().find(|folder| folder.ends_with(CHATS))?.parent()?;
        let directory = fs::read_to_string(project.join(".project_root")).ok()?.trim().into();
        Some(Heading { session, directory, is_subagent })
    }

    fn decode(&mut self, line: &Value) -> Option<Vec<Record>> {
        match line["type"].as_str() {
            Some("user") => Some(self.user_line(line)),
            Some("gemini") => Some(
                items(&line["toolCalls"]).iter().flat_map(|call| self.call(line, call)).collect(),
            ),
            Some("info" | "warning" | "error") => Some(Vec::new()),
            Some(_) => None,
            // A message that the user has rewound was still typed, and what it loaded was used.
            None => {
                let kinds = ["sessionId", "$set", "$patch", "$rewindTo"];
                kinds.iter().any(|key| line.get(key).is_some()).then(Vec::new)
            }
        }
    }
}

impl Lines {
    fn user_line(&mut self, line: &Value) -> Vec<Record> {
        let content = &line["content"];
        if texts(content).any(|text| text.contains("<state_snapshot>")) {
            return vec![Record::Compacted];
        }
        // Where the model was sent something else, this has what the person typed.
        let shown = typed(&line["displayContent"]);
        let sent = typed(content);
        let is_expanded = shown.is_some() && shown != sent;
        let Some(text) = shown.or(sent) else { return Vec::new() };

        let id = line["id"].as_str();
        if let Some(id) = id.map(Digest::of) {
            if !self.seen.insert(id) {
                let is_latest = self.latest_message == Some(id);
                return Vec::from_iter(is_latest.then_some(Record::Amended(text)));
            }
            self.latest_message = Some(id);
        }
        // Its own commands for skills call the tool, so this one was a prompt of our server.
        let command = text.strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
        let route = command.filter(|_| is_expanded).map(|name| Route::Served(name.to_owned()));
        let hooks = texts(content).filter(|text| text.contains(HOOK_CONTEXT));

        let mut records = vec![Record::Message(Typed::new(id, text))];
        records.extend(route.map(|route| Record::Load { route, call: None }));
        records.extend(hooks.map(|text| Record::Context(text.to_owned())));
        records
    }

    fn call(&mut self, line: &Value, call: &Value) -> Vec<Record> {
        let tool = match call["name"].as_str().filter(|_| call["status"] == "success") {
            Some("activate_skill") => Some(Tool::Skill),
            Some("read_file") => Some(Tool::Read),
            Some("replace" | "write_file") => Some(Tool::Edit),
            Some("run_shell_command") => Some(Tool::Shell),
            other => other.and_then(Tool::of_server),
        };
        let records = tool.map(|tool| tool.records(None, &call["args"])).unwrap_or_default();
        let is_new =
            !records.is_empty() && self.seen.insert(Digest::of(format!("{}{call}", line["id"])));
        if is_new { records } else { Vec::new() }
    }
}

fn typed(content: &Value) -> Option<String> {
    let own = texts(content).filter(|text| !text.trim_start().starts_with("<session_context>"));
    joined(own.flat_map(outside_hook_context))
}

/// The stretches of a text before, between and after what hooks added to it.
fn outside_hook_context(text: &str) -> impl Iterator<Item = &str> {
    let mut pieces = text.split(HOOK_CONTEXT);
    let before = pieces.next();
    let after = pieces.filter_map(|piece| Some(piece.split_once("</hook_context>")?.1));
    before.into_iter().chain(after)
}
