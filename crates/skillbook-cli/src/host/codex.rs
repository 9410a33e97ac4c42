//! Codex's folders, plugins and switches.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;
use skillbook::{Environment, Switch};
use skills_core::Entry;

use super::{Host, View, items, members};

/// `project` goes from the project's root down to the working directory.
pub(super) fn read(view: &mut View, environment: &Environment, project: &[&Path]) {
    let [own, shared] = [".codex", ".agents"].map(|dir| Path::new(dir).join("skills"));
    view.own_folders.extend(environment.home().map(|home| home.join(&shared)));
    view.own_folders.extend(project.iter().flat_map(|dir| [dir.join(&own), dir.join(&shared)]));
    view.options.project_folders.push(own);

    let Some(folder) = Host::Codex.folder(environment) else { return };
    let config = view.settings(&folder.join("config.toml"));
    let has_plugins = config["features"]["plugins"] != false;
    for (id, plugin) in members(&config["plugins"]) {
        if has_plugins
            && plugin["enabled"] != false
            && let Some(root) = newest_version(&folder, id)
        {
            view.add_plugin(id, &root);
        }
    }

    let rules: Vec<_> = items(&config["skills"]["config"]).map(|r| Rule::new(r, &folder)).collect();
    view.options.switches = Some(Arc::new(move |entry| {
        if rules.iter().rfind(|rule| rule.names(entry)).is_some_and(|rule| !rule.is_enabled) {
            Switch::Off
        } else if allows_implicit_invocation(entry) == Some(false) {
            Switch::UserOnly
        } else {
            Switch::On
        }
    }));
}

/// One `[[skills.config]]` table.
struct Rule {
    name: Option<String>,
    /// The real path of a skill's folder.
    folder: Option<PathBuf>,
    is_enabled: bool,
}

impl Rule {
    fn new(table: &Value, base: &Path) -> Self {
        let path =
            table["path"].as_str().and_then(|path| dunce::canonicalize(base.join(path)).ok());
        let folder = path.map(|mut path| {
            if path.is_file() {
                path.pop();
            }
            path
        });
        let name = table["name"].as_str().map(str::to_owned);
        Self { name, folder, is_enabled: table["enabled"] != false }
    }

    fn names(&self, entry: &Entry) -> bool {
        let by_name = |name: &String| {
            *entry.name() == **name
                || (!entry.name().contains(':') && entry.meta().aliases.contains(name))
        };
        // Finding the real path of every skill would be slow.
        let by_path = |(ruled, own): (&PathBuf, &Path)| {
            (ruled.file_name() == own.file_name() || own.is_symlink())
                && dunce::canonicalize(own).is_ok_and(|own| own == *ruled)
        };
        self.name.as_ref().is_some_and(by_name)
            || self.folder.as_ref().zip(entry.folder()).is_some_and(by_path)
    }
}

fn allows_implicit_invocation(entry: &Entry) -> Option<bool> {
    let file = entry.folder()?.join("agents").join("openai.yaml");
    file.metadata().ok().filter(|file| file.is_file() && file.len() <= 64 << 10)?;

    #[derive(serde::Deserialize)]
    struct Metadata {
        policy: Policy,
    }
    #[derive(serde::Deserialize)]
    struct Policy {
        allow_implicit_invocation: bool,
    }
    let bytes = fs::read(file).ok()?;
    let metadata: Metadata = serde_yaml::from_str(&skills_core::format::decode(&bytes).0).ok()?;
    Some(metadata.policy.allow_implicit_invocation)
}

/// The version of the plugin `name@marketplace` that was installed last.
fn newest_version(folder: &Path, id: &str) -> Option<PathBuf> {
    let (name, marketplace) = id.split_once('@')?;
    let versions = fs::read_dir(folder.join("plugins").join("cache").join(marketplace).join(name));
    let versions = versions.ok()?.flatten().map(|version| version.path());
    versions
        .filter(|path| path.is_dir())
        .max_by_key(|path| path.metadata().and_then(|m| m.modified()).ok())
}
