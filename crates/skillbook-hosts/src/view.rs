//! The skills as one host sees them from one directory.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;
use skillbook::{
    Config, Environment, HostOptions, Switch, skills_context::Delivery, skills_loader::Places,
};
use skills_core::{Digest, Entry, Problem, format::MAX_FILE_BYTES};

use crate::{Host, settings};

/// The skills as one host sees them from one directory.
///
/// [`Host::read_settings`] fills it in, and [`options`](Self::options) hands it to a
/// [`Builder`](skillbook::Builder).
#[non_exhaustive]
pub struct View {
    /// Whose view it is.
    pub host: &'static dyn Host,
    /// Where the host runs.
    pub environment: Environment,
    /// The directories from the project's root down to the working one.
    pub project: Vec<PathBuf>,
    /// The folders and plugins that Skillbook reads besides its own, and the host's switches.
    pub options: HostOptions,
    /// The folders that the host itself loads skills from, besides its plugins'.
    pub own_folders: Vec<PathBuf>,
    /// Its settings files that could not be read.
    pub problems: Vec<Problem>,
}

impl View {
    /// Reads the host's settings as they hold in the working directory. This blocks.
    pub fn new(host: &'static dyn Host, environment: &Environment) -> Self {
        let mut view = Self {
            host,
            environment: environment.clone(),
            project: project_directories(environment),
            options: HostOptions::default(),
            own_folders: Vec::new(),
            problems: Vec::new(),
        };
        host.read_settings(&mut view);
        view
    }

    /// What to open the skills with, under these settings.
    pub fn options(&self, config: &Config) -> HostOptions {
        let mut options = self.options.clone();
        let of_host = options.switches.take();
        let disabled = config.disabled.clone();
        options.switches = Some(Arc::new(move |entry| {
            // The user may have disabled a plugin's skill by the name that it has without one.
            if let (Some(_), name) = split_plugin(entry)
                && disabled.iter().any(|listed| listed == name)
            {
                return Switch::Off;
            }
            of_host.as_ref().map_or(Switch::On, |switches| switches(entry))
        }));
        options.max_reply_bytes = self.host.max_reply_bytes(&self.environment);
        options
    }

    /// A settings file. One that is missing is null, and so is a broken one, which is noted.
    pub fn settings(&mut self, path: &Path) -> Value {
        settings::read_or_note(path, &mut self.problems)
    }

    /// Whether one of the folders that the host loads from holds this very text in `subfolder`.
    ///
    /// The entry's own path cannot tell, since installers link or copy one skill into every
    /// host's folder. This blocks.
    pub fn has_copy(&self, entry: &Entry, subfolder: impl AsRef<Path>) -> bool {
        let holds_it = |folder: &PathBuf| is_copy(entry, &folder.join(&subfolder).join("SKILL.md"));
        match split_plugin(entry) {
            (Some(plugin), _) => {
                let mut plugins = self.options.plugins.iter();
                plugins.any(|(name, folder)| name == plugin && holds_it(folder))
            }
            (None, _) => self.own_folders.iter().any(holds_it),
        }
    }

    /// A pointer where the host can load the skill, and otherwise the body. This blocks.
    ///
    /// `load_tool` is Skillbook's own tool, the last resort for a skill that has no file.
    pub(crate) fn delivery(&self, entry: &Entry, load_tool: &str) -> Delivery {
        let can_load = self.host.can_load(self, entry);
        let how_to_load = match (self.host.skill_tool(), entry.path()) {
            (Some(tool), _) if can_load => format!("Load it with the {tool} tool."),
            (_, Some(path)) => format!("Read it at {}", path.display()),
            (_, None) => format!("Load it with `{load_tool}`."),
        };
        // A constraint must be seen whether or not the model cares to load it.
        if can_load && !entry.is_anti_pattern() {
            Delivery::pointer(how_to_load)
        } else {
            Delivery::body_or(how_to_load)
        }
    }
}

/// The plugin that a skill belongs to, if any, and its name within that.
pub(crate) fn split_plugin(entry: &Entry) -> (Option<&str>, &str) {
    match entry.name().split_once(':') {
        Some((plugin, name)) => (Some(plugin), name),
        None => (None, entry.name()),
    }
}

fn project_directories(environment: &Environment) -> Vec<PathBuf> {
    let places = Places::discover(environment);
    let here = dunce::canonicalize(environment.working_dir()).unwrap_or_default();
    let inside = here.ancestors().take_while(|dir| dir.starts_with(places.root()));
    let mut directories: Vec<_> = inside.map(Path::to_owned).collect();
    directories.reverse();
    directories
}

/// Whether `file` is the skill's own, or has the same bytes.
fn is_copy(entry: &Entry, file: &Path) -> bool {
    if entry.path() == Some(file) {
        return true;
    }
    let Ok(metadata) = file.metadata() else { return false };
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES as u64 {
        return false;
    }
    fs::read(file).is_ok_and(|bytes| Digest::of(bytes) == entry.digest())
}
