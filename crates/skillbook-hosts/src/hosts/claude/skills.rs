//! Claude Code's folders and switches.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;
use skillbook::Switch;
use skills_core::Entry;

use super::{Claude, plugins};
use crate::{
    Host, View,
    hosts::codex,
    settings::{elements, members},
    view::split_plugin,
};

/// Where an administrator's settings are.
const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

/// What all of its settings files together say of skills.
#[derive(Default)]
struct Settings {
    overrides: BTreeMap<String, Switch>,
    /// The skills that a rule denies to the model.
    denied: Vec<String>,
    /// Whether each plugin is enabled, by its `name@marketplace`.
    plugins: BTreeMap<String, bool>,
}

pub(super) fn read(view: &mut View) {
    if let Some(folder) = Claude.folder(&view.environment) {
        view.options.user_folders.push(folder.join("skills"));
        view.own_folders.push(folder.join("skills"));
    }
    for directory in &view.project {
        view.own_folders.push(directory.join(".claude").join("skills"));
    }

    let mut settings = Settings::default();
    for file in settings_files(view) {
        settings.add(&view.settings(&file));
    }
    let enabled = settings.plugins.iter().filter(|(_, is_enabled)| **is_enabled);
    plugins::add(view, enabled.map(|(id, _)| id.as_str()));

    let of_codex = codex::bundled_folder(&view.environment);
    view.options.switches = Some(Arc::new(move |entry| {
        // What Codex ships is written for its own tools.
        if let (Some(path), Some(folder)) = (entry.path(), &of_codex)
            && path.starts_with(folder)
        {
            return Switch::Off;
        }
        settings.switch(entry)
    }));
}

/// From the weakest to the strongest.
fn settings_files(view: &View) -> Vec<PathBuf> {
    let mut files = Vec::new();
    files.extend(Claude.folder(&view.environment).map(|folder| folder.join("settings.json")));
    for directory in &view.project {
        files.push(directory.join(".claude").join("settings.json"));
        files.push(directory.join(".claude").join("settings.local.json"));
    }
    files.push(Path::new(MANAGED_FOLDER).join("managed-settings.json"));
    files
}

impl Settings {
    fn add(&mut self, file: &Value) {
        for (name, setting) in members(&file["skillOverrides"]) {
            let switch = match setting.as_str() {
                Some("off") => Switch::Off,
                Some("user-invocable-only") => Switch::UserOnly,
                _ => Switch::On,
            };
            self.overrides.insert(name.clone(), switch);
        }
        for (id, is_enabled) in members(&file["enabledPlugins"]) {
            self.plugins.insert(id.clone(), *is_enabled == true);
        }
        self.denied.extend(elements(&file["permissions"]["deny"]).filter_map(denied_skill));
    }

    fn switch(&self, entry: &Entry) -> Switch {
        let mut names = vec![entry.name().as_str()];
        // The aliases of a plugin's skill lack the plugin's name, and may be other skills' names.
        if let (None, _) = split_plugin(entry) {
            names.extend(entry.meta().aliases.iter().map(String::as_str));
        }
        let is_denied = self.denied.iter().any(|denied| names.contains(&denied.as_str()));
        match names.iter().find_map(|name| self.overrides.get(*name)) {
            Some(Switch::On) | None if is_denied => Switch::UserOnly,
            Some(switch) => *switch,
            None => Switch::On,
        }
    }
}

/// The name in a rule `Skill(name)`, `Skill(name *)` or `Skill(name:*)`.
fn denied_skill(rule: &Value) -> Option<String> {
    let inside = rule.as_str()?.strip_prefix("Skill(")?.strip_suffix(')')?;
    Some(inside.trim_end_matches(['*', ' ', ':']).to_owned())
}
