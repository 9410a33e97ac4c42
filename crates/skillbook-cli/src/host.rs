//! What is known of Claude Code and Codex: where they keep skills and settings, and what they load.

mod claude;
mod codex;
pub(crate) mod registration;
pub(crate) mod settings_file;

use std::{
    fmt, fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;
use skillbook::{
    Config, Environment, HostOptions, Switch, skills_context::Delivery, skills_loader::Places,
};
use skills_core::{Digest, Entry, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Host {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
}

impl Host {
    pub(crate) const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    /// Its program's name, and its name on our command line.
    pub(crate) fn id(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }

    /// The folder of its settings for all projects.
    pub(crate) fn folder(self, environment: &Environment) -> Option<PathBuf> {
        let variable = match self {
            Self::Claude => claude::FOLDER_VARIABLE,
            Self::Codex => "CODEX_HOME",
        };
        let moved = environment.variable(variable).map(|path| environment.resolve(path));
        moved.or_else(|| Some(environment.home()?.join(format!(".{}", self.id()))))
    }

    /// Reads its settings as they hold in the working directory. This blocks.
    pub(crate) fn view(self, environment: &Environment) -> View {
        let places = Places::discover(environment);
        let here = dunce::canonicalize(environment.working_dir()).unwrap_or_default();
        let inside = here.ancestors().take_while(|dir| dir.starts_with(places.root()));
        let mut project: Vec<_> = inside.collect();
        project.reverse();

        let mut view = View {
            host: self,
            options: HostOptions::default(),
            own_folders: Vec::new(),
            problems: Vec::new(),
        };
        let folder = self.folder(environment);
        view.options.user_folders.extend(folder.iter().map(|folder| folder.join("skills")));
        view.own_folders.clone_from(&view.options.user_folders);
        match self {
            Self::Claude => claude::read(&mut view, environment, &project),
            Self::Codex => codex::read(&mut view, environment, &project),
        }
        view
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
        })
    }
}

/// The skills as one host sees them from one directory.
pub(crate) struct View {
    host: Host,
    options: HostOptions,
    /// The folders that it reads itself, besides its plugins'.
    own_folders: Vec<PathBuf>,
    /// Its settings files that could not be read.
    pub(crate) problems: Vec<Problem>,
}

impl View {
    /// What to open the skills with. A plugin's skill is also disabled by its bare name.
    pub(crate) fn options(&self, config: &Config) -> HostOptions {
        let (mut options, disabled) = (self.options.clone(), config.disabled.clone());
        let of_host = options.switches.take();
        options.switches = Some(Arc::new(move |entry| match entry.name().split_once(':') {
            Some((_, bare)) if disabled.iter().any(|name| name == bare) => Switch::Off,
            _ => of_host.as_ref().map_or(Switch::On, |switches| switches(entry)),
        }));
        options
    }

    /// Whether the host has this very text under this name. This blocks.
    ///
    /// Paths cannot tell, since installers link or copy one skill into every host's folder.
    pub(crate) fn can_load(&self, entry: &Entry) -> bool {
        let (plugin, name) = entry.name().split_once(':').unwrap_or(("", entry.name()));
        let nested = match self.host {
            Host::Claude => None,
            Host::Codex if entry.meta().description_inferred => return false,
            Host::Codex => entry.category().map(|category| Path::new(category).join(name)),
        };
        let of_plugin = self.options.plugins.iter().filter(|(name, _)| name == plugin);
        let folders = of_plugin.map(|(_, folder)| folder);
        let mut folders = folders.chain(self.own_folders.iter().filter(|_| plugin.is_empty()));
        let holds = |folder: PathBuf| {
            let file = folder.join("SKILL.md");
            entry.path() == Some(&file)
                || (file.metadata().is_ok_and(|file| file.is_file() && file.len() <= 4 << 20)
                    && fs::read(file).is_ok_and(|bytes| Digest::of(bytes) == entry.digest()))
        };
        folders.any(|root| holds(root.join(name)) || nested.iter().any(|n| holds(root.join(n))))
    }

    /// A pointer where the host can load the skill, and else the body. A constraint must be
    /// seen whether or not the model cares to load it. This blocks.
    pub(crate) fn delivery(&self, entry: &Entry, load_tool: &str) -> Delivery {
        let can_load = self.can_load(entry);
        let how = match entry.path() {
            _ if can_load && self.host == Host::Claude => "Load it with the Skill tool.".to_owned(),
            Some(path) => format!("Read it at {}", path.display()),
            None => format!("Load it with `{load_tool}`."),
        };
        if can_load && !entry.is_anti_pattern() {
            Delivery::pointer(how)
        } else {
            Delivery::body_or(how)
        }
    }

    /// A settings file, or null if it is missing or unreadable.
    fn settings(&mut self, path: &Path) -> Value {
        settings_file::read(path).unwrap_or_else(|problem| {
            self.problems.push(problem);
            Value::Null
        })
    }

    /// Adds the plugin `name@marketplace` that is installed in `root`.
    fn add_plugin(&mut self, id: &str, root: &Path) {
        let manifests =
            [".codex-plugin", ".claude-plugin"].map(|d| root.join(d).join("plugin.json"));
        let mut manifests = manifests.iter().skip(usize::from(self.host == Host::Claude));
        let manifest = manifests.find(|path| path.exists());
        let manifest = manifest.map(|path| self.settings(path)).unwrap_or_default();
        let name = manifest["name"].as_str().or(id.split('@').next()).unwrap_or(id);

        let listed = &manifest["skills"];
        let mut folders: Vec<_> = items(listed).chain([listed]).filter_map(Value::as_str).collect();
        // Claude Code adds the manifest's folders to the usual one, and Codex replaces it.
        if self.host == Host::Claude || folders.is_empty() {
            folders.push("skills");
        }
        let inside =
            folders.into_iter().filter_map(|path| skills_core::ResourcePath::new(path).ok());
        self.options.plugins.extend(inside.map(|path| (name.to_owned(), root.join(path.as_str()))));
    }
}

/// The elements of an array. Anything else has none.
fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The members of an object. Anything else has none.
fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
