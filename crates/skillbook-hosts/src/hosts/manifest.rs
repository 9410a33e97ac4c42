//! A plugin's `plugin.json`, which Claude Code defined and Codex reads too.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use crate::{View, settings::elements};

pub(super) struct Manifest {
    /// What stands before the names of the plugin's skills.
    pub(super) name: String,
    /// The folders that it lists under `skills`.
    pub(super) folders: Vec<PathBuf>,
}

impl Manifest {
    /// Reads the first manifest that one of the folders `homes` of `root` has. A plugin needs
    /// none, and is then named by its `id`, which is `name@marketplace`.
    pub(super) fn read(view: &mut View, id: &str, root: &Path, homes: &[&str]) -> Self {
        let mut files = homes.iter().map(|home| root.join(home).join("plugin.json"));
        let manifest = match files.find(|file| file.exists()) {
            Some(file) => view.settings(&file),
            None => Value::Null,
        };
        let name = manifest["name"].as_str().or(id.split('@').next()).unwrap_or(id);
        Self { name: name.to_owned(), folders: folders(root, &manifest["skills"]) }
    }
}

/// The folders of a path or a list of paths, without those that would lead out of `root`.
pub(super) fn folders(root: &Path, listed: &Value) -> Vec<PathBuf> {
    let paths = elements(listed).chain([listed]).filter_map(Value::as_str);
    paths.filter_map(|path| inside(root, path)).collect()
}

/// Where a relative path leads, unless that is out of `root`.
pub(super) fn inside(root: &Path, path: &str) -> Option<PathBuf> {
    let mut joined = root.to_owned();
    for step in Path::new(path).components() {
        match step {
            Component::Normal(name) => joined.push(name),
            Component::CurDir => {}
            _ => return None,
        }
    }
    Some(joined)
}
