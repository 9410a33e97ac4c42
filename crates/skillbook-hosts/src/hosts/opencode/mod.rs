//! OpenCode. It has no hook commands, so `plugin.js` sends Claude Code's events in its name.

mod config;
mod permissions;
mod setup;
mod skills;
mod transcript;

use std::path::{Path, PathBuf};

use serde_json::Value;
use skillbook::Environment;
use skills_core::{Entry, Problem};

use super::standard;
use crate::{
    Host, View,
    hook::{Event, EventKind, protocol},
    setup::{Diagnosis, Plan, Setting},
    transcript::Listing,
};

/// Its folder in a project.
const FOLDER: &str = ".opencode";
const SKILL_TOOL: &str = "skill";
/// It moves a reply of over 50 KiB to a file.
const MAX_REPLY_BYTES: usize = 45_000;

#[derive(Debug)]
pub(super) struct OpenCode;

impl Host for OpenCode {
    fn id(&self) -> &'static str {
        "opencode"
    }

    fn name(&self) -> &'static str {
        "OpenCode"
    }

    /// It is under `~/.config` on every system.
    fn folder(&self, environment: &Environment) -> Option<PathBuf> {
        Some(super::folder_in_home(environment, "XDG_CONFIG_HOME", ".config")?.join("opencode"))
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

    /// The plugin always names its host.
    fn has_sent(&self, _: &Value) -> bool {
        false
    }

    fn opens_with_message(&self) -> bool {
        true
    }

    fn has_users_hook(&self, environment: &Environment) -> bool {
        self.folder(environment).is_some_and(|folder| setup::has_hook(&folder))
    }

    fn read_event(&self, input: &Value) -> Result<Option<Event>, Problem> {
        protocol::read_scripts_event(input, skill_command, tool_use)
    }

    fn max_reply_bytes(&self, _: &Environment) -> Option<usize> {
        Some(MAX_REPLY_BYTES)
    }

    fn transcripts(&self, environment: &Environment) -> Option<Listing> {
        Some(transcript::list(environment))
    }

    fn set_up(&self, plan: &mut Plan) -> Result<(), Problem> {
        setup::set_up(plan)
    }

    fn hiding_setting(&self, view: &View, entry: &Entry, in_project: bool) -> Option<Setting> {
        setup::hiding(view, entry, in_project)
    }

    fn diagnose(&self, environment: &Environment) -> Diagnosis {
        setup::diagnose(environment)
    }
}

/// The user ran a skill as a command, and the message is its body.
fn skill_command(input: &Value) -> Option<EventKind> {
    let mut lines = input["prompt"].as_str()?.lines();
    let folder = lines.find_map(|line| line.strip_prefix("Base directory for this skill: "))?;
    Some(EventKind::SkillLoaded(Path::new(folder).file_name()?.to_str()?.to_owned()))
}

fn tool_use(input: &Value) -> Option<EventKind> {
    let arguments = &input["tool_input"];
    match input["tool_name"].as_str()? {
        SKILL_TOOL => standard::skill_loaded(&arguments["name"]),
        "read" => standard::file_read(&arguments["filePath"]),
        "bash" => protocol::shell_reads(&arguments["command"], &input["cwd"]),
        _ => None,
    }
}
