//! pi's folders and switches.

use std::path::{Path, PathBuf};

use glob::Pattern;
use serde_json::Value;
use skillbook::Switch;
use skills_core::{Entry, Layer};

use super::{FOLDER, Pi, SETTINGS_FILE};
use crate::{Host, View, hosts::standard};

/// The extension sets this to pi's own answer, which takes in a trust given for one session.
const TRUST_VARIABLE: &str = "SKILLBOOK_PI_TRUSTED";
/// What an entry of the setting `skills` starts with, if it is no folder.
const OVERRIDES: [char; 3] = ['!', '+', '-'];

pub(super) fn read(view: &mut View) {
    let Some(folder) = Pi.folder(&view.environment) else { return };
    standard::add_home_folder(view, ".agents");
    standard::add_user_folder(view, folder.join("skills"));
    standard::add_project_folder(view, ".agents");
    standard::add_project_folder(view, FOLDER);

    let user = view.settings(&folder.join(SETTINGS_FILE));
    for path in listed_folders(&user) {
        standard::add_user_folder(view, standard::expand(path, &folder, &view.environment));
    }
    let is_trusted = is_trusted(view, &folder, &user);
    let mut project = Value::Null;
    if is_trusted {
        project = view.settings(&view.environment.resolve(FOLDER).join(SETTINGS_FILE));
    }
    for path in listed_folders(&project) {
        // These start from `.pi`.
        match path.strip_prefix("../") {
            Some(beside) => standard::add_folder_inside_project(view, beside),
            None => standard::add_folder_inside_project(view, &format!("{FOLDER}/{path}")),
        }
    }

    standard::set_switches(view, move |entry| {
        let is_off = match entry.layer {
            Layer::Project => !is_trusted || is_excluded(&project, entry),
            _ => is_excluded(&user, entry),
        };
        if is_off { Switch::Off } else { Switch::On }
    });
}

fn listed_folders(settings: &Value) -> impl Iterator<Item = &str> {
    standard::texts(&settings["skills"]).filter(|entry| !entry.starts_with(OVERRIDES))
}

/// `!pattern` excludes, `+path` takes one skill in again, and `-path` excludes it in any case.
fn is_excluded(settings: &Value, entry: &Entry) -> bool {
    let marked =
        |mark| standard::texts(&settings["skills"]).filter_map(move |it| it.strip_prefix(mark));
    let is_matched = |pattern: &str| {
        let Ok(pattern) = Pattern::new(pattern.trim_start_matches("./")) else { return false };
        pattern.matches(entry.name()) || paths(entry).iter().any(|it| pattern.matches_path(it))
    };
    let is_named = |path: &str| paths(entry).contains(&path.trim_start_matches("./").into());
    marked('-').any(is_named) || (marked('!').any(is_matched) && !marked('+').any(is_named))
}

/// The skill's folder and file, in full and from the folder above `skills`.
fn paths(entry: &Entry) -> Vec<PathBuf> {
    let folder = Path::new("skills").join(&*entry.qualified_name());
    let mut paths = vec![folder.join("SKILL.md"), folder];
    paths.extend(entry.path().into_iter().chain(entry.folder()).map(Path::to_owned));
    paths
}

/// Whether the user lets it load the skills and settings of the project.
fn is_trusted(view: &mut View, folder: &Path, settings: &Value) -> bool {
    if view.environment.variable(TRUST_VARIABLE).is_some() {
        return standard::is_set(&view.environment, TRUST_VARIABLE);
    }
    let decisions = view.settings(&folder.join("trust.json"));
    let mut upwards = view.project.last().into_iter().flat_map(|here| here.ancestors());
    let closest = upwards.find_map(|directory| decisions[directory.to_str()?].as_bool());
    // pi asks only about a project that has something for it.
    let has_skills = view.project.iter().any(|it| it.join(".agents").join("skills").exists());
    let needs_trust = has_skills || view.environment.resolve(FOLDER).exists();
    closest.unwrap_or(!needs_trust || settings["defaultProjectTrust"] == "always")
}
