//! Decides which folders are read, and whose records their skills have.

mod worktree;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use skills_core::{Digest, Layer, Package, Problem, Scan, Scope};
use skills_loader::{Environment, Folder, Loader, Places};

use self::worktree::{Checkouts, Untracked};
use crate::{
    Config, HostOptions,
    host::{Adapt, HostFolder},
};

/// The skills that ship with Skillbook.
pub fn built_in() -> Package {
    skills_core::package!("$CARGO_MANIFEST_DIR/skills")
}

/// A folder that skills are read from, with its place among the others.
#[derive(Clone, Debug)]
pub(crate) struct SourceFolder {
    pub(crate) folder: Folder,
    pub(crate) layer: Layer,
    pub(crate) scope: Scope,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Plain,
    /// It belongs to the host's plugin of this name.
    Plugin(String),
    /// It lies in the main checkout, and the project is another worktree.
    MainCheckout(Checkouts),
}

impl SourceFolder {
    fn of_user(folder: Folder) -> Self {
        Self { folder, layer: Layer::User, scope: Scope::USER, kind: Kind::Plain }
    }

    /// A folder that the host or a configuration file names.
    fn at(path: &PathBuf, environment: &Environment, places: &Places, config: &Config) -> Self {
        if config.untrusted.contains(path) {
            // The project's own file named it, so its links must stay inside the project.
            return places.project_folder(path).into();
        }
        let path = environment.resolve(path);
        let scope = scope_of(&path, environment, places, config);
        Self { scope, ..Self::of_user(Folder::new(path)) }
    }

    pub(crate) fn cached(&self, cache_dir: Option<&Path>) -> Folder {
        match cache_dir {
            Some(cache_dir) => self.folder.clone().cached(cache_dir),
            None => self.folder.clone(),
        }
    }
}

/// The folders of one [`Skillbook`](crate::Skillbook).
#[derive(Debug)]
pub(crate) struct Sources {
    pub(crate) places: Places,
    /// From low to high within each layer.
    pub(crate) folders: Vec<SourceFolder>,
    /// Where new skills go.
    pub(crate) write_to: SourceFolder,
    assume_available: Vec<String>,
    /// A warning for each setting that has no effect.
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
        let at = |path: &PathBuf| SourceFolder::at(path, environment, &places, config);

        let mut folders = Vec::new();
        if let Some(path) = &config.builtin_dir {
            folders.push(SourceFolder { layer: Layer::BuiltIn, ..at(path) });
        }
        let write_to = if let Some(last) = named.last() {
            folders.extend(named.iter().map(at));
            at(last)
        } else {
            folders.extend(config.folders.iter().map(at));
            folders.extend(main_checkout_folders(&places));
            folders.extend(host_folders(host, &places, environment));
            folders.extend(places.folders().into_iter().map(SourceFolder::from));
            // With neither a repository nor a home, only the working directory is left.
            let here = || places.project_folder(Path::new(".agents").join("skills"));
            places.write_folder().unwrap_or_else(here).into()
        };
        Self {
            places,
            folders,
            write_to,
            assume_available: config.assume_available.clone(),
            ignored: config.ignored.clone(),
        }
    }

    /// A loader of these folders, the built-in skills and the registered packages.
    pub(crate) fn loader(&self, cache_dir: Option<&Path>, adapt: Option<&Arc<Adapt>>) -> Loader {
        let warnings = Scan { skills: Vec::new(), problems: self.ignored.clone() };
        let mut loader = Loader::new()
            .registered()
            .assume_available(&self.assume_available)
            .scanned(Layer::Project, self.places.scope().clone(), warnings);
        if self.folders.iter().all(|source| source.layer != Layer::BuiltIn) {
            loader = loader.scanned(Layer::BuiltIn, Scope::USER, built_in().skills().clone());
        }
        for source in &self.folders {
            let folder = source.cached(cache_dir);
            let scope = source.scope.clone();
            let adapt = adapt.cloned();
            loader = match source.kind.clone() {
                Kind::Plain => {
                    loader.source(source.layer, scope, HostFolder { folder, plugin: None, adapt })
                }
                Kind::Plugin(name) => {
                    let plugin = Some(name);
                    loader.source(source.layer, scope, HostFolder { folder, plugin, adapt })
                }
                Kind::MainCheckout(checkouts) => {
                    loader.source(source.layer, scope, Untracked { folder, checkouts })
                }
            };
        }
        loader
    }

    /// Names the set of folders in these layers.
    pub(crate) fn fingerprint(&self, layers: &[Layer]) -> Digest {
        let folders = self.folders.iter().filter(|source| layers.contains(&source.layer));
        let paths = folders.map(|source| source.folder.path()).filter(|path| path.exists());
        let paths: Vec<_> = paths.map(|path| path.as_os_str().as_encoded_bytes()).collect();
        Digest::of(paths.join(&0))
    }
}

impl From<skills_loader::Place> for SourceFolder {
    fn from(place: skills_loader::Place) -> Self {
        Self { folder: place.folder, layer: place.layer, scope: place.scope, kind: Kind::Plain }
    }
}

/// The skill folders of the main checkout, if the project is another worktree.
fn main_checkout_folders(places: &Places) -> Vec<SourceFolder> {
    let Some(main) = places.main_checkout() else { return Vec::new() };
    let checkouts = Checkouts { main, worktree: places.root().to_owned() };
    let mut folders = Vec::new();
    for place in places.folders_of_checkout(&checkouts.main) {
        if place.folder.path().is_dir() {
            let kind = Kind::MainCheckout(checkouts.clone());
            folders.push(SourceFolder { kind, ..place.into() });
        }
    }
    folders
}

/// The host's folders that are not among the default ones.
fn host_folders(
    host: &HostOptions,
    places: &Places,
    environment: &Environment,
) -> Vec<SourceFolder> {
    let optional = |path| SourceFolder::of_user(Folder::new(environment.resolve(path)).optional());
    let mut folders = Vec::new();
    for (name, path) in &host.plugins {
        let kind = Kind::Plugin(name.clone());
        folders.push(SourceFolder { layer: Layer::Package, kind, ..optional(path) });
    }
    folders.extend(host.user_folders.iter().map(optional));

    // From the project's root down to the working directory, so that the nearest wins.
    let here = real_path(environment.working_dir());
    let dirs: Vec<_> = here.ancestors().take_while(|dir| dir.starts_with(places.root())).collect();
    for dir in dirs.into_iter().rev() {
        for folder in &host.project_folders {
            let path = dir.join(folder);
            if path.is_dir() {
                folders.push(places.project_folder(path).into());
            }
        }
    }

    let mut seen = HashSet::new();
    for place in places.folders() {
        seen.insert(real_path(place.folder.path()));
    }
    folders.retain(|source| seen.insert(real_path(source.folder.path())));
    folders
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
