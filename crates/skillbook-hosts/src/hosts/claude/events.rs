//! The events that only Claude Code sends: those around its tools.

use std::path::PathBuf;

use serde_json::{Value, json};
use skills_core::{Digest, Problem};

use super::SKILL_TOOL;
use crate::hook::{Answer, Event, EventKind, protocol};

/// The tools that the hook is told of before they run, and after.
pub(super) const BEFORE: &str = "^(Agent|Task|mcp__skillbook__.*)$";
pub(super) const AFTER: &str = "Skill|Read|Edit|Write|Bash";

pub(super) fn read(input: &Value) -> Result<Option<Event>, Problem> {
    let tool = input["tool_name"].as_str().unwrap_or_default();
    let text = |key: &str| input["tool_input"][key].as_str();
    let kind = match (protocol::event_name(input)?, tool) {
        ("PreToolUse", "Agent" | "Task") => return Ok(task(input)),
        ("PreToolUse", _) if tool.starts_with("mcp__skillbook__") => {
            input["tool_use_id"].as_str().map(|id| EventKind::ServerCall(id.to_owned()))
        }
        ("PostToolUse", SKILL_TOOL) => text("skill")
            .map(|name| EventKind::SkillLoaded(name.trim().trim_start_matches('/').into())),
        ("PostToolUse", "Read") => {
            text("file_path").map(|file| EventKind::FilesRead(vec![file.into()]))
        }
        ("PostToolUse", "Edit" | "Write") => {
            text("file_path").map(PathBuf::from).map(EventKind::FileWritten)
        }
        _ => return protocol::read_event(input),
    };
    Ok(kind.map(|kind| protocol::event(input, kind)))
}

/// A subagent's task. No later event has its text, and the subagent has no id yet.
fn task(input: &Value) -> Option<Event> {
    let prompt = input["tool_input"]["prompt"].as_str()?;
    let mut event = protocol::event(input, EventKind::Message(prompt.to_owned()));
    event.subagent = Some(format!("task-{}", Digest::of(input.to_string())));
    Some(event)
}

pub(super) fn write_answer(input: &Value, answer: &Answer) -> Option<Value> {
    if input["hook_event_name"] != "PreToolUse" {
        return protocol::write_answer(input, answer);
    }
    // Context would go to the caller, so the skills go into the task. With no decision beside
    // it, the call is still subject to the user's permissions.
    let mut task = input["tool_input"].clone();
    let prompt = task["prompt"].as_str().filter(|_| !answer.context.is_empty())?;
    task["prompt"] = format!("{prompt}\n\n{}", answer.context).into();
    Some(json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": task}}))
}
