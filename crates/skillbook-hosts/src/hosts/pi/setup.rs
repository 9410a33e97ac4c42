//! Skillbook's extension for pi, and its entry in pi's list of MCP servers.

use std::path::{Path, PathBuf};

use serde_json::json;
use skillbook::Environment;
use skills_core::{Entry, Layer, Problem};

use super::{FOLDER, Pi, SETTINGS_FILE};
use crate::{
    Host, View,
    hosts::standard,
    setup::{Diagnosis, Part, Plan, Setting, script::Script, server},
};

const EXTENSION: Script = Script { template: include_str!("extension.ts") };
const SERVERS_FILE: &str = "mcp.json";
const SERVERS: &str = "mcpServers";

pub(super) fn set_up(plan: &mut Plan) -> Result<(), Problem> {
    let folder = standard::setup_folder(plan, FOLDER)?;
    EXTENSION.set_up(plan, &extension_file(&folder))?;

    let words = plan.command(Part::Server);
    // Otherwise the model reaches the tools only through scripts.
    let template = json!({"command": "", "args": [], "exposure": "direct"});
    plan.edit(Part::Server, &folder.join(SERVERS_FILE), |file| {
        server::edit(file, SERVERS, words.as_deref(), template)
    })
}

pub(super) fn has_hook(folder: &Path) -> bool {
    Script::is_at(&extension_file(folder))
}

/// The user's settings hold only for the user's skills, and a project's only for the project's.
pub(super) fn hiding(view: &View, entry: &Entry, in_project: bool) -> Option<Setting> {
    if in_project != (entry.layer == Layer::Project) {
        return None;
    }
    let file = if in_project {
        standard::project_file(view, Path::new(FOLDER).join(SETTINGS_FILE))?
    } else {
        Pi.folder(&view.environment)?.join(SETTINGS_FILE)
    };
    Some(Setting::element(file, &["skills"], format!("!{}", entry.name())))
}

pub(super) fn diagnose(environment: &Environment) -> Diagnosis {
    let mut diagnosis = Diagnosis::new(&Pi, environment);
    let Some(folder) = Pi.folder(environment) else { return diagnosis };
    // Other programs are called `pi` too.
    diagnosis.is_installed = folder.is_dir();
    for folder in [folder, diagnosis.project.join(FOLDER)] {
        EXTENSION.check(&mut diagnosis, &extension_file(&folder));
        let file = folder.join(SERVERS_FILE);
        let servers = diagnosis.settings(&file);
        diagnosis.check_server(SERVERS, &servers, &file);
    }
    diagnosis
}

fn extension_file(folder: &Path) -> PathBuf {
    folder.join("extensions").join("skillbook.ts")
}
