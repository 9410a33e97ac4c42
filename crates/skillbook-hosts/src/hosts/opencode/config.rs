//! OpenCode's configuration, which it merges from many files.

use std::path::{Path, PathBuf};

use serde_json::Value;
use skillbook::Environment;

use super::{FOLDER, OpenCode};
use crate::{Host, View, hosts::standard};

/// The names of a configuration file, from the weaker to the stronger.
const FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

pub(super) struct Config {
    /// What the user's files for all projects say.
    pub(super) of_user: Value,
    /// What holds in the working directory.
    pub(super) merged: Value,
}

pub(super) fn read(view: &mut View) -> Config {
    let mut of_user = Value::Null;
    for file in user_files(&view.environment) {
        merge(&mut of_user, view.settings(&file));
    }
    let mut merged = of_user.clone();
    for file in project_files(view) {
        merge(&mut merged, view.settings(&file));
    }
    merge(&mut merged, json_variable(&view.environment, "OPENCODE_CONFIG_CONTENT"));
    let permission = json_variable(&view.environment, "OPENCODE_PERMISSION");
    merge(&mut merged, serde_json::json!({"permission": permission}));
    Config { of_user, merged }
}

/// The user's folders of configuration, agents, plugins and skills.
pub(super) fn user_folders(environment: &Environment) -> Vec<PathBuf> {
    let mut folders = Vec::from_iter(OpenCode.folder(environment));
    folders.extend(environment.home().map(|home| home.join(FOLDER)));
    folders.extend(environment.variable("OPENCODE_CONFIG_DIR").map(|it| environment.resolve(it)));
    folders
}

/// The configuration files that `folder` may have.
pub(super) fn files_in(folder: &Path) -> [PathBuf; 2] {
    FILES.map(|name| folder.join(name))
}

fn user_files(environment: &Environment) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(OpenCode.folder(environment).map(|it| it.join("config.json")));
    files.extend(user_folders(environment).iter().flat_map(|folder| files_in(folder)));
    files.extend(environment.variable("OPENCODE_CONFIG").map(|file| environment.resolve(file)));
    files
}

fn project_files(view: &View) -> Vec<PathBuf> {
    if standard::is_set(&view.environment, "OPENCODE_DISABLE_PROJECT_CONFIG") {
        return Vec::new();
    }
    let beside = view.project.iter().flat_map(|directory| files_in(directory));
    let inside = view.project.iter().flat_map(|directory| files_in(&directory.join(FOLDER)));
    beside.chain(inside).collect()
}

fn json_variable(environment: &Environment, name: &str) -> Value {
    let text = environment.variable(name).unwrap_or_default();
    serde_json::from_slice(text.as_encoded_bytes()).unwrap_or_default()
}

/// Objects are merged key by key, and each key keeps its place. Anything else is replaced.
fn merge(weaker: &mut Value, stronger: Value) {
    match (weaker, stronger) {
        (_, Value::Null) => {}
        (Value::Object(members), Value::Object(more)) => {
            for (key, value) in more {
                merge(members.entry(key).or_insert(Value::Null), value);
            }
        }
        (weaker, stronger) => *weaker = stronger,
    }
}
