//! GitHub Copilot CLI.

mod events;
mod setup;
mod skills;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use skillbook::Environment;
use skills_core::{Entry, Problem};

use super::standard;
use crate::{
    Host, View,
    hook::{Answer, Event},
    setup::{Diagnosis, Plan, Setting},
};

const SETTINGS_FILE: &str = "settings.json";
/// The team's settings for a project, and the user's own.
const PROJECT_SETTINGS: &str = ".github/copilot/settings.json";
const LOCAL_SETTINGS: &str = ".github/copilot/settings.local.json";
const SKILL_TOOL: &str = "skill";
/// It moves a reply of over 20 KiB to a file.
const MAX_REPLY_BYTES: usize = 19_000;

#[derive(Debug)]
pub(super) struct Copilot;

impl Host for Copilot {
    fn id(&self) -> &'static str {
        "copilot"
    }

    fn name(&self) -> &'static str {
        "Copilot CLI"
    }

    fn folder(&self, environment: &Environment) -> Option<PathBuf> {
        super::folder_in_home(environment, "COPILOT_HOME", ".copilot")
    }

    fn read_settings(&self, view: &mut View) {
        skills::read(view);
    }

    fn can_load(&self, view: &View, entry: &Entry) -> bool {
        skills::can_load(view, entry)
    }

    fn can_read(&self, view: &View, file: &Path) -> bool {
        standard::is_in_working_dir(view, file)
    }

    fn scans_once(&self) -> bool {
        true
    }

    fn skill_tool(&self) -> Option<&'static str> {
        Some(SKILL_TOOL)
    }

    fn has_sent(&self, input: &Value) -> bool {
        input.get("timestamp").is_some() && input.get("transcript_path").is_none()
    }

    fn runs_claude_hooks(&self, of_project: bool) -> bool {
        of_project
    }

    /// What a hook adds to `sessionStart` is not kept when the session is resumed.
    fn opens_with_message(&self) -> bool {
        true
    }

    fn has_users_hook(&self, environment: &Environment) -> bool {
        self.folder(environment).is_some_and(|folder| setup::has_hook(&folder))
    }

    fn read_event(&self, input: &Value) -> Result<Option<Event>, Problem> {
        events::read(input)
    }

    /// It ignores `hookSpecificOutput`, even from a hook of Claude Code's.
    fn write_answer(&self, _: &Value, answer: &Answer) -> Option<Value> {
        (!answer.context.is_empty()).then(|| json!({"additionalContext": answer.context}))
    }

    fn max_reply_bytes(&self, _: &Environment) -> Option<usize> {
        Some(MAX_REPLY_BYTES)
    }

    fn set_up(&self, plan: &mut Plan) -> Result<(), Problem> {
        setup::set_up(plan)
    }

    fn lean_advice(&self) -> String {
        "Copilot CLI has no setting for its listing; set SKILL_CHAR_BUDGET=1 in your shell".into()
    }

    fn hiding_setting(&self, view: &View, entry: &Entry, in_project: bool) -> Option<Setting> {
        setup::hiding(view, entry, in_project)
    }

    fn diagnose(&self, environment: &Environment) -> Diagnosis {
        setup::diagnose(environment)
    }
}
