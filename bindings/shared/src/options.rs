//! The arguments with which a package opens a Skillbook.

use std::{path::PathBuf, sync::Arc};

use serde::Deserialize;
use serde_json::{Map, Value};
use skillbook::{
    Builder, Config, Environment, Skillbook, State,
    skills_core::{Problem, journal::MemoryJournal},
    skills_feedback, skills_memory, skills_registry,
};

const IN_MEMORY: &str = ":memory:";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Options {
    folders: Option<Vec<PathBuf>>,
    state: Option<String>,
    config: Option<ConfigFiles>,
    settings: Option<Map<String, Value>>,
    agent: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected the path of a TOML file, or false to read none")]
enum ConfigFiles {
    /// The user's and the project's, or none.
    Usual(bool),
    /// Those, and then this one.
    Also(PathBuf),
}

impl Options {
    /// This blocks, since it reads the configuration files.
    pub(crate) fn builder(self, environment: Environment) -> Result<Builder, Problem> {
        let mut config = match &self.config {
            Some(ConfigFiles::Usual(false)) => Config::default(),
            Some(ConfigFiles::Usual(true)) | None => Config::load(&environment, None)?,
            Some(ConfigFiles::Also(file)) => Config::load(&environment, Some(file))?,
        };
        if let Some(settings) = self.settings {
            config = config.with_settings(&environment, settings.into())?;
        }

        if self.folders.as_ref().is_some_and(Vec::is_empty) {
            let help = "name a folder, or leave `folders` out to read the default ones";
            return Err(Problem::error("no-folders", "the list of folders is empty", help));
        }
        let mut builder = Skillbook::builder().config(config).environment(environment);
        for folder in self.folders.unwrap_or_default() {
            builder = builder.folder(folder);
        }
        if let Some(agent) = self.agent {
            builder = builder.agent(agent);
        }
        Ok(match self.state.as_deref() {
            Some(IN_MEMORY) => in_memory(builder),
            Some("") => {
                let help = format!("name a folder, a postgres:// URL or {IN_MEMORY}");
                return Err(Problem::error("no-state", "the state is an empty text", help));
            }
            Some(place) => builder.state(State::at(place)),
            None => builder,
        })
    }
}

/// SQLite's in-memory database would end with its connection, which a fork must close. These
/// stores belong to the builder, and so outlast that.
fn in_memory(builder: Builder) -> Builder {
    let feedback = Arc::new(skills_feedback::MemoryStore::default());
    builder
        .state(State::Memory)
        .journal(Arc::new(MemoryJournal::default()))
        .registry_store(Arc::new(skills_registry::store::MemoryStore::default()))
        .fact_store(Arc::new(skills_memory::MemoryFactStore::default()))
        .feedback_store(feedback.clone())
        .history_store(feedback)
}
