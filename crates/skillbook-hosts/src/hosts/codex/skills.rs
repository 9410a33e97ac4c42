//! Codex's folders and switches.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::Deserialize;
use serde_json::Value;
use skillbook::Switch;
use skills_core::{Entry, format};

use super::{Codex, plugins};
use crate::{Host, View, settings::elements, view::split_plugin};

const MAX_METADATA_BYTES: u64 = 64 << 10;

pub(super) fn read(view: &mut View) {
    let own = Path::new(".codex").join("skills");
    let shared = Path::new(".agents").join("skills");
    view.own_folders.extend(view.environment.home().map(|home| home.join(&shared)));
    for directory in &view.project {
        view.own_folders.push(directory.join(&own));
        view.own_folders.push(directory.join(&shared));
    }
    view.options.project_folders.push(own);

    let Some(folder) = Codex.folder(&view.environment) else { return };
    view.options.user_folders.push(folder.join("skills"));
    view.own_folders.push(folder.join("skills"));
    let config = view.settings(&folder.join("config.toml"));
    plugins::add(view, &folder, &config);

    let tables = elements(&config["skills"]["config"]);
    let rules: Vec<_> = tables.map(|table| Rule::new(table, &folder)).collect();
    view.options.switches = Some(Arc::new(move |entry| switch(&rules, entry)));
}

fn switch(rules: &[Rule], entry: &Entry) -> Switch {
    let last_rule = rules.iter().rfind(|rule| rule.names(entry) || rule.leads_to(entry));
    if last_rule.is_some_and(|rule| !rule.is_enabled) {
        Switch::Off
    } else if policy(entry).is_some_and(|policy| !policy.allow_implicit_invocation) {
        Switch::UserOnly
    } else {
        Switch::On
    }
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
        Self {
            name: table["name"].as_str().map(str::to_owned),
            folder: table["path"].as_str().and_then(|path| real_folder(&base.join(path))),
            is_enabled: table["enabled"] != false,
        }
    }

    fn names(&self, entry: &Entry) -> bool {
        let Some(name) = &self.name else { return false };
        // The aliases of a plugin's skill lack the plugin's name, and may be other skills' names.
        let (plugin, _) = split_plugin(entry);
        *entry.name() == **name || (plugin.is_none() && entry.meta().aliases.contains(name))
    }

    fn leads_to(&self, entry: &Entry) -> bool {
        let (Some(ruled), Some(own)) = (&self.folder, entry.folder()) else { return false };
        // Finding the real path of every skill would be slow.
        let may_be_same = ruled.file_name() == own.file_name() || own.is_symlink();
        may_be_same && dunce::canonicalize(own).is_ok_and(|own| own == *ruled)
    }
}

fn real_folder(path: &Path) -> Option<PathBuf> {
    let mut real = dunce::canonicalize(path).ok()?;
    if real.is_file() {
        real.pop();
    }
    Some(real)
}

/// A skill's `agents/openai.yaml`.
#[derive(Deserialize)]
struct Metadata {
    policy: Policy,
}

#[derive(Deserialize)]
struct Policy {
    allow_implicit_invocation: bool,
}

fn policy(entry: &Entry) -> Option<Policy> {
    let file = entry.folder()?.join("agents").join("openai.yaml");
    let found = file.metadata().ok()?;
    if !found.is_file() || found.len() > MAX_METADATA_BYTES {
        return None;
    }
    let bytes = fs::read(file).ok()?;
    let metadata: Metadata = serde_yaml::from_str(&format::decode(&bytes).0).ok()?;
    Some(metadata.policy)
}
