//! Copilot CLI's folders and switches.

use serde_json::Value;
use skillbook::Switch;
use skills_core::Entry;

use super::{Copilot, LOCAL_SETTINGS, PROJECT_SETTINGS, SETTINGS_FILE};
use crate::{Host, View, hosts::standard};

const MAX_NAME_BYTES: usize = 64;
const MAX_DESCRIPTION_BYTES: usize = 1024;

pub(super) fn read(view: &mut View) {
    standard::add_home_folder(view, ".agents");
    for name in [".claude", ".agents", ".github"] {
        standard::add_project_folder(view, name);
    }
    let Some(folder) = Copilot.folder(&view.environment) else { return };
    standard::add_user_folder(view, folder.join("skills"));

    let user = view.settings(&folder.join(SETTINGS_FILE));
    let variable = view.environment.variable("COPILOT_SKILLS_DIRS").unwrap_or_default();
    let variable = variable.to_string_lossy().into_owned();
    let more = standard::texts(&user["skillDirectories"]).chain(variable.split(','));
    for path in more.map(str::trim).filter(|path| !path.is_empty()) {
        let path = standard::expand(path, view.environment.working_dir(), &view.environment);
        standard::add_user_folder(view, path);
    }

    let mut settings = vec![user];
    for file in [PROJECT_SETTINGS, LOCAL_SETTINGS].map(|file| view.root().join(file)) {
        settings.push(view.settings(&file));
    }
    let disabled = settings.iter().flat_map(|file| standard::texts(&file["disabledSkills"]));
    let disabled: Vec<String> = disabled.map(str::to_owned).collect();
    standard::set_switches(view, move |entry| {
        let is_disabled = standard::names(entry).any(|name| disabled.iter().any(|it| it == name));
        if is_disabled { Switch::Off } else { Switch::On }
    });
}

/// It finds a skill in a category's folder, but holds the frontmatter to the specification.
pub(super) fn can_load(view: &View, entry: &Entry) -> bool {
    let name = entry.name().as_str();
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    if name.len() > MAX_NAME_BYTES || !name.chars().all(is_plain) {
        return false;
    }
    let Some(frontmatter) = standard::sound_frontmatter(entry) else { return false };
    let description = frontmatter["description"].as_str().unwrap_or_default();
    description.len() <= MAX_DESCRIPTION_BYTES
        && frontmatter.get("argument-hint").is_none_or(Value::is_string)
        && standard::has_only_copy(view, entry)
}
