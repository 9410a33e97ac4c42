//! A plugin's `plugin.json`, which Claude Code defined and Codex reads too.

use std::path::{Path, PathBuf};

use serde_json::Value;
use skills_core::ResourcePath;

use crate::{View, settings::elements};

pub(super) struct Manifest {
    /// What stands before the names of the plugin's skills.
    name: String,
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

    pub(super) fn add_to(self, view: &mut View) {
        for folder in self.folders {
            view.options.plugins.push((self.name.clone(), folder));
        }
    }
}

/// The folders of a path or a list of paths, without those that would lead out of `root`.
fn folders(root: &Path, listed: &Value) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for path in elements(listed).chain([listed]).filter_map(Value::as_str) {
        if let Ok(inside) = ResourcePath::new(path) {
            folders.push(root.join(inside.as_str()));
        }
    }
    folders
}
