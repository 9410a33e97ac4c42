//! Turns a [`Builder`]'s choices into the parts of a [`Skillbook`](crate::Skillbook).

use std::sync::Arc;

use jiff::Timestamp;
use skills_core::{Layer, Scope};

use super::Builder;
use crate::{
    Config, Result, State,
    book::Shared,
    feedback::LessonIndex,
    indexing::{IndexFiles, Indexer},
    registry,
    semantic::Semantic,
    sources::Sources,
    stores::Stores,
};

/// This blocks, since it looks for the project's root and folders.
pub(super) fn assemble(builder: Builder) -> Result<Shared> {
    let config = builder.config;
    let environment = builder.environment.unwrap_or_default();
    let state = match (builder.state, &config.state) {
        (State::Default, Some(configured)) => State::at(configured),
        (chosen, _) => chosen,
    };
    let cache_dir = state.cache_dir(&environment);

    let sources = Sources::find(&environment, &config, &builder.folders, &builder.host);
    let scope = own_scope(&state, &config, &sources);
    let scopes = visible_scopes(&scope, &sources);

    // Named folders are read as they are, whatever the host would make of them.
    let adapt = builder.host.adapt.as_ref().filter(|_| builder.folders.is_empty());
    let mut loader = sources
        .loader(cache_dir.as_deref(), adapt)
        .order(config.layers.iter().copied())
        .disable(&config.disabled)
        .host(builder.host.machine(environment.clone()));
    for (layer, source) in builder.sources {
        let source_scope = if layer == Layer::Project { scope.clone() } else { Scope::USER };
        loader = loader.shared_source(layer, source_scope, source);
    }

    let agent = builder.agent;
    let index_files =
        cache_dir.as_ref().map(|folder| IndexFiles::new(folder, &sources, agent.as_deref()));
    let stores = Stores::open(builder.stores, &state, &environment)?;
    let registry = registry::open(&stores, &config, &sources, &scope, &scopes);
    let time_zone = config.time_zone()?;

    Ok(Shared {
        config,
        environment,
        agent,
        host: builder.host,
        host_tools: builder.tools,
        model: builder.model,
        clock: builder.clock.unwrap_or_else(|| Arc::new(Timestamp::now)),
        time_zone,
        sources,
        loader,
        registry,
        stores,
        scope,
        scopes,
        cache_dir,
        indexer: Indexer::new(index_files),
        lesson_index: LessonIndex::default(),
        semantic: Semantic::new(builder.embedder),
        ranking: builder.ranking,
    })
}

/// The scope that sessions are recorded in, which is normally the project's.
fn own_scope(state: &State, config: &Config, sources: &Sources) -> Scope {
    // Hosts that share a server have their checkouts in different places, so a path would keep
    // their records apart.
    let shares_a_server = matches!(state, State::Url(_));
    if shares_a_server && config.scope.is_none() {
        Scope::USER
    } else {
        sources.places.scope().clone()
    }
}

/// The user's scope, `own`, and that of each folder, each once.
fn visible_scopes(own: &Scope, sources: &Sources) -> Vec<Scope> {
    let mut scopes = vec![Scope::USER];
    let of_folders = sources.folders.iter().map(|folder| &folder.scope);
    for scope in std::iter::once(own).chain(of_folders) {
        if !scopes.contains(scope) {
            scopes.push(scope.clone());
        }
    }
    scopes
}
