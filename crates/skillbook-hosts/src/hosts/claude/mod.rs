//! Claude Code.

mod events;
mod plugins;
mod rules;
mod setup;
mod skills;
mod transcript;

use std::path::{Path, PathBuf};

use serde_json::Value;
use skillbook::Environment;
use skills_core::{Entry, Problem};

use crate::{
    Host, View,
    hook::{Answer, Caller, Event},
    setup::{Diagnosis, Plan, Setting, hooks},
    transcript::Listing,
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

    fn can_load(&self, view: &View, entry: &Entry) -> bool {
        skills::can_load(view, entry)
    }

    fn expands(&self, view: &View, entry: &Entry, message: &str) -> bool {
        skills::expands(view, entry, message)
    }

    fn link_folder(&self, environment: &Environment, project: Option<&Path>) -> Option<PathBuf> {
        match project {
            Some(root) => Some(root.join(".claude").join("skills")),
            None => Some(self.folder(environment)?.join("skills")),
        }
    }

    fn skill_tool(&self) -> Option<&'static str> {
        Some(SKILL_TOOL)
    }

    fn has_sent(&self, input: &Value) -> bool {
        input.get("prompt_id").is_some()
    }

    fn project_directory(&self, environment: &Environment) -> Option<PathBuf> {
        environment.variable("CLAUDE_PROJECT_DIR").map(PathBuf::from)
    }

    fn has_users_hook(&self, environment: &Environment) -> bool {
        self.folder(environment).is_some_and(|folder| hooks::are_in(&folder.join("settings.json")))
    }

    fn read_event(&self, input: &Value) -> Result<Option<Event>, Problem> {
        events::read(input)
    }

    fn write_answer(&self, input: &Value, answer: &Answer) -> Option<Value> {
        events::write_answer(input, answer)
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

    fn caller(&self, meta: &Value) -> Option<Caller> {
        Some(Caller::ToolCall(meta["claudecode/toolUseId"].as_str()?.to_owned()))
    }

    fn lean_settings(&self, plan: &Plan) -> Result<Vec<Setting>, Problem> {
        setup::lean(plan)
    }

    fn hiding_setting(&self, view: &View, entry: &Entry, in_project: bool) -> Option<Setting> {
        setup::hiding(view, entry, in_project)
    }

    fn set_up(&self, plan: &mut Plan) -> Result<(), Problem> {
        setup::set_up(plan)
    }

    fn diagnose(&self, environment: &Environment) -> Diagnosis {
        setup::diagnose(environment)
    }
}
