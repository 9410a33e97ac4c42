//! Where Codex's plugins keep their skills.

use std::{
    fs,
    path::{Path, PathBuf},
};

use semver::Version;
use serde_json::Value;

use crate::{
    View,
    hosts::manifest::Manifest,
    plugins::{Layout, PluginFolder},
    settings::members,
};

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
        for folder in manifest.folders {
            let plugin = manifest.name.clone();
            let root = root.clone();
            view.add_plugin_folder(PluginFolder { plugin, root, folder, layout: Layout::Nested });
        }
    }
}

/// The version of the plugin `name@marketplace` that it loads: `local`, or else the highest.
fn live_version(folder: &Path, id: &str) -> Option<PathBuf> {
    let (name, marketplace) = id.split_once('@')?;
    let cache = folder.join("plugins").join("cache").join(marketplace).join(name);
    let versions = fs::read_dir(cache).ok()?.flatten().map(|version| version.path());
    versions.filter(|path| path.is_dir()).max_by_key(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        (name == "local", Version::parse(&name).ok(), name)
    })
}
