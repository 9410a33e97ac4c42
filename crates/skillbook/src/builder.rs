//! The choices that are made once, before a [`Skillbook`] is opened.

mod open;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use jiff::Timestamp;
use skills_core::{Embedder, Journal, Layer, Model, Ranker, SkillSource, Tool};
use skills_loader::Environment;
use skills_recall::{Evidence, Index};

use crate::{
    Config, HostOptions, Result, Skillbook, State, book::Clock, error::blocking, recall::Ranking,
    stores::GivenStores, tools::HostTools,
};

/// Opens a [`Skillbook`]. Left alone, it reads the default folders and no configuration file.
#[derive(Clone, Default)]
#[must_use]
pub struct Builder {
    config: Config,
    environment: Option<Environment>,
    folders: Vec<PathBuf>,
    sources: Vec<(Layer, Arc<dyn SkillSource>)>,
    host: HostOptions,
    state: State,
    pub(crate) stores: GivenStores,
    agent: Option<String>,
    tools: HostTools,
    model: Option<Arc<dyn Model>>,
    embedder: Option<Arc<dyn Embedder>>,
    ranking: Ranking,
    clock: Option<Clock>,
}

impl Builder {
    /// Reads this folder instead of the default ones. Of several, a later one wins, and new
    /// skills are written to the last.
    pub fn folder(mut self, path: impl AsRef<Path>) -> Self {
        self.folders.push(path.as_ref().to_owned());
        self
    }

    /// Reads this source too, above the others of its layer.
    pub fn source(mut self, layer: Layer, source: impl SkillSource + 'static) -> Self {
        self.sources.push((layer, Arc::new(source)));
        self
    }

    /// Sees the skills as a host does that has folders, plugins and switches of its own.
    pub fn host(self, host: HostOptions) -> Self {
        Self { host, ..self }
    }

    /// Uses these settings, such as those of [`Config::load`].
    pub fn config(self, config: Config) -> Self {
        Self { config, ..self }
    }

    /// Keeps the state here, whatever the settings say.
    pub fn state(self, state: State) -> Self {
        Self { state, ..self }
    }

    /// Keeps sessions and usage in this journal, whatever the [state](Self::state) is.
    ///
    /// `skills_core::conformance` tests an implementation. Each optional part takes a store of
    /// its own in the same way: `registry_store`, `feedback_store` and `fact_store`.
    pub fn journal(mut self, journal: Arc<dyn Journal>) -> Self {
        self.stores.journal = Some(journal);
        self
    }

    /// Acts as the agent of this name, which has its own skills and carry list.
    pub fn agent(self, name: impl Into<String>) -> Self {
        Self { agent: Some(name.into()), ..self }
    }

    /// Offers one of the host's tools beside Skillbook's, if the [profile](skills_tools::Profile)
    /// has room for it: `default` does, `read-only` does if the tool only reads, and the others
    /// never do. See [`tool_in_every_profile`](Self::tool_in_every_profile).
    pub fn tool(mut self, tool: impl Tool + 'static) -> Self {
        self.tools.by_profile.push(Arc::new(tool));
        self
    }

    /// Offers one of the host's tools whatever the profile, so under `read-only` even if it
    /// writes. It replaces any tool that would be offered under its name.
    pub fn tool_in_every_profile(mut self, tool: impl Tool + 'static) -> Self {
        self.tools.in_every_profile.push(Arc::new(tool));
        self
    }

    /// Uses this language model, whatever the settings say.
    pub fn model(self, model: Arc<dyn Model>) -> Self {
        Self { model: Some(model), ..self }
    }

    /// Turns semantic recall on with this embedding model, whatever the settings say.
    pub fn embedder(self, embedder: Arc<dyn Embedder>) -> Self {
        Self { embedder: Some(embedder), ..self }
    }

    /// Adds a kind of evidence to those by which recall estimates a skill's chance.
    pub fn evidence(mut self, evidence: impl Evidence + 'static) -> Self {
        self.ranking.evidence.push(Arc::new(evidence));
        self
    }

    /// Replaces the ranking of recall and of the search tools. `make` is given each snapshot of
    /// the library, and may block. Its ranker's scores are taken for chances, from 0 to 1.
    pub fn ranker<R: Ranker + 'static>(
        mut self,
        make: impl Fn(&Index) -> R + Send + Sync + 'static,
    ) -> Self {
        self.ranking.ranker = Some(Arc::new(move |index| Arc::new(make(index))));
        self
    }

    /// Takes the working directory, home and variables from here rather than from the process.
    pub fn environment(self, environment: Environment) -> Self {
        Self { environment: Some(environment), ..self }
    }

    /// Takes the time from here rather than from the system.
    pub fn clock(self, clock: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self { clock: Some(Arc::new(clock)), ..self }
    }

    /// Finds the project and its folders. No skill is read, and no database opened, until needed.
    pub async fn open(self) -> Result<Skillbook> {
        let shared = blocking(|| open::assemble(self)).await??;
        Ok(Skillbook(Arc::new(shared)))
    }
}
