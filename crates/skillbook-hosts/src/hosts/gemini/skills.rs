//! Gemini CLI's folders and switches.

use std::path::{Path, PathBuf};

use serde_json::Value;
use skillbook::{Environment, Switch};
use skills_core::{Entry, Layer};

use super::{FOLDER, SETTINGS_FILE, extensions, home};
use crate::{View, hosts::standard, settings::members};

/// Where an administrator's settings are.
const SYSTEM_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli"
} else if cfg!(windows) {
    r"C:\ProgramData\gemini-cli"
} else {
    "/etc/gemini-cli"
};

pub(super) fn read(view: &mut View) {
    let Some(home) = home(&view.environment) else { return };
    let folder = home.join(FOLDER);
    extensions::add(view, &folder);
    standard::add_user_folder(view, folder.join("skills"));
    standard::add_user_folder(view, home.join(".agents").join("skills"));

    let user = view.settings(&folder.join(SETTINGS_FILE));
    let is_trusted = is_trusted(view, &folder, &user);
    let mut settings = vec![user];
    view.options.project_folders.push(Path::new(FOLDER).join("skills"));
    if is_trusted {
        // It does not look above the directory that it was started in.
        let here = view.environment.working_dir().to_owned();
        view.own_folders.extend([FOLDER, ".agents"].map(|name| here.join(name).join("skills")));
        settings.push(view.settings(&here.join(FOLDER).join(SETTINGS_FILE)));
    }
    settings.push(view.settings(&system_file(&view.environment)));

    let strongest = settings.iter().rev().find_map(|file| file["skills"]["enabled"].as_bool());
    let has_skills = strongest.unwrap_or(true);
    let disabled = settings.iter().flat_map(|file| standard::texts(&file["skills"]["disabled"]));
    let disabled: Vec<String> = disabled.map(str::to_lowercase).collect();
    standard::set_switches(view, move |entry| {
        let is_disabled = standard::names(entry).any(|it| disabled.contains(&it.to_lowercase()));
        let is_untrusted = !is_trusted && entry.layer == Layer::Project;
        if !has_skills || is_disabled || is_untrusted { Switch::Off } else { Switch::On }
    });
}

/// It misses a skill that lies in a category's folder.
pub(super) fn can_load(view: &View, entry: &Entry) -> bool {
    view.has_copy(entry, entry.name().as_str())
        && standard::has_only_copy(view, entry)
        && standard::sound_frontmatter(entry).is_some()
}

fn system_file(environment: &Environment) -> PathBuf {
    match environment.variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH") {
        Some(moved) => environment.resolve(moved),
        None => Path::new(SYSTEM_FOLDER).join(SETTINGS_FILE),
    }
}

/// Whether the user lets it load the skills and settings of the working directory.
fn is_trusted(view: &mut View, folder: &Path, settings: &Value) -> bool {
    if standard::is_set(&view.environment, "GEMINI_RESTRICTED_MODE") {
        return false;
    }
    match view.environment.variable("GEMINI_CLI_TRUST_WORKSPACE").and_then(|it| it.to_str()) {
        Some("true") => return true,
        Some("false") => return false,
        _ => {}
    }
    if settings["security"]["folderTrust"]["enabled"] == false {
        return true;
    }
    let rules = view.settings(&folder.join("trustedFolders.json"));
    let Some(here) = view.project.last() else { return false };
    let applying = members(&rules).filter(|(path, level)| covers(path, level, here));
    let closest = applying.max_by_key(|(path, _)| path.len());
    closest.is_some_and(|(_, level)| *level != "DO_NOT_TRUST")
}

/// Whether a rule of `trustedFolders.json` holds in `directory`.
fn covers(path: &str, level: &Value, directory: &Path) -> bool {
    let mut top = PathBuf::from(path);
    if level == "TRUST_PARENT" {
        top.pop();
    }
    dunce::canonicalize(top).is_ok_and(|top| directory.starts_with(top))
}
