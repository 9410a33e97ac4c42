//! Tells which plugin a skill belongs to. Each plugin has names of its own, as in `python:review`.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;
use skills_core::Skill;

use crate::disk;

const MANIFESTS: [&str; 2] = [".claude-plugin/plugin.json", ".codex-plugin/plugin.json"];
const MARKETPLACE: &str = ".claude-plugin/marketplace.json";

/// A plugin's folder, with its position in the marketplace that lists it, since several plugins
/// of a marketplace can share one folder.
type Plugin = (PathBuf, Option<usize>);

/// Parts the skills so that namesakes are together only if they would clash.
pub(super) fn by_namespace(skills: Vec<Arc<Skill>>) -> Vec<Vec<Arc<Skill>>> {
    let mut counts: HashMap<_, usize> = HashMap::new();
    for skill in &skills {
        *counts.entry(skill.name().clone()).or_default() += 1;
    }
    let mut namespaces: BTreeMap<Option<Plugin>, Vec<_>> = BTreeMap::new();
    for skill in skills {
        // The disk is asked only where the answer matters.
        let file = skill.path().filter(|_| counts[skill.name()] > 1);
        namespaces.entry(file.and_then(plugin_of)).or_default().push(skill);
    }
    namespaces.into_values().collect()
}

fn plugin_of(file: &Path) -> Option<Plugin> {
    file.ancestors().skip(1).find_map(|folder| {
        let position = position_in_marketplace(folder, file);
        let has_manifest = MANIFESTS.iter().any(|manifest| folder.join(manifest).is_file());
        (position.is_some() || has_manifest).then(|| (folder.to_owned(), position))
    })
}

/// The first plugin that holds `file`, if `folder` is a marketplace.
fn position_in_marketplace(folder: &Path, file: &Path) -> Option<usize> {
    let bytes = disk::read(&folder.join(MARKETPLACE)).ok()?;
    let marketplace: Value = serde_json::from_slice(&bytes).ok()?;
    marketplace["plugins"].as_array()?.iter().position(|plugin| holds(plugin, folder, file))
}

fn holds(plugin: &Value, marketplace: &Path, file: &Path) -> bool {
    let Some(source) = plugin["source"].as_str() else { return false };
    let root = marketplace.join(source);
    match plugin["skills"].as_array() {
        Some(listed) => {
            listed.iter().filter_map(Value::as_str).any(|path| file.starts_with(root.join(path)))
        }
        None => file.starts_with(root),
    }
}
