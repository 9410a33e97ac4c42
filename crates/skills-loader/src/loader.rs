//! Scans every source and layers the results.

mod merge;
mod repeats;
mod running;

use std::{any::Any, fmt, panic::resume_unwind, sync::Arc, time::Duration};

use skills_core::{Catalog, Layer, MachineProbe, Registration, Scan, Scope, SkillSource};
use tokio::runtime::Handle;

use self::running::{BlockingFolder, Source};
pub(crate) use self::{
    merge::{Layered, Lists, merge},
    repeats::drop_repeats,
};
use crate::{Environment, Folder, Place};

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
    inputs: Vec<Input>,
    order: Vec<Layer>,
    lists: Lists,
    machine: Option<Arc<dyn MachineProbe>>,
    timeout: Duration,
}

#[derive(Clone)]
struct Input {
    layer: Layer,
    scope: Scope,
    skills: Skills,
}

#[derive(Clone)]
enum Skills {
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
            machine: None,
            timeout: DEFAULT_TIMEOUT,
        }
    }

    /// Adds a source.
    pub fn source(self, layer: Layer, scope: Scope, source: impl SkillSource + 'static) -> Self {
        // Each source is scanned on a thread of its own, so a folder need not start a second.
        match (&source as &dyn Any).downcast_ref::<Folder>() {
            Some(folder) => {
                self.shared_source(layer, scope, Arc::new(BlockingFolder(folder.clone())))
            }
            None => self.shared_source(layer, scope, Arc::new(source)),
        }
    }

    /// Adds a source that others hold too.
    pub fn shared_source(
        mut self,
        layer: Layer,
        scope: Scope,
        source: Arc<dyn SkillSource>,
    ) -> Self {
        self.inputs.push(Input { layer, scope, skills: Skills::Source(Source::new(source)) });
        self
    }

    /// Adds folders, such as [`Places::folders`](crate::Places::folders).
    pub fn places(mut self, places: impl IntoIterator<Item = Place>) -> Self {
        for place in places {
            self = self.source(place.layer, place.scope, place.folder);
        }
        self
    }

    /// Adds skills that are already at hand.
    pub fn scanned(mut self, layer: Layer, scope: Scope, scan: Scan) -> Self {
        self.inputs.push(Input { layer, scope, skills: Skills::Scanned(scan.into()) });
        self
    }

    /// Adds, as [`Layer::Package`], every source that a linked crate has registered.
    pub fn registered(mut self) -> Self {
        let mut sources = Vec::new();
        for registration in Registration::all() {
            sources.push((registration.package(), registration.source()));
        }
        // Registrations come in whatever order the linker left them.
        sources.sort_by_cached_key(|(package, source)| (*package, source.name().to_owned()));
        for (_, source) in sources {
            self = self.shared_source(Layer::Package, Scope::USER, source);
        }
        self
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
    pub fn host(self, host: Arc<dyn MachineProbe>) -> Self {
        Self { machine: Some(host), ..self }
    }

    /// Sets how long a load waits for its sources, which run side by side. The default is 30 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The skills as they are now. A source that fails, panics or hangs is among the problems.
    ///
    /// # Panics
    ///
    /// Outside a Tokio runtime, or if the [`MachineProbe`] panics.
    pub async fn load(&self) -> Catalog {
        let loader = self.clone();
        let runtime = Handle::current();
        match tokio::task::spawn_blocking(move || loader.load_on(&runtime)).await {
            Ok(catalog) => catalog,
            Err(error) if error.is_panic() => resume_unwind(error.into_panic()),
            Err(error) => Catalog::default().with_problems([running::failed("loader", &error)]),
        }
    }

    fn load_on(mut self, runtime: &Handle) -> Catalog {
        // A layer that the order leaves out has no position, and so comes before all that have one.
        self.inputs.sort_by_key(|input| {
            (self.order.iter().position(|layer| *layer == input.layer), input.layer)
        });

        // All are started before any is waited for, so that they run side by side.
        let mut started = Vec::new();
        for Input { layer, scope, skills } in self.inputs {
            let running = match skills {
                Skills::Source(source) => source.start(runtime, self.timeout),
                Skills::Scanned(scan) => Scan::clone(&scan).into(),
            };
            started.push((layer, scope, running));
        }
        let mut scans = Vec::new();
        for (layer, scope, running) in started {
            scans.push(Layered { layer, scope, scan: running.finish() });
        }

        let machine = self.machine.unwrap_or_else(|| Arc::new(Environment::current()));
        merge(scans, &self.lists, Some(&*machine))
    }
}

impl Default for Loader {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sources = self.inputs.iter().map(|input| match &input.skills {
            Skills::Source(source) => (input.layer, source.name()),
            Skills::Scanned(_) => (input.layer, "scanned"),
        });
        f.debug_struct("Loader")
            .field("sources", &Vec::from_iter(sources))
            .field("disabled", &self.lists.disabled)
            .finish_non_exhaustive()
    }
}
