//! Claude Code's folders and switches.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;
use skillbook::{Switch, skills_loader::Places};
use skills_core::Entry;

use super::{Claude, plugins, rules::DenyRule};
use crate::{
    Host, View,
    hosts::codex,
    settings::{elements, members},
    view::{frontmatter, split_plugin},
};

/// Where an administrator's settings are.
const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

const SKILLS: &str = ".claude/skills";

/// What all of its settings files together say of skills.
#[derive(Default)]
struct Settings {
    overrides: BTreeMap<String, Switch>,
    denied: Vec<DenyRule>,
    /// Whether each plugin is enabled, by its `name@marketplace`.
    plugins: BTreeMap<String, bool>,
}

pub(super) fn read(view: &mut View) {
    if let Some(folder) = Claude.folder(&view.environment) {
        view.add_user_folder(folder.join("skills"), SKILLS);
    }
    for directory in &view.project {
        view.own_folders.push(directory.join(SKILLS));
    }
    // A worktree with no skills of its own has those of the main checkout.
    if !view.root().join(SKILLS).exists()
        && let Some(main) = Places::discover(&view.environment).main_checkout()
    {
        view.own_folders.push(main.join(SKILLS));
    }
    // What Codex ships is written for its own tools.
    if let Some(folder) = codex::bundled_folder(&view.environment) {
        view.leave_out(folder);
    }

    let mut settings = Settings::default();
    for file in settings_files(view) {
        settings.add(&view.settings(&file));
    }
    plugins::add(view, &settings.plugins);
    view.options.switches = Some(Arc::new(move |entry| settings.switch(entry)));
}

/// Whether the `Skill` tool knows this skill now.
pub(super) fn can_load(view: &View, entry: &Entry) -> bool {
    let is_found = match split_plugin(entry) {
        // It misses a skill that lies in a category's folder.
        (None, name) => view.has_copy(entry, name),
        // A plugin that came with the project is loaded only once the user has trusted that.
        (Some(_), _) => entry.path().is_some_and(|file| {
            let installed = view.options.plugins.iter().map(|(_, folder)| folder);
            installed.chain(&view.options.user_folders).any(|folder| file.starts_with(folder))
        }),
    };
    // A skill with `paths` is unknown to it until the model has touched such a file.
    is_found && frontmatter(entry.text())["paths"].is_null()
}

/// It expands only a `/name` that opens the message.
pub(super) fn expands(view: &View, entry: &Entry, message: &str) -> bool {
    let first_word = message.split_whitespace().next().unwrap_or_default();
    let Some(called) = first_word.strip_prefix('/') else { return false };
    let (_, bare) = split_plugin(entry);
    let keys = frontmatter(entry.text());
    let is_called = *entry.name() == *called || bare == called || keys["name"] == called;
    is_called && can_load(view, entry)
}

/// From the weakest to the strongest.
fn settings_files(view: &View) -> Vec<PathBuf> {
    let mut files = Vec::new();
    files.extend(Claude.folder(&view.environment).map(|folder| folder.join("settings.json")));
    for directory in &view.project {
        files.push(directory.join(".claude").join("settings.json"));
        files.push(directory.join(".claude").join("settings.local.json"));
    }
    files.extend(managed_files(Path::new(MANAGED_FOLDER)));
    files
}

/// An administrator's settings, and then the additions to them, by name.
fn managed_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for found in fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten() {
        let is_hidden = found.file_name().to_string_lossy().starts_with('.');
        if !is_hidden && found.path().extension().is_some_and(|end| end == "json") {
            files.push(found.path());
        }
    }
    files.sort();
    files.insert(0, folder.join("managed-settings.json"));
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
        let rules = elements(&file["permissions"]["deny"]).filter_map(Value::as_str);
        self.denied.extend(rules.filter_map(DenyRule::parse));
    }

    fn switch(&self, entry: &Entry) -> Switch {
        // An override goes by a skill's own name, and a rule by any name that loads it.
        let aliases = entry.meta().aliases.iter().map(String::as_str);
        let mut names = aliases.chain([entry.name().as_str()]);
        let is_denied = names.any(|name| self.denied.iter().any(|rule| rule.denies(name)));
        match self.overrides.get(entry.name().as_str()) {
            Some(Switch::On) | None if is_denied => Switch::UserOnly,
            Some(switch) => *switch,
            None => Switch::On,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn an_administrators_additions_follow_their_settings_by_name() {
        let folder = tempfile::tempdir().unwrap();
        let additions = folder.path().join("managed-settings.d");
        fs::create_dir(&additions).unwrap();
        for name in ["20-b.json", "10-a.json", ".draft.json", "notes.txt"] {
            fs::write(additions.join(name), "{}").unwrap();
        }
        let files = super::managed_files(folder.path());
        let names: Vec<_> = files.iter().map(|file| file.file_name().unwrap()).collect();
        assert_eq!(names, ["managed-settings.json", "10-a.json", "20-b.json"]);
    }
}
