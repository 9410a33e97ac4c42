//! The parts of a process's surroundings that decide which skills it has.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    fmt,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
use skills_core::{MachineProbe, platform::Platform};

use crate::{
    disk,
    own_folders::{Bases, OwnFolders},
};

/// A working directory, a user's folders and a set of variables.
///
/// ```
/// use skills_core::MachineProbe;
/// use skills_loader::Environment;
///
/// let environment = Environment::new("work").with_variable("TOKEN", "x");
/// assert!(environment.has_variable("TOKEN"));
/// assert!(!environment.has_program("git"), "it has no PATH");
/// ```
#[derive(Clone)]
pub struct Environment {
    working_dir: PathBuf,
    home: Option<PathBuf>,
    config_dir: Option<PathBuf>,
    state_dir: Option<PathBuf>,
    cache_dir: Option<PathBuf>,
    own: Option<OwnFolders>,
    variables: BTreeMap<OsString, OsString>,
}

impl Environment {
    /// That of this process, as it is now.
    pub fn current() -> Self {
        let folders = etcetera::choose_base_strategy().ok();
        let bases = folders.as_ref().map(|folders| Bases {
            data: folders.data_dir(),
            // Windows has none of its own. The folder of its caches is the one that does not roam.
            state: folders.state_dir().unwrap_or_else(|| folders.cache_dir()),
        });
        Self {
            home: folders.as_ref().map(|folders| folders.home_dir().to_owned()),
            config_dir: folders.as_ref().map(BaseStrategy::config_dir),
            state_dir: folders.as_ref().map(|f| f.state_dir().unwrap_or_else(|| f.data_dir())),
            cache_dir: folders.as_ref().map(BaseStrategy::cache_dir),
            own: bases.map(|bases| OwnFolders::new(Platform::CURRENT, &bases)),
            variables: env::vars_os().map(|(name, value)| (key(&name), value)).collect(),
            ..Self::new(".")
        }
    }

    /// One that has a working directory and nothing else: no home, variables or `PATH`.
    pub fn new(working_dir: impl AsRef<Path>) -> Self {
        Self {
            working_dir: disk::absolute(working_dir.as_ref()),
            home: None,
            config_dir: None,
            state_dir: None,
            cache_dir: None,
            own: None,
            variables: BTreeMap::new(),
        }
    }

    /// Moves to another directory. A relative path starts from the present one.
    pub fn with_working_dir(self, path: impl AsRef<Path>) -> Self {
        Self { working_dir: self.resolve(path), ..self }
    }

    /// Sets the home directory, and the config, state and cache directories inside it.
    pub fn with_home(self, path: impl AsRef<Path>) -> Self {
        let home = self.resolve(path);
        let local = home.join(".local");
        let bases = Bases { data: local.join("share"), state: local.join("state") };
        Self {
            own: Some(OwnFolders::new(Platform::Unix, &bases)),
            config_dir: Some(home.join(".config")),
            state_dir: Some(bases.state),
            cache_dir: Some(home.join(".cache")),
            home: Some(home),
            ..self
        }
    }

    /// Sets the directory that holds every program's configuration.
    pub fn with_config_dir(self, path: impl AsRef<Path>) -> Self {
        Self { config_dir: Some(self.resolve(path)), ..self }
    }

    /// Sets a variable. `PATH` decides which programs there are.
    pub fn with_variable(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.insert(key(name.as_ref()), value.into());
        self
    }

    /// The working directory, as an absolute path.
    pub fn working_dir(&self) -> &Path {
        &self.working_dir
    }

    /// The user's home directory.
    pub fn home(&self) -> Option<&Path> {
        self.home.as_deref()
    }

    /// The directory that holds every program's configuration, such as `~/.config`.
    pub fn config_dir(&self) -> Option<&Path> {
        self.config_dir.as_deref()
    }

    /// The directory that holds every program's state, such as `~/.local/state`.
    pub fn state_dir(&self) -> Option<&Path> {
        self.state_dir.as_deref()
    }

    /// The directory that holds every program's disposable files, such as `~/.cache`.
    pub fn cache_dir(&self) -> Option<&Path> {
        self.cache_dir.as_deref()
    }

    /// The folder of Skillbook's own state, unless the user names another.
    #[doc(hidden)]
    pub fn own_state_dir(&self) -> Option<&Path> {
        Some(&self.own.as_ref()?.state)
    }

    /// The folder in which Skillbook may keep a copy of its program.
    #[doc(hidden)]
    pub fn own_program_dir(&self) -> Option<&Path> {
        Some(&self.own.as_ref()?.program)
    }

    /// A variable's value, unless it is unset or empty.
    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        self.variables.get(&key(name.as_ref())).map(OsString::as_os_str).filter(|v| !v.is_empty())
    }

    /// `path` as seen from the working directory. Links are left as they are.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.working_dir.join(path).components().collect()
    }

    /// Where `PATH` has a program of this name.
    pub fn which(&self, program: &str) -> Option<PathBuf> {
        which::which_in(program, self.variable("PATH"), &self.working_dir).ok()
    }
}

/// Windows ignores the case of a variable's name.
fn key(name: &OsStr) -> OsString {
    if cfg!(windows) { name.to_ascii_uppercase() } else { name.to_owned() }
}

impl Default for Environment {
    fn default() -> Self {
        Self::current()
    }
}

impl MachineProbe for Environment {
    fn has_program(&self, name: &str) -> bool {
        self.which(name).is_some()
    }

    fn has_variable(&self, name: &str) -> bool {
        self.variable(name).is_some()
    }

    fn os(&self) -> &str {
        env::consts::OS
    }
}

/// Leaves out the variables, which hold credentials.
impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Environment")
            .field("working_dir", &self.working_dir)
            .field("home", &self.home)
            .field("config_dir", &self.config_dir)
            .finish_non_exhaustive()
    }
}
