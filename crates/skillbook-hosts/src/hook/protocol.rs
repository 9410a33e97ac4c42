//! The hook protocol that Claude Code defined, and that other hosts share in whole or in part.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use skills_core::Problem;

use super::{Answer, Event, EventKind, Start, input, typed};
use crate::shell;

/// The event's name, such as `SessionStart`.
pub(crate) fn event_name(input: &Value) -> Result<&str, Problem> {
    input["hook_event_name"].as_str().ok_or_else(|| input::invalid("it has no `hook_event_name`"))
}

/// The events that every host of this protocol sends in the same way.
pub(crate) fn read_event(input: &Value) -> Result<Option<Event>, Problem> {
    let kind = match event_name(input)? {
        "SessionStart" => Some(start(input)),
        "SubagentStart" if input["agent_id"].is_string() => Some(EventKind::Start(Start::Opened)),
        "UserPromptSubmit" if input["prompt"].is_string() => message(input),
        "UserPromptSubmit" => return Err(input::invalid("its `prompt` is not a text")),
        "PostToolUse" if input["tool_name"] == "Bash" => {
            shell_reads(&input["tool_input"]["command"], &input["cwd"])
        }
        _ => None,
    };
    Ok(kind.map(|kind| event(input, kind)))
}

/// The events that one of Skillbook's own scripts sends for its host. `skill_command` knows the
/// messages that the host has expanded to a skill, and `tool_use` knows its tools.
pub(crate) fn read_scripts_event(
    input: &Value,
    skill_command: fn(&Value) -> Option<EventKind>,
    tool_use: fn(&Value) -> Option<EventKind>,
) -> Result<Option<Event>, Problem> {
    let kind = match event_name(input)? {
        "UserPromptSubmit" => skill_command(input),
        "PostToolUse" => tool_use(input),
        // A script sends the one for which its host waits.
        "PreCompact" | "PostCompact" => Some(EventKind::Compacting),
        _ => None,
    };
    match kind {
        Some(kind) => Ok(Some(event(input, kind))),
        None => read_event(input),
    }
}

/// An event of this kind, in the session and the directory that `input` names.
pub(crate) fn event(input: &Value, kind: EventKind) -> Event {
    Event {
        kind,
        session: input["session_id"].as_str().map(str::to_owned),
        subagent: input["agent_id"].as_str().map(str::to_owned),
        directory: input["cwd"].as_str().map(PathBuf::from),
    }
}

/// The start that `source` names.
pub(crate) fn start(input: &Value) -> EventKind {
    EventKind::Start(match input["source"].as_str() {
        Some("compact") => Start::Compacted,
        Some("clear") => Start::Cleared,
        Some("fork") => Start::Forked,
        _ => Start::Opened,
    })
}

/// The message under `prompt`, unless the host wrote it.
pub(crate) fn message(input: &Value) -> Option<EventKind> {
    let words = typed::words(input["prompt"].as_str()?)?;
    Some(EventKind::Message(words.to_owned()))
}

/// The files that a shell's `command` showed, if any, when it ran in `directory`.
pub(crate) fn shell_reads(command: &Value, directory: &Value) -> Option<EventKind> {
    let directory = Path::new(directory.as_str().unwrap_or_default());
    let files = shell::files_read(command.as_str()?, directory);
    (!files.is_empty()).then_some(EventKind::FilesRead(files))
}

pub(crate) fn write_answer(input: &Value, answer: &Answer) -> Option<Value> {
    let mut output = Map::new();
    if !answer.context.is_empty() {
        let name = &input["hook_event_name"];
        let context = json!({"hookEventName": name, "additionalContext": answer.context});
        output.insert("hookSpecificOutput".into(), context);
    }
    if !answer.notices.is_empty() {
        output.insert("systemMessage".into(), answer.notices.join("\n").into());
    }
    (!output.is_empty()).then_some(output.into())
}
