//! Claude Code.

mod plugins;
mod setup;
mod skills;
mod transcript;

use std::path::PathBuf;

use serde_json::Value;
use skillbook::Environment;
use skills_core::{Entry, Problem};

use crate::{
    Host, View,
    hook::{Answer, Event, EventKind, protocol},
    setup::{Diagnosis, Plan},
    transcript::Listing,
    view::split_plugin,
};

const FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
const SKILL_TOOL: &str = "Skill";
/// It moves a reply of over 50,000 characters, or 25,000 tokens, to a file.
const MAX_REPLY_BYTES: usize = 45_000;

#[derive(Debug)]
pub(super) struct Claude;

impl Host for Claude {
    fn id(&self) -> &'static str {
        "claude"
    }

    fn name(&self) -> &'static str {
        "Claude Code"
    }

    fn folder(&self, environment: &Environment) -> Option<PathBuf> {
        super::folder_in_home(environment, FOLDER_VARIABLE, ".claude")
    }

    fn read_settings(&self, view: &mut View) {
        skills::read(view);
    }

    /// It misses a skill that lies in a category's folder.
    fn can_load(&self, view: &View, entry: &Entry) -> bool {
        let (_, name) = split_plugin(entry);
        view.has_copy(entry, name)
    }

    fn skill_tool(&self) -> Option<&'static str> {
        Some(SKILL_TOOL)
    }

    fn has_sent(&self, input: &Value) -> bool {
        input.get("prompt_id").is_some()
    }

    fn read_event(&self, input: &Value) -> Result<Option<Event>, Problem> {
        if protocol::event_name(input)? == "PostToolUse"
            && input["tool_name"] == SKILL_TOOL
            && let Some(name) = input["tool_input"]["skill"].as_str()
        {
            let name = name.trim().trim_start_matches('/').to_owned();
            return Ok(Some(protocol::event(input, EventKind::SkillLoaded(name))));
        }
        protocol::read_event(input)
    }

    fn write_answer(&self, input: &Value, answer: &Answer) -> Option<Value> {
        protocol::write_answer(input, answer)
    }

    fn max_reply_bytes(&self, environment: &Environment) -> Option<usize> {
        let limit = environment.variable("MAX_MCP_OUTPUT_TOKENS");
        let tokens = limit.and_then(|limit| limit.to_str()?.parse().ok()).unwrap_or(usize::MAX);
        // Dense text has as few as two bytes to a token.
        Some(tokens.saturating_mul(2).min(MAX_REPLY_BYTES))
    }

    fn server_session(&self, environment: &Environment) -> Option<String> {
        let id = environment.variable("CLAUDE_CODE_SESSION_ID")?;
        Some(id.to_string_lossy().into_owned())
    }

    fn transcripts(&self, environment: &Environment) -> Option<Listing> {
        Some(self.folder(environment).map(|folder| transcript::list(&folder)).unwrap_or_default())
    }

    fn set_up(&self, plan: &mut Plan) -> Result<(), Problem> {
        setup::set_up(plan)
    }

    fn diagnose(&self, environment: &Environment) -> Diagnosis {
        setup::diagnose(environment)
    }
}
