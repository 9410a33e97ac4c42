//! Where Codex's plugins keep their skills.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::{View, hosts::manifest::Manifest, settings::members};

/// Adds the skills of the plugins that `config` enables. `folder` is Codex's own.
pub(super) fn add(view: &mut View, folder: &Path, config: &Value) {
    if config["features"]["plugins"] == false {
        return;
    }
    for (id, plugin) in members(&config["plugins"]) {
        if plugin["enabled"] == false {
            continue;
        }
        let Some(root) = live_version(folder, id) else { continue };
        let mut manifest = Manifest::read(view, id, &root, &[".codex-plugin", ".claude-plugin"]);
        // Its folders replace the usual one.
        if manifest.folders.is_empty() {
            manifest.folders.push(root.join("skills"));
        }
        manifest.add_to(view);
    }
}

/// The version of the plugin `name@marketplace` that was installed last.
fn live_version(folder: &Path, id: &str) -> Option<PathBuf> {
    let (name, marketplace) = id.split_once('@')?;
    let cache = folder.join("plugins").join("cache").join(marketplace).join(name);
    let versions = fs::read_dir(cache).ok()?.flatten().map(|version| version.path());
    let modified = |path: &PathBuf| path.metadata().and_then(|found| found.modified()).ok();
    versions.filter(|path| path.is_dir()).max_by_key(modified)
}
