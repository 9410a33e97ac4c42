//! Codex.

mod plugins;
mod setup;
mod skills;
mod transcript;
mod trust;

use std::path::{Path, PathBuf};

use serde_json::Value;
use skillbook::Environment;
use skills_core::{Entry, Problem};

use crate::{
    Host, View,
    hook::{Caller, Event, EventKind, protocol},
    setup::{Diagnosis, Plan, Setting, hooks},
    transcript::Listing,
};

/// It cuts the middle out of a longer reply, for some models.
const MAX_REPLY_BYTES: usize = 10_000;

#[derive(Debug)]
pub(super) struct Codex;

impl Host for Codex {
    fn id(&self) -> &'static str {
        "codex"
    }

    fn name(&self) -> &'static str {
        "Codex"
    }

    fn folder(&self, environment: &Environment) -> Option<PathBuf> {
        super::folder_in_home(environment, "CODEX_HOME", ".codex")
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

    fn has_users_hook(&self, environment: &Environment) -> bool {
        self.folder(environment).is_some_and(|it| hooks::are_in(&it.join(setup::HOOKS_FILE)))
    }

    fn has_sent(&self, input: &Value) -> bool {
        let transcript = Path::new(input["transcript_path"].as_str().unwrap_or_default());
        let file_name = transcript.file_name().unwrap_or_default().to_string_lossy();
        input.get("turn_id").is_some() || file_name.starts_with("rollout-")
    }

    fn read_event(&self, input: &Value) -> Result<Option<Event>, Problem> {
        let Some(mut event) = protocol::read_event(input)? else { return Ok(None) };
        // A tool's event names the tool's own directory, but the hook runs in the session's.
        if matches!(event.kind, EventKind::FilesRead(_)) {
            event.directory = None;
        }
        Ok(Some(event))
    }

    fn max_reply_bytes(&self, _: &Environment) -> Option<usize> {
        Some(MAX_REPLY_BYTES)
    }

    fn transcripts(&self, environment: &Environment) -> Option<Listing> {
        Some(self.folder(environment).map(|folder| transcript::list(&folder)).unwrap_or_default())
    }

    fn caller(&self, meta: &Value) -> Option<Caller> {
        let thread = meta["threadId"].as_str()?;
        let session = meta["sessionId"].as_str().unwrap_or(thread);
        let subagent = (thread != session).then(|| thread.to_owned());
        Some(Caller::Conversation { session: session.to_owned(), subagent })
    }

    fn withholds_variables(&self) -> bool {
        true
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

    fn after_setup(&self) -> String {
        "Restart Codex, and trust Skillbook's hooks under /hooks.".to_owned()
    }

    fn diagnose(&self, environment: &Environment) -> Diagnosis {
        setup::diagnose(environment)
    }
}

/// Where it unpacks the skills that it ships.
pub(super) fn bundled_folder(environment: &Environment) -> Option<PathBuf> {
    Some(Codex.folder(environment)?.join("skills").join(".system"))
}
