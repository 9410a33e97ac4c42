//! The hook protocol that Claude Code defined, and that other hosts share in whole or in part.

use std::path::PathBuf;

use serde_json::{Map, Value, json};
use skills_core::Problem;

use super::{Answer, Event, EventKind, Start, input};

/// How the prompts begin that a host writes itself.
const MACHINE_MADE: &[&str] = &[
    "<task-notification",
    "<subagent_notification",
    "<subagent-notification",
    "<teammate-message",
    "<agent-message",
    "<system-reminder",
    "<local-command-",
    "<bash-input",
    "<bash-stdout",
    "<bash-stderr",
    "<user_shell_command",
    "<turn_aborted",
    "<hook_prompt",
    "[SYSTEM NOTIFICATION",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
];

/// The event's name, such as `SessionStart`.
pub(crate) fn event_name(input: &Value) -> Result<&str, Problem> {
    input["hook_event_name"].as_str().ok_or_else(|| input::invalid("it has no `hook_event_name`"))
}

/// The events that every host of this protocol sends in the same way.
pub(crate) fn read_event(input: &Value) -> Result<Option<Event>, Problem> {
    let kind = match event_name(input)? {
        "SessionStart" => Some(start(input)),
        "UserPromptSubmit" if input["agent_id"].is_null() => message(input),
        _ => None,
    };
    Ok(kind.map(|kind| event(input, kind)))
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
        _ => Start::Opened,
    })
}

/// The message under `prompt`, if a person wrote it.
pub(crate) fn message(input: &Value) -> Option<EventKind> {
    let prompt = input["prompt"].as_str()?.trim();
    let is_machine_made = MACHINE_MADE.iter().any(|opening| prompt.starts_with(opening));
    if prompt.is_empty() || is_machine_made {
        return None;
    }
    Some(EventKind::Message(prompt.to_owned()))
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
