//! Copilot CLI's events. They have no name, and their keys are in snake case for a hook that is
//! registered under one of Claude Code's event names.

use std::path::PathBuf;

use serde_json::Value;
use skills_core::Problem;

use super::SKILL_TOOL;
use crate::{
    hook::{Event, EventKind, input, protocol},
    hosts::standard,
};

pub(super) fn read(input: &Value) -> Result<Option<Event>, Problem> {
    let Some(session) = either(input, "sessionId", "session_id").as_str() else {
        return Err(input::invalid("it has no `sessionId`"));
    };
    // A subagent has a session of its own, and names its parent's.
    let (session, subagent) = match either(input, "parentAgentId", "parent_agent_id").as_str() {
        Some(parent) if parent != session => (parent, Some(session)),
        _ => (session, None),
    };
    let kind = if input["prompt"].is_string() {
        message(input)
    } else if input["trigger"].is_string() {
        Some(EventKind::Compacting)
    } else {
        tool_use(input)
    };
    Ok(kind.map(|kind| Event {
        session: Some(session.to_owned()),
        subagent: subagent.map(str::to_owned),
        directory: input["cwd"].as_str().map(PathBuf::from),
        ..Event::new(kind)
    }))
}

fn either<'a>(input: &'a Value, own_key: &str, claudes_key: &str) -> &'a Value {
    input.get(own_key).unwrap_or(&input[claudes_key])
}

fn message(input: &Value) -> Option<EventKind> {
    // The user ran a skill as a command, and the message holds its body.
    if let Some((_, rest)) = input["prompt"].as_str()?.split_once("<skill-context name=\"")
        && let Some((name, _)) = rest.split_once('"')
    {
        return Some(EventKind::SkillLoaded(name.to_owned()));
    }
    protocol::message(input)
}

fn tool_use(input: &Value) -> Option<EventKind> {
    // An event from before the call has no result.
    either(input, "toolResult", "tool_result").as_object()?;
    let arguments = either(input, "toolArgs", "tool_input");
    match either(input, "toolName", "tool_name").as_str()? {
        SKILL_TOOL => standard::skill_loaded(&arguments["skill"]),
        "view" | "Read" => standard::file_read(&arguments["path"]),
        "bash" | "powershell" | "Bash" => {
            protocol::shell_reads(&arguments["command"], &input["cwd"])
        }
        _ => None,
    }
}
