//! Where Claude Code's plugins keep their skills.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use skills_core::format;

use super::Claude;
use crate::{
    Host, View,
    hosts::manifest::{self, Manifest},
    plugins::{Layout, PluginFolder},
    settings::elements,
    view::{frontmatter, read_skill_file},
};

const MANIFESTS: &str = ".claude-plugin";

/// Adds the skills of the plugins that are enabled. Each is named as `name@marketplace`.
pub(super) fn add(view: &mut View, is_enabled: &BTreeMap<String, bool>) {
    for folder in view.own_folders.clone() {
        add_embedded(view, &folder, is_enabled);
    }
    let Some(folder) = Claude.folder(&view.environment) else { return };
    // The cache keeps old versions too, so only this file knows the live one.
    let installed = view.settings(&folder.join("plugins").join("installed_plugins.json"));
    let markets = view.settings(&folder.join("plugins").join("known_marketplaces.json"));
    for (id, _) in is_enabled.iter().filter(|(_, is_enabled)| **is_enabled) {
        if let Some(installation) = installation(&installed["plugins"][id], &view.project) {
            add_installed(view, id, installation, &markets);
        }
    }
}

fn add_installed(view: &mut View, id: &str, installation: &Value, markets: &Value) {
    let Some(copy) = installation["installPath"].as_str().map(Path::new) else { return };
    let (name, market) = id.split_once('@').unwrap_or((id, ""));
    let market = &markets[market];
    let market_folder = market["installLocation"].as_str().map(Path::new);
    let entry = [market_folder, Some(copy)]
        .into_iter()
        .flatten()
        .find_map(|folder| Listing::in_marketplace(view, folder, name))
        .unwrap_or_else(|| Listing::as_installed(installation));

    // A plugin of a marketplace on this machine is loaded where it lies, and its copy goes stale.
    let is_local = market["source"]["source"] == "directory";
    let in_place = market_folder.filter(|_| is_local).and_then(|folder| entry.root_in(folder));
    let root = in_place.as_deref().unwrap_or(copy);
    for folder in skill_folders(view, id, root, &entry) {
        view.add_plugin_folder(folder);
    }
}

/// A plugin may also lie among the skills of one of the host's own folders.
fn add_embedded(view: &mut View, skills: &Path, is_enabled: &BTreeMap<String, bool>) {
    for found in fs::read_dir(skills).into_iter().flatten().flatten() {
        let root = found.path();
        if !root.join(MANIFESTS).join("plugin.json").is_file() || root.join("SKILL.md").exists() {
            continue;
        }
        let id = found.file_name().to_string_lossy().into_owned();
        for folder in skill_folders(view, &id, &root, &Listing::default()) {
            if is_enabled.get(&format!("{}@skills-dir", folder.plugin)) != Some(&false) {
                view.selection.embedded.push(folder);
            }
        }
        view.leave_out(root);
    }
}

/// What a marketplace says of one of its plugins.
#[derive(Default)]
struct Listing {
    /// Its place in the marketplace's folder, unless it is fetched from elsewhere.
    source: Option<String>,
    skills: Value,
}

impl Listing {
    fn in_marketplace(view: &mut View, folder: &Path, name: &str) -> Option<Self> {
        let market = view.settings(&folder.join(MANIFESTS).join("marketplace.json"));
        let entry = elements(&market["plugins"]).find(|entry| entry["name"] == name)?;
        let source = entry["source"].as_str().map(str::to_owned);
        Some(Self { source, skills: entry["skills"].clone() })
    }

    fn as_installed(installation: &Value) -> Self {
        let entry = &installation["entryDeclarations"];
        let source = entry["relativeSource"].as_str().map(str::to_owned);
        Self { source, skills: entry["skills"].clone() }
    }

    /// The plugin's folder in its marketplace, if the plugin is still there.
    fn root_in(&self, market: &Path) -> Option<PathBuf> {
        let root = manifest::inside(market, self.source.as_ref()?)?;
        let mut parts = manifest::folders(&root, &self.skills);
        parts.extend(["skills", "SKILL.md"].map(|name| root.join(name)));
        parts.push(root.join(MANIFESTS).join("plugin.json"));
        parts.iter().any(|part| part.exists()).then_some(root)
    }

    /// Whether the plugin's folder is the whole marketplace, which other plugins share.
    fn is_whole_marketplace(&self) -> bool {
        matches!(self.source.as_deref(), Some("." | "./"))
    }
}

/// The folders that the host takes the skills of the plugin at `root` from.
fn skill_folders(view: &mut View, id: &str, root: &Path, entry: &Listing) -> Vec<PluginFolder> {
    let Manifest { name: plugin, mut folders } = Manifest::read(view, id, root, &[MANIFESTS]);
    let listed = manifest::folders(root, &entry.skills);
    let usual = root.join("skills");
    if usual.is_dir() && (listed.is_empty() || !entry.is_whole_marketplace()) {
        folders.push(usual);
    }
    folders.extend(listed);
    if folders.is_empty() && root.join("SKILL.md").is_file() {
        folders.push(root.to_owned());
    }

    let mut found = Vec::new();
    for folder in folders {
        // An installed copy's folder is named after its version.
        let own_name = folder.file_name().filter(|_| folder != root).and_then(|name| name.to_str());
        let layout = layout(&folder, own_name.unwrap_or(&plugin));
        found.push(PluginFolder { plugin: plugin.clone(), root: root.to_owned(), folder, layout });
    }
    found
}

/// A folder that is itself a skill goes by its frontmatter's name, and only then by its own.
fn layout(folder: &Path, own_name: &str) -> Layout {
    let Some(bytes) = read_skill_file(&folder.join("SKILL.md")) else { return Layout::Flat };
    let keys = frontmatter(&format::decode(&bytes).0);
    Layout::Single(keys["name"].as_str().unwrap_or(own_name).to_owned())
}

/// This project's own installation of a plugin, or else the user's.
fn installation<'a>(listed: &'a Value, project: &[PathBuf]) -> Option<&'a Value> {
    // The first version of the file has one installation, and no list.
    let all: Vec<_> = if listed.is_object() { vec![listed] } else { elements(listed).collect() };
    let of_project = all.iter().find(|installation| is_for(installation, project));
    let of_user = all.iter().find(|installation| installation["projectPath"].is_null());
    of_project.or(of_user).copied()
}

fn is_for(installation: &Value, project: &[PathBuf]) -> bool {
    let Some(path) = installation["projectPath"].as_str() else { return false };
    dunce::canonicalize(path).is_ok_and(|path| project.contains(&path))
}
