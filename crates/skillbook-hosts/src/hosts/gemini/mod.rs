//! Gemini CLI.

mod extensions;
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
    hook::{Event, EventKind, Start, protocol, typed},
    setup::{Diagnosis, Plan, Setting},
    transcript::Listing,
};

const FOLDER: &str = ".gemini";
const SETTINGS_FILE: &str = "settings.json";
const SKILL_TOOL: &str = "activate_skill";
/// It moves a reply of over 40,000 characters to a file.
const MAX_REPLY_BYTES: usize = 38_000;

#[derive(Debug)]
pub(super) struct Gemini;

impl Host for Gemini {
    fn id(&self) -> &'static str {
        "gemini"
    }

    fn name(&self) -> &'static str {
        "Gemini CLI"
    }

    fn folder(&self, environment: &Environment) -> Option<PathBuf> {
        Some(home(environment)?.join(FOLDER))
    }

    fn read_settings(&self, view: &mut View) {
        skills::read(view);
    }

    fn can_load(&self, view: &View, entry: &Entry) -> bool {
        skills::can_load(view, entry)
    }

    /// Its `read_file` refuses all that lies outside the working directory, or that git ignores.
    fn can_read(&self, _: &View, _: &Path) -> bool {
        false
    }

    fn scans_once(&self) -> bool {
        true
    }

    fn skill_tool(&self) -> Option<&'static str> {
        Some(SKILL_TOOL)
    }

    fn has_sent(&self, input: &Value) -> bool {
        input["timestamp"].is_string() && input["transcript_path"].is_string()
    }

    fn opens_with_message(&self) -> bool {
        true
    }

    fn has_users_hook(&self, environment: &Environment) -> bool {
        self.folder(environment).is_some_and(|folder| setup::has_hook(&folder))
    }

    fn read_event(&self, input: &Value) -> Result<Option<Event>, Problem> {
        let kind = match protocol::event_name(input)? {
            // It does not take up again what a hook had added to the conversation's start.
            "SessionStart" if input["source"] == "resume" => Some(EventKind::Start(Start::Cleared)),
            "SessionStart" => Some(protocol::start(input)),
            "BeforeAgent" => message(input),
            "AfterTool" if input["tool_response"]["error"].is_null() => tool_use(input),
            // The trigger `auto` comes before every call of the model, compacting or not.
            "PreCompress" if input["trigger"] == "manual" => Some(EventKind::Compacting),
            _ => None,
        };
        Ok(kind.map(|kind| protocol::event(input, kind)))
    }

    fn max_reply_bytes(&self, _: &Environment) -> Option<usize> {
        Some(MAX_REPLY_BYTES)
    }

    fn transcripts(&self, environment: &Environment) -> Option<Listing> {
        Some(self.folder(environment).map(|folder| transcript::list(&folder)).unwrap_or_default())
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

/// The directory that it takes for the user's home.
fn home(environment: &Environment) -> Option<PathBuf> {
    let moved = environment.variable("GEMINI_CLI_HOME").map(|home| environment.resolve(home));
    moved.or_else(|| environment.home().map(Path::to_owned))
}

/// Under `--prompt`, the message starts with what the hooks said when the session began.
fn message(input: &Value) -> Option<EventKind> {
    let prompt = input["prompt"].as_str()?;
    let of_hooks = prompt.strip_prefix("<hook_context>");
    let parts = of_hooks.and_then(|rest| rest.split_once("</hook_context>"));
    let words = typed::words(parts.map_or(prompt, |(_, rest)| rest))?;
    Some(EventKind::Message(words.to_owned()))
}

fn tool_use(input: &Value) -> Option<EventKind> {
    let arguments = &input["tool_input"];
    match input["tool_name"].as_str()? {
        SKILL_TOOL => standard::skill_loaded(&arguments["name"]),
        "read_file" => standard::file_read(&arguments["file_path"]),
        "run_shell_command" => protocol::shell_reads(&arguments["command"], &input["cwd"]),
        _ => None,
    }
}
