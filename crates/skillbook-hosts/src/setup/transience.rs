//! Tells the places from which a program may vanish, so that no host is set to run it there.

use std::{
    env, fmt,
    path::{Path, PathBuf},
};

use skillbook::Environment;
use skills_core::platform::Platform;

const CACHE_VARIABLES: [&str; 5] = [
    "BUN_INSTALL_CACHE_DIR",
    "NPM_CONFIG_CACHE",
    "npm_config_cache",
    "UV_CACHE_DIR",
    "YARN_CACHE_FOLDER",
];
const TEMPORARY_VARIABLES: [&str; 3] = ["TMPDIR", "TEMP", "TMP"];
const TEMPORARY_FOLDERS: [&str; 2] = ["/tmp", "/var/tmp"];

/// What the runners call a folder of their caches, wherever a setting has put those: npx,
/// `pnpm dlx`, and `pipx run` among others.
const CACHE_NAMES: [&str; 3] = ["_npx", "dlx", ".cache"];
/// How such a name starts: those of uv, bunx and `yarn dlx`. A number follows. uv's `CACHEDIR.TAG`
/// is no sign, since its installed tools have one too.
const NUMBERED_CACHE_NAMES: [&str; 5] =
    ["archive-v", "builds-v", "environments-v", "bunx-", "dlx-"];
/// The notes that uv and pipx leave in the environment of a tool that they have installed.
const TOOL_RECEIPTS: [&str; 2] = ["uv-receipt.toml", "pipx_metadata.json"];

/// A kind of place that does not last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transience {
    /// A cache, such as that of `uvx` or `npx`.
    Cache,
    /// The folder for temporary files.
    Temporary,
    /// A project's `node_modules`, or a Python environment.
    Project,
    /// A folder with a version in its name, which an upgrade replaces by another.
    Versioned,
}

impl Transience {
    /// Why what is at `path` may vanish, if it may. This blocks.
    pub(super) fn of(path: &Path, environment: &Environment, platform: Platform) -> Option<Self> {
        let home = environment.home();
        let in_home = home.and_then(|home| below(path, home));
        // A home that itself lies in such a folder lasts as long as the settings in it.
        let is_in = |folder: &PathBuf| {
            let holds_home = home.is_some_and(|home| below(home, folder).is_some());
            below(path, folder).is_some() && !(holds_home && in_home.is_some())
        };
        let names: Vec<_> = in_home.unwrap_or(path).iter().filter_map(|it| it.to_str()).collect();

        if names.iter().any(|name| is_cache_name(name))
            || caches(environment, platform).iter().any(is_in)
        {
            Some(Self::Cache)
        } else if is_in_project(path) {
            Some(Self::Project)
        } else if temporary_folders(environment).iter().any(is_in) {
            Some(Self::Temporary)
        } else {
            names.iter().any(|name| has_version(name)).then_some(Self::Versioned)
        }
    }
}

/// Where a host would find `program`: on `PATH`, less what a runner has added for this one run.
pub(super) fn find_program(program: &str, environment: &Environment) -> Option<PathBuf> {
    let is_for_this_run = |folder: &PathBuf| {
        folder.ends_with("node_modules/.bin")
            || Transience::of(folder, environment, Platform::CURRENT) == Some(Transience::Cache)
    };
    let folders = env::split_paths(environment.variable("PATH").unwrap_or_default());
    let path = env::join_paths(folders.filter(|folder| !is_for_this_run(folder))).ok()?;
    environment.clone().with_variable("PATH", path).which(program)
}

fn caches(environment: &Environment, platform: Platform) -> Vec<PathBuf> {
    let mut caches = named_by(&CACHE_VARIABLES, environment);
    caches.extend(environment.home().map(|home| home.join("Library").join("Caches")));
    if let Some(base) = environment.cache_dir() {
        caches.push(match platform {
            Platform::Unix => base.to_owned(),
            // Programs are installed below this base too, so only the runners' own folders count.
            Platform::Windows => base.join("pipx").join("pipx").join("Cache"),
        });
    }
    caches
}

fn temporary_folders(environment: &Environment) -> Vec<PathBuf> {
    let mut folders = named_by(&TEMPORARY_VARIABLES, environment);
    folders.extend(TEMPORARY_FOLDERS.map(PathBuf::from));
    folders
}

fn named_by(variables: &[&str], environment: &Environment) -> Vec<PathBuf> {
    let values = variables.iter().filter_map(|name| environment.variable(name));
    values.map(|value| environment.resolve(value)).collect()
}

/// The way from `folder` down to `path`. The folder may be a link, as `/tmp` is on macOS.
fn below<'a>(path: &'a Path, folder: &Path) -> Option<&'a Path> {
    let by_real_path = || path.strip_prefix(dunce::canonicalize(folder).ok()?).ok();
    path.strip_prefix(folder).ok().or_else(by_real_path)
}

fn is_cache_name(name: &str) -> bool {
    let mut numbers = NUMBERED_CACHE_NAMES.iter().filter_map(|start| name.strip_prefix(start));
    CACHE_NAMES.contains(&name) || numbers.any(|it| it.starts_with(|c: char| c.is_ascii_digit()))
}

/// Whether `path` is in what a package manager installs for one project, and rebuilds at will.
fn is_in_project(path: &Path) -> bool {
    let is_python_environment = |folder: &Path| {
        let is_of_conda = folder.parent().is_some_and(|above| above.ends_with("envs"))
            && folder.join("conda-meta").is_dir();
        let is_tool = TOOL_RECEIPTS.iter().any(|receipt| folder.join(receipt).exists());
        (is_of_conda || folder.join("pyvenv.cfg").exists()) && !is_tool
    };
    let modules = path.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
    // npm's global folder has no manifest. Those of Bun and Yarn have one, and this name.
    let is_of_node = modules
        .and_then(Path::parent)
        .is_some_and(|owner| owner.join("package.json").exists() && !owner.ends_with("global"));
    is_of_node || path.ancestors().skip(1).take(2).any(is_python_environment)
}

/// Whether `name` holds three numbers joined by dots, as `v22.1.0` and `skillbook@0.1.0` do.
fn has_version(name: &str) -> bool {
    let mut stretches = name.split(|c: char| !c.is_ascii_digit() && c != '.');
    stretches.any(|stretch| stretch.split('.').filter(|number| !number.is_empty()).count() == 3)
}

impl fmt::Display for Transience {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cache => "a cache, which may be emptied",
            Self::Temporary => "a temporary folder",
            Self::Project => "one project's environment, which may be rebuilt",
            Self::Versioned => "the folder of one version, which an upgrade may remove",
        })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::{Transience::*, *};

    #[test]
    fn the_places_of_runners_and_of_one_version_do_not_last() {
        let environment = Environment::new("/")
            .with_home("/home/dlx")
            .with_variable("UV_CACHE_DIR", "/fast/uv")
            .with_variable("TMPDIR", "/home/dlx/scratch");
        for (folder, expected) in [
            ("/home/dlx/.cache/pipx/3f9a/bin", Some(Cache)),
            ("/home/dlx/Library/Caches/pipx/3f9a/bin", Some(Cache)),
            ("/opt/pipx/.cache/3f9a/bin", Some(Cache)),
            ("/fast/uv/another-layout/bin", Some(Cache)),
            ("/set/in/a/file/archive-v0/Qx3/bin", Some(Cache)),
            ("/home/dlx/.npm/_npx/3f9a/node_modules/skillbook-linux-x64-gnu", Some(Cache)),
            ("/fast/pnpm/dlx/3f9a/node_modules/skillbook-linux-x64-gnu", Some(Cache)),
            ("/fast/bunx-501-skillbook@latest/node_modules/skillbook-darwin-arm64", Some(Cache)),
            ("/fast/xfs-3f9a/dlx-771/.yarn/unplugged/skillbook", Some(Cache)),
            ("/tmp/unpacked", Some(Temporary)),
            ("/home/dlx/scratch", Some(Temporary)),
            ("/home/dlx/pnpm/global/5/.pnpm/skillbook-linux-x64-gnu@0.1.0", Some(Versioned)),
            ("/home/dlx/.nvm/versions/node/v22.1.0/lib/node_modules/skillbook", Some(Versioned)),
            ("/opt/homebrew/Cellar/skillbook/0.1.0/bin", Some(Versioned)),
            ("/home/dlx/.cargo/bin", None),
            ("/home/dlx/Library/Python/3.12/bin", None),
            ("/home/dlx/archive-various/target/debug", None),
            ("/usr/local/lib/node_modules/skillbook/node_modules/skillbook-linux-x64-gnu", None),
        ] {
            let program = Path::new(folder).join("skillbook");
            assert_eq!(
                Transience::of(&program, &environment, Platform::Unix),
                expected,
                "{folder}"
            );
        }
    }

    #[test]
    fn on_windows_the_base_of_the_caches_holds_installed_programs_too() {
        let environment = Environment::new("/").with_home("/u");
        let base = environment.cache_dir().unwrap();
        let pipx = base.join("pipx/pipx/Cache");
        assert!(caches(&environment, Platform::Windows).contains(&pipx));
        assert!(!caches(&environment, Platform::Windows).contains(&base.to_owned()));
    }

    #[test]
    fn a_projects_environment_does_not_last_and_an_installed_tools_does() {
        let home = tempfile::tempdir().unwrap();
        let environment = Environment::new(&home).with_home(&home);
        for (folder, files, expected) in [
            ("a/.venv/bin", &["a/.venv/pyvenv.cfg"][..], Some(Project)),
            ("b/node_modules/skillbook-linux-x64-gnu", &["b/package.json"], Some(Project)),
            ("conda/envs/c/bin", &["conda/envs/c/conda-meta/history"], Some(Project)),
            ("uv/bin", &["uv/pyvenv.cfg", "uv/CACHEDIR.TAG", "uv/uv-receipt.toml"], None),
            ("pipx/Scripts", &["pipx/pyvenv.cfg", "pipx/pipx_metadata.json"], None),
            ("global/node_modules/skillbook-linux-x64-gnu", &["global/package.json"], None),
        ] {
            for file in files.iter().map(|file| home.path().join(file)) {
                fs::create_dir_all(file.parent().unwrap()).unwrap();
                fs::write(file, "").unwrap();
            }
            let program = home.path().join(folder).join("skillbook");
            assert_eq!(
                Transience::of(&program, &environment, Platform::Unix),
                expected,
                "{folder}"
            );
        }
    }
}
