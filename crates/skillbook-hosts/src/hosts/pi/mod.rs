//! pi. It has no hook commands, so `extension.ts` sends Claude Code's events in its name.

mod setup;
mod skills;

use std::path::PathBuf;

use serde_json::Value;
use skillbook::Environment;
use skills_core::{Entry, Problem};

use super::standard;
use crate::{
    Host, View,
    hook::{Event, EventKind, protocol},
    setup::{Diagnosis, Plan, Setting},
};

/// Its folder in a project.
const FOLDER: &str = ".pi";
const SETTINGS_FILE: &str = "settings.json";
/// It cuts the middle out of a reply of over 20 KB.
const MAX_REPLY_BYTES: usize = 19_000;

#[derive(Debug)]
pub(super) struct Pi;

impl Host for Pi {
    fn id(&self) -> &'static str {
        "pi"
    }

    fn name(&self) -> &'static str {
        "pi"
    }

    fn folder(&self, environment: &Environment) -> Option<PathBuf> {
        match environment.variable("PI_CODING_AGENT_DIR") {
            Some(moved) => Some(environment.resolve(moved)),
            None => Some(environment.home()?.join(FOLDER).join("agent")),
        }
    }

    fn read_settings(&self, view: &mut View) {
        skills::read(view);
    }

    /// Its model reads the file, so a pointer loads whatever the frontmatter is like.
    fn can_load(&self, view: &View, entry: &Entry) -> bool {
        standard::has_only_copy(view, entry)
    }

    /// The extension always names its host.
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

/// The user typed `/skill:name`, which pi has replaced with the skill.
fn skill_command(input: &Value) -> Option<EventKind> {
    let (name, _) = input["prompt"].as_str()?.strip_prefix("<skill name=\"")?.split_once('"')?;
    Some(EventKind::SkillLoaded(name.to_owned()))
}

fn tool_use(input: &Value) -> Option<EventKind> {
    match input["tool_name"].as_str()? {
        "read" => standard::file_read(&input["tool_input"]["path"]),
        "bash" => protocol::shell_reads(&input["tool_input"]["command"], &input["cwd"]),
        _ => None,
    }
}
