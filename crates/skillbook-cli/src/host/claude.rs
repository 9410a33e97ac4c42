//! Claude Code's folders, plugins and switches.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;
use skillbook::{Environment, Switch};

use super::{Host, View, items, members};

pub(super) const FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";

const MANAGED_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode\managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

/// `project` goes from the project's root down to the working directory.
pub(super) fn read(view: &mut View, environment: &Environment, project: &[&Path]) {
    let folder = Host::Claude.folder(environment);
    let in_project: Vec<_> = project.iter().map(|dir| dir.join(".claude")).collect();
    view.own_folders.extend(in_project.iter().map(|dir| dir.join("skills")));

    let files = (folder.iter().map(|dir| dir.join("settings.json")))
        .chain(
            in_project
                .iter()
                .flat_map(|d| ["settings.json", "settings.local.json"].map(|f| d.join(f))),
        )
        .chain([PathBuf::from(MANAGED_SETTINGS)]);
    let (mut switches, mut plugins, mut denied) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
    for file in files {
        let settings = view.settings(&file);
        let overrides = members(&settings["skillOverrides"]);
        switches.extend(overrides.map(|(name, value)| (name.clone(), switch(value))));
        let enabled = members(&settings["enabledPlugins"]);
        plugins.extend(enabled.map(|(id, value)| (id.clone(), *value == true)));
        denied.extend(items(&settings["permissions"]["deny"]).filter_map(denied_skill));
    }
    for name in denied {
        let switch = switches.entry(name).or_insert(Switch::UserOnly);
        if *switch == Switch::On {
            *switch = Switch::UserOnly;
        }
    }

    // The cache keeps old versions too, so only this file knows the live one.
    let installed = folder.map(|dir| dir.join("plugins").join("installed_plugins.json"));
    let installed = installed.map(|file| view.settings(&file)).unwrap_or_default();
    for (id, _) in plugins.iter().filter(|(_, is_enabled)| **is_enabled) {
        if let Some(root) = install_path(&installed["plugins"][id], project) {
            view.add_plugin(id, root);
        }
    }

    // What Codex ships is written for its own tools.
    let of_codex = Host::Codex.folder(environment).map(|dir| dir.join("skills").join(".system"));
    view.options.switches = Some(Arc::new(move |entry| {
        if entry.path().zip(of_codex.as_ref()).is_some_and(|(path, dir)| path.starts_with(dir)) {
            return Switch::Off;
        }
        let names = entry.meta().aliases.iter().filter(|_| !entry.name().contains(':'));
        let mut names = [entry.name().as_str()].into_iter().chain(names.map(String::as_str));
        names.find_map(|name| switches.get(name).copied()).unwrap_or(Switch::On)
    }));
}

fn switch(setting: &Value) -> Switch {
    match setting.as_str() {
        Some("off") => Switch::Off,
        Some("user-invocable-only") => Switch::UserOnly,
        _ => Switch::On,
    }
}

/// The name in a rule `Skill(name)`, `Skill(name *)` or `Skill(name:*)`.
fn denied_skill(rule: &Value) -> Option<String> {
    let inside = rule.as_str()?.strip_prefix("Skill(")?.strip_suffix(')')?;
    Some(inside.trim_end_matches(['*', ' ', ':']).to_owned())
}

/// This project's own installation of a plugin, or else the user's.
fn install_path<'a>(installations: &'a Value, project: &[&Path]) -> Option<&'a Path> {
    // The first version of the file has one installation, and no list.
    let all = || items(installations).chain([installations]).filter(|one| one.is_object());
    let is_here = |one: &&Value| {
        let path = one["projectPath"].as_str().and_then(|path| dunce::canonicalize(path).ok());
        path.is_some_and(|path| project.contains(&path.as_path()))
    };
    let one = all().find(is_here).or_else(|| all().find(|one| one["projectPath"].is_null()))?;
    one["installPath"].as_str().map(Path::new)
}
