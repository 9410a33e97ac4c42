//! The choices that are made once, before a [`Skillbook`] is opened.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use jiff::Timestamp;
use skills_core::{Embedder, Layer, Model, Ranker, Scope, SkillSource, Tool};
use skills_loader::Environment;
use skills_recall::{Evidence, Index};

use crate::{
    Config, HostOptions, Result, Skillbook, State,
    book::{Clock, Shared},
    error::blocking,
    library::{IndexFiles, Library},
    recall::Ranking,
    semantic::Semantic,
    sources::Sources,
    state::Stores,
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
    agent: Option<String>,
    tools: Vec<Arc<dyn Tool>>,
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

    /// Acts as the agent of this name, which has its own skills and carry list.
    pub fn agent(self, name: impl Into<String>) -> Self {
        Self { agent: Some(name.into()), ..self }
    }

    /// Offers one of the host's tools beside Skillbook's.
    pub fn tool(mut self, tool: impl Tool + 'static) -> Self {
        self.tools.push(Arc::new(tool));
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
        Ok(Skillbook(Arc::new(blocking(|| self.assemble()).await??)))
    }

    fn assemble(self) -> Result<Shared> {
        let Self { config, .. } = self;
        let environment = self.environment.unwrap_or_default();
        let state = match (self.state, &config.state) {
            (State::Default, Some(place)) => State::at(place),
            (state, _) => state,
        };
        let cache_dir = state.cache_dir(&environment);
        let sources = Sources::find(&environment, &config, &self.folders, &self.host);

        // Hosts that share a server have their checkouts in different places.
        let is_fleet = matches!(state, State::Url(_)) && config.scope.is_none();
        let scope = if is_fleet { Scope::USER } else { sources.places.scope().clone() };
        let mut scopes = vec![Scope::USER, scope.clone()];
        scopes.dedup();
        for shelf in &sources.shelves {
            if !scopes.contains(&shelf.scope) {
                scopes.push(shelf.scope.clone());
            }
        }

        let mut loader = (sources.loader(cache_dir.as_deref()))
            .order(config.layers.iter().copied())
            .disable(&config.disabled)
            .host(Arc::new(environment.clone()));
        for (layer, source) in self.sources {
            let scope = if layer == Layer::Project { scope.clone() } else { Scope::USER };
            loader = loader.shared_source(layer, scope, source);
        }
        let agent = self.agent.as_deref();
        let index_files = cache_dir.as_ref().map(|dir| IndexFiles::new(dir, &sources, agent));

        let stores = Stores::at(&state, &environment)?;
        Ok(Shared {
            #[cfg(feature = "registry")]
            registry: crate::registry::open(&stores, &config, &sources, &scope, &scopes),
            library: Library::new(loader, index_files),
            time_zone: config.time_zone()?,
            clock: self.clock.unwrap_or_else(|| Arc::new(Timestamp::now)),
            agent: self.agent,
            host: self.host,
            host_tools: self.tools,
            model: self.model,
            semantic: Semantic::new(self.embedder),
            ranking: self.ranking,
            #[cfg(feature = "feedback")]
            lesson_index: Default::default(),
            config,
            environment,
            sources,
            stores,
            cache_dir,
            scope,
            scopes,
        })
    }
}
