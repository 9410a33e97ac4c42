//! The skills as one host sees them from one directory.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use serde_json::Value;
use skillbook::{
    Config, Environment, HostOptions, Switch, skills_context::Delivery, skills_loader::Places,
};
use skills_core::{
    Digest, Entry, Problem,
    format::{self, MAX_FILE_BYTES},
};

use crate::{
    Host,
    plugins::{PluginFolder, Selection},
    settings,
};

/// The skills as one host sees them from one directory.
///
/// [`Host::read_settings`] fills it in, and [`options`](Self::options) hands it to a
/// [`Builder`](skillbook::Builder).
#[derive(Clone)]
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
    pub(crate) selection: Selection,
    /// When a host that [scans once](Host::scans_once) did so, if that is known.
    pub(crate) scanned: Option<SystemTime>,
    /// The model is a subagent, whose definition may leave out the host's tool for skills.
    pub(crate) may_lack_skill_tool: bool,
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
            selection: Selection::default(),
            scanned: None,
            may_lack_skill_tool: false,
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
        let selection = self.selection.clone();
        options.adapt = Some(Arc::new(move |source, skill| selection.adapt(source, skill)));
        options.max_reply_bytes = self.host.max_reply_bytes(&self.environment);
        options
    }

    /// The project's root: the repository's, or else the working directory.
    pub fn root(&self) -> &Path {
        self.project.first().map_or(self.environment.working_dir(), PathBuf::as_path)
    }

    /// Serves no skill from this folder, though Skillbook would read it by default.
    pub fn leave_out(&mut self, folder: PathBuf) {
        self.selection.left_out.push(folder);
    }

    /// Reads the host's `folder` of the user's skills. If the user has moved it away from its
    /// `usual` place in the home directory, what is there belongs to another profile.
    pub(crate) fn add_user_folder(&mut self, folder: PathBuf, usual: &str) {
        if let Some(usual) = self.environment.home().map(|home| home.join(usual))
            && dunce::canonicalize(&usual).ok() != dunce::canonicalize(&folder).ok()
        {
            self.leave_out(usual);
        }
        self.options.user_folders.push(folder.clone());
        self.own_folders.push(folder);
    }

    pub(crate) fn add_plugin_folder(&mut self, folder: PluginFolder) {
        self.options.plugins.push((folder.plugin.clone(), folder.folder.clone()));
        self.selection.installed.push(folder);
    }

    /// Whether the host puts the skill into the conversation itself. This blocks.
    pub(crate) fn expands(&self, entry: &Entry, message: &str) -> bool {
        !self.may_lack_skill_tool && self.host.expands(self, entry, message)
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
    /// `load_tool` is Skillbook's own tool, the last resort for a skill with no file in reach.
    pub(crate) fn delivery(&self, entry: &Entry, load_tool: &str) -> Delivery {
        let can_load = !self.may_lack_skill_tool && self.host.can_load(self, entry);
        let how_to_load = match (self.host.skill_tool(), entry.path()) {
            (Some(tool), _) if can_load => format!("Load it with the {tool} tool."),
            (_, Some(path)) if self.host.can_read(self, path) => {
                format!("Read it at {}", path.display())
            }
            _ => format!("Load it with `{load_tool}`."),
        };
        // A constraint must be seen whether or not the model cares to load it.
        if can_load && !entry.is_anti_pattern() {
            Delivery::pointer(how_to_load)
        } else {
            Delivery::body_or(how_to_load)
        }
    }
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("host", &self.host).finish_non_exhaustive()
    }
}

/// The plugin that a skill belongs to, if any, and its name within that.
pub(crate) fn split_plugin(entry: &Entry) -> (Option<&str>, &str) {
    match entry.name().split_once(':') {
        Some((plugin, name)) => (Some(plugin), name),
        None => (None, entry.name()),
    }
}

/// The frontmatter of a skill's text as it was written, or null.
pub(crate) fn frontmatter(text: &str) -> Value {
    format::frontmatter(text).ok().flatten().unwrap_or_default()
}

/// The bytes of a regular file that is not too large to be a skill.
pub(crate) fn read_skill_file(file: &Path) -> Option<Vec<u8>> {
    let metadata = file.metadata().ok()?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES as u64 {
        return None;
    }
    fs::read(file).ok()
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
pub(crate) fn is_copy(entry: &Entry, file: &Path) -> bool {
    entry.path() == Some(file)
        || read_skill_file(file).is_some_and(|bytes| Digest::of(bytes) == entry.digest())
}
