//! Skillbook's plugin for OpenCode, and its entry in OpenCode's configuration.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use skillbook::Environment;
use skills_core::{Entry, Problem};

use super::{FOLDER, OpenCode, config};
use crate::{
    Host, View,
    hosts::standard,
    settings::SettingsFile,
    setup::{
        Diagnosis, Part, Plan, Setting,
        command::{self, NAME},
        script::Script,
    },
};

const PLUGIN: Script = Script { template: include_str!("plugin.js") };
const SERVERS: &str = "mcp";

pub(super) fn set_up(plan: &mut Plan) -> Result<(), Problem> {
    let folder = standard::setup_folder(plan, FOLDER)?;
    PLUGIN.set_up(plan, &plugin_file(&folder))?;
    let words = plan.command(Part::Server);
    plan.edit(Part::Server, &config_file(&folder), |file| edit_server(file, words))
}

pub(super) fn has_hook(folder: &Path) -> bool {
    Script::is_at(&plugin_file(folder))
}

pub(super) fn hiding(view: &View, entry: &Entry, in_project: bool) -> Option<Setting> {
    let file = if in_project {
        standard::project_file(view, config_file(&view.root().join(FOLDER)))?
    } else {
        config_file(&OpenCode.folder(&view.environment)?)
    };
    // One word for all skills, or for all tools, has no place for an exception.
    let permission = &settings_in(&file)["permission"];
    if permission.is_string() || permission["skill"].is_string() {
        return None;
    }
    Some(Setting::replace(file, &["permission", "skill", &standard::declared_name(entry)], "deny"))
}

pub(super) fn diagnose(environment: &Environment) -> Diagnosis {
    let mut diagnosis = Diagnosis::new(&OpenCode, environment);
    let Some(folder) = OpenCode.folder(environment) else { return diagnosis };
    for folder in [folder, diagnosis.project.join(FOLDER)] {
        PLUGIN.check(&mut diagnosis, &plugin_file(&folder));
        for file in config::files_in(&folder) {
            if let Some(program) = server_program(&diagnosis.settings(&file)) {
                diagnosis.found_server(program, &file);
            }
        }
    }
    diagnosis
}

fn plugin_file(folder: &Path) -> PathBuf {
    folder.join("plugins").join("skillbook.js")
}

/// The file that has the server already, or else the one that the user has.
fn config_file(folder: &Path) -> PathBuf {
    let [plain, commented] = config::files_in(folder);
    let settings = settings_in(&plain);
    if commented.exists() && server_program(&settings).is_none() { commented } else { plain }
}

fn settings_in(file: &Path) -> Value {
    SettingsFile::open(file).and_then(|file| file.value()).unwrap_or_default()
}

/// Here `command` is one list, of the program and its arguments.
fn edit_server(file: &mut SettingsFile, words: Option<Vec<String>>) -> Result<(), Problem> {
    let settings = file.value()?;
    let is_ours = server_program(&settings).is_some();
    match words {
        None if is_ours => file.remove(&[SERVERS, NAME]),
        None => Ok(()),
        Some(words) if is_ours => file.set(&[SERVERS, NAME, "command"], words.into()),
        Some(words) if settings[SERVERS][NAME].is_null() => {
            file.set(&[SERVERS, NAME], json!({"type": "local", "command": words}))
        }
        Some(_) => {
            let cause = format!("another MCP server is already called `{NAME}`");
            Err(Problem::error("host-settings", cause, "rename or remove it").at(file.path()))
        }
    }
}

fn server_program(settings: &Value) -> Option<&str> {
    settings[SERVERS][NAME]["command"][0].as_str().filter(|program| command::is_ours(program))
}
