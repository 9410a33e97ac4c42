//! Decides which folders are read, and whose records their skills have.

use std::path::{Path, PathBuf};

use skills_core::{Digest, Layer, Package, Problem, Scan, Scope};
use skills_loader::{Environment, Folder, Loader, Places};

use crate::{Config, HostOptions, host::Plugin};

/// The skills that ship with Skillbook.
pub fn built_in() -> Package {
    skills_core::package!("$CARGO_MANIFEST_DIR/skills")
}

/// A folder that is read.
#[derive(Clone, Debug)]
pub(crate) struct Shelf {
    pub(crate) folder: Folder,
    pub(crate) layer: Layer,
    pub(crate) scope: Scope,
    /// The name of the host's plugin that it belongs to.
    plugin: Option<String>,
}

impl Shelf {
    fn of_user(folder: Folder) -> Self {
        Self { folder, layer: Layer::User, scope: Scope::USER, plugin: None }
    }

    pub(crate) fn cached(&self, cache_dir: Option<&Path>) -> Folder {
        cache_dir.iter().fold(self.folder.clone(), Folder::cached)
    }
}

/// The folders of one [`Skillbook`](crate::Skillbook).
#[derive(Debug)]
pub(crate) struct Sources {
    pub(crate) places: Places,
    /// From low to high within each layer.
    pub(crate) shelves: Vec<Shelf>,
    /// Where new skills go.
    pub(crate) write_to: Shelf,
    assume_available: Vec<String>,
    /// What the project's configuration set in vain.
    ignored: Vec<Problem>,
}

impl Sources {
    /// `named` folders take the place of the default and configured ones. This blocks.
    pub(crate) fn find(
        environment: &Environment,
        config: &Config,
        named: &[PathBuf],
        host: &HostOptions,
    ) -> Self {
        let mut places = Places::discover(environment);
        if let Some(scope) = &config.scope {
            places = places.with_scope(Scope::named(scope));
        }
        let shelf = |path: &PathBuf| {
            if config.untrusted.contains(path) {
                return places.project_folder(path).into();
            }
            let path = environment.resolve(path);
            let scope = scope_of(&path, environment, &places, config);
            Shelf { scope, ..Shelf::of_user(Folder::new(path)) }
        };

        let built_in = config.builtin_dir.iter().map(shelf);
        let mut shelves: Vec<_> =
            built_in.map(|shelf| Shelf { layer: Layer::BuiltIn, ..shelf }).collect();
        let write_to = if let Some(last) = named.last() {
            shelves.extend(named.iter().map(shelf));
            shelf(last)
        } else {
            shelves.extend(config.folders.iter().map(shelf));
            shelves.extend(host_shelves(host, &places, environment));
            shelves.extend(places.folders().into_iter().map(Shelf::from));
            let homeless = || places.project_folder(Path::new(".agents").join("skills"));
            places.write_folder().unwrap_or_else(homeless).into()
        };
        Self {
            places,
            shelves,
            write_to,
            assume_available: config.assume_available.clone(),
            ignored: config.ignored.clone(),
        }
    }

    /// A loader of these folders, the built-in skills and the registered packages.
    pub(crate) fn loader(&self, cache_dir: Option<&Path>) -> Loader {
        let warnings = Scan { skills: Vec::new(), problems: self.ignored.clone() };
        let mut loader = Loader::new()
            .registered()
            .assume_available(&self.assume_available)
            .scanned(Layer::Project, self.places.scope().clone(), warnings);
        if self.shelves.iter().all(|shelf| shelf.layer != Layer::BuiltIn) {
            loader = loader.scanned(Layer::BuiltIn, Scope::USER, built_in().skills().clone());
        }
        self.shelves.iter().fold(loader, |loader, shelf| {
            let (folder, Shelf { layer, scope, plugin, .. }) =
                (shelf.cached(cache_dir), shelf.clone());
            match plugin {
                Some(name) => loader.source(layer, scope, Plugin { name, folder }),
                None => loader.source(layer, scope, folder),
            }
        })
    }

    /// Names the set of folders in these layers.
    pub(crate) fn fingerprint(&self, layers: &[Layer]) -> Digest {
        let shelves = self.shelves.iter().filter(|shelf| layers.contains(&shelf.layer));
        let paths = shelves.map(|shelf| shelf.folder.path()).filter(|path| path.exists());
        let paths: Vec<_> = paths.map(|path| path.as_os_str().as_encoded_bytes()).collect();
        Digest::of(paths.join(&0))
    }
}

impl From<skills_loader::Place> for Shelf {
    fn from(place: skills_loader::Place) -> Self {
        Self { folder: place.folder, layer: place.layer, scope: place.scope, plugin: None }
    }
}

/// The host's folders that are not among the default ones.
fn host_shelves(host: &HostOptions, places: &Places, environment: &Environment) -> Vec<Shelf> {
    let optional = |path| Shelf::of_user(Folder::new(environment.resolve(path)).optional());
    let plugins = host.plugins.iter().map(|(name, path)| Shelf {
        layer: Layer::Package,
        plugin: Some(name.clone()),
        ..optional(path)
    });
    let here = real_path(environment.working_dir());
    let dirs: Vec<_> = here.ancestors().take_while(|dir| dir.starts_with(places.root())).collect();
    let in_project = (dirs.iter().rev())
        .flat_map(|dir| host.project_folders.iter().map(move |folder| dir.join(folder)))
        .filter(|path| path.is_dir())
        .map(|path| places.project_folder(path).into());

    let mut seen: Vec<_> = places.folders().iter().map(|p| real_path(p.folder.path())).collect();
    let all = plugins.chain(host.user_folders.iter().map(optional)).chain(in_project);
    all.filter(|shelf| {
        let real = real_path(shelf.folder.path());
        let is_new = !seen.contains(&real);
        seen.push(real);
        is_new
    })
    .collect()
}

/// A named folder has the scope that it would have if it were found: the user's, or its
/// repository's. One that is in neither is a project of its own.
fn scope_of(path: &Path, environment: &Environment, here: &Places, config: &Config) -> Scope {
    let real = real_path(path);
    let found = here.folders().into_iter().find(|place| real_path(place.folder.path()) == real);
    if let Some(place) = found {
        return place.scope;
    }
    if config.scope.is_some() {
        return here.scope().clone();
    }
    let there = Places::discover(&environment.clone().with_working_dir(&real));
    match there.repository() {
        Some(_) => there.scope().clone(),
        None => Scope::named(&real.to_string_lossy()),
    }
}

/// The path with its links followed, as far as it exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|above| {
        let real = dunce::canonicalize(above).ok()?;
        Some(real.components().chain(path.strip_prefix(above).ok()?.components()).collect())
    });
    resolved.unwrap_or_else(|| path.to_owned())
}
