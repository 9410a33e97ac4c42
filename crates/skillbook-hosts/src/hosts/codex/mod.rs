//! Codex.

mod plugins;
mod setup;
mod skills;
mod transcript;

use std::path::{Path, PathBuf};

use serde_json::Value;
use skillbook::Environment;
use skills_core::{Entry, Problem};

use crate::{
    Host, View,
    hook::{Answer, Event, protocol},
    setup::{Diagnosis, Plan},
    transcript::Listing,
    view::split_plugin,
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

    /// It finds a skill in a category's folder, but skips one that has no `description`.
    fn can_load(&self, view: &View, entry: &Entry) -> bool {
        let (_, name) = split_plugin(entry);
        let in_category = Path::new(entry.category().unwrap_or_default()).join(name);
        !entry.meta().description_inferred
            && (view.has_copy(entry, in_category) || view.has_copy(entry, name))
    }

    fn has_sent(&self, input: &Value) -> bool {
        let transcript = Path::new(input["transcript_path"].as_str().unwrap_or_default());
        let file_name = transcript.file_name().unwrap_or_default().to_string_lossy();
        input.get("turn_id").is_some() || file_name.starts_with("rollout-")
    }

    fn read_event(&self, input: &Value) -> Result<Option<Event>, Problem> {
        protocol::read_event(input)
    }

    fn write_answer(&self, input: &Value, answer: &Answer) -> Option<Value> {
        protocol::write_answer(input, answer)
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
