//! Scans every source and layers the results.

mod merge;
mod repeats;
mod running;

use std::{fmt, panic::resume_unwind, sync::Arc, time::Duration};

use skills_core::{Catalog, Host, Layer, Registration, Scan, Scope, SkillSource};
use tokio::runtime::Handle;

use self::running::Source;
pub(crate) use self::{
    merge::{Layered, Lists, merge},
    repeats::drop_repeats,
};
use crate::{Environment, Place};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// The sources of an agent's skills, and the rules that make one [`Catalog`] of them.
///
/// A higher layer replaces a skill of the same name, as does a later source in the same layer.
/// Then the disabled list applies, and then requirements.
///
/// A clone is cheap and shares the sources, so a host can keep one loader and add to a clone
/// whatever varies from turn to turn.
#[derive(Clone)]
pub struct Loader {
    inputs: Vec<(Layer, Scope, Input)>,
    order: Vec<Layer>,
    lists: Lists,
    host: Option<Arc<dyn Host>>,
    timeout: Duration,
}

#[derive(Clone)]
enum Input {
    Source(Arc<Source>),
    Scanned(Arc<Scan>),
}

impl Loader {
    /// A loader with no sources, which checks requirements against this process's environment.
    pub fn new() -> Self {
        Self {
            inputs: Vec::new(),
            order: Vec::new(),
            lists: Lists::default(),
            host: None,
            timeout: DEFAULT_TIMEOUT,
        }
    }

    /// Adds a source.
    pub fn source(self, layer: Layer, scope: Scope, source: impl SkillSource + 'static) -> Self {
        self.shared_source(layer, scope, Arc::new(source))
    }

    /// Adds a source that others hold too.
    pub fn shared_source(
        mut self,
        layer: Layer,
        scope: Scope,
        source: Arc<dyn SkillSource>,
    ) -> Self {
        self.inputs.push((layer, scope, Input::Source(Source::new(source))));
        self
    }

    /// Adds folders, such as [`Places::folders`](crate::Places::folders).
    pub fn places(self, places: impl IntoIterator<Item = Place>) -> Self {
        let add =
            |loader: Self, place: Place| loader.source(place.layer, place.scope, place.folder);
        places.into_iter().fold(self, add)
    }

    /// Adds skills that are already at hand.
    pub fn scanned(mut self, layer: Layer, scope: Scope, scan: Scan) -> Self {
        self.inputs.push((layer, scope, Input::Scanned(scan.into())));
        self
    }

    /// Adds, as [`Layer::Package`], every source that a linked crate has registered.
    pub fn registered(self) -> Self {
        let all = Registration::all().into_iter();
        let mut sources: Vec<_> = all.map(|found| (found.package(), found.source())).collect();
        sources.sort_by(|a, b| (a.0, a.1.name()).cmp(&(b.0, b.1.name())));
        let add =
            |loader: Self, (_, source)| loader.shared_source(Layer::Package, Scope::USER, source);
        sources.into_iter().fold(self, add)
    }

    /// Orders the layers from low to high. Those left out stay below, in their default order.
    pub fn order(self, layers: impl IntoIterator<Item = Layer>) -> Self {
        Self { order: layers.into_iter().collect(), ..self }
    }

    /// Adds to the disabled list. Each is a name, or `category/name`.
    pub fn disable(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.lists.disabled.extend(names.into_iter().map(Into::into));
        self
    }

    /// Takes these skills as available whatever they require, since a person knows better: the
    /// program may be in a container. Each is a name, or `category/name`.
    pub fn assume_available(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.lists.assumed_available.extend(names.into_iter().map(Into::into));
        self
    }

    /// Sets the machine that requirements are checked against, anew on each load.
    pub fn host(self, host: Arc<dyn Host>) -> Self {
        Self { host: Some(host), ..self }
    }

    /// Sets how long a load waits for its sources, which run side by side. The default is 30 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The skills as they are now. A source that fails, panics or hangs is among the problems.
    ///
    /// # Panics
    ///
    /// Outside a Tokio runtime, or if the [`Host`] panics.
    pub async fn load(&self) -> Catalog {
        let (loader, runtime) = (self.clone(), Handle::current());
        match tokio::task::spawn_blocking(move || loader.load_on(&runtime)).await {
            Ok(catalog) => catalog,
            Err(error) if error.is_panic() => resume_unwind(error.into_panic()),
            Err(error) => Catalog::default().with_problems([running::failed("loader", &error)]),
        }
    }

    fn load_on(mut self, runtime: &Handle) -> Catalog {
        let rank = |layer: &Layer| (self.order.iter().position(|given| given == layer), *layer);
        self.inputs.sort_by_key(|(layer, ..)| rank(layer));
        let start = |(_, _, input): &(_, _, Input)| match input {
            Input::Source(source) => source.start(runtime, self.timeout),
            Input::Scanned(scan) => Scan::clone(scan).into(),
        };
        let started: Vec<_> = self.inputs.iter().map(start).collect();
        let scans = self
            .inputs
            .into_iter()
            .zip(started)
            .map(|((layer, scope, _), running)| Layered { layer, scope, scan: running.finish() });
        let host = self.host.unwrap_or_else(|| Arc::new(Environment::current()));
        merge(scans.collect(), &self.lists, Some(&*host))
    }
}

impl Default for Loader {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sources = self.inputs.iter().map(|(layer, _, input)| match input {
            Input::Source(source) => (layer, source.name()),
            Input::Scanned(_) => (layer, "scanned"),
        });
        f.debug_struct("Loader")
            .field("sources", &Vec::from_iter(sources))
            .field("disabled", &self.lists.disabled)
            .finish_non_exhaustive()
    }
}
