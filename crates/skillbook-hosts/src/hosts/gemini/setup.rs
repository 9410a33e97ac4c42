//! Skillbook's entries in Gemini CLI's settings.

use std::path::Path;

use serde_json::json;
use skillbook::Environment;
use skills_core::{Entry, Problem};

use super::{FOLDER, Gemini, SETTINGS_FILE};
use crate::{
    Host, View,
    hosts::standard,
    setup::{
        Diagnosis, Part, Plan, Setting, command,
        hooks::{self, Hooks},
        quoting::Shell,
        server,
    },
};

const SERVERS: &str = "mcpServers";
const HOOKS: Hooks = Hooks {
    events: &[
        ("SessionStart", None),
        ("BeforeAgent", None),
        ("AfterTool", Some("^(activate_skill|read_file|run_shell_command)$")),
        ("PreCompress", Some("manual")),
    ],
    // In milliseconds.
    timeout: 10_000,
    windows_shell: |_| Shell::PowerShell,
};

pub(super) fn set_up(plan: &mut Plan) -> Result<(), Problem> {
    let settings = standard::setup_folder(plan, FOLDER)?.join(SETTINGS_FILE);
    let line = plan.hook_line()?;
    plan.edit(Part::Hook, &settings, |file| HOOKS.edit(file, line.as_deref()))?;

    let words = plan.command(Part::Server);
    plan.edit(Part::Server, &settings, |file| {
        server::edit(file, SERVERS, words.as_deref(), json!({}))
    })
}

pub(super) fn has_hook(folder: &Path) -> bool {
    hooks::are_in(&folder.join(SETTINGS_FILE))
}

pub(super) fn hiding(view: &View, entry: &Entry, in_project: bool) -> Option<Setting> {
    let file = if in_project {
        standard::project_file(view, Path::new(FOLDER).join(SETTINGS_FILE))?
    } else {
        Gemini.folder(&view.environment)?.join(SETTINGS_FILE)
    };
    Some(Setting::element(file, &["skills", "disabled"], standard::declared_name(entry)))
}

pub(super) fn diagnose(environment: &Environment) -> Diagnosis {
    let mut diagnosis = Diagnosis::new(&Gemini, environment);
    let Some(folder) = Gemini.folder(environment) else { return diagnosis };
    let mut are_hooks_off = false;
    for folder in [folder, diagnosis.project.join(FOLDER)] {
        let file = folder.join(SETTINGS_FILE);
        let settings = diagnosis.settings(&file);
        diagnosis.check_hooks(&HOOKS, &settings, &file);
        diagnosis.check_server(SERVERS, &settings, &file);

        let mut disabled = standard::texts(&settings["hooksConfig"]["disabled"]);
        are_hooks_off |= disabled.any(command::is_hook_line);
        are_hooks_off |= settings["hooksConfig"]["enabled"] == false;
    }
    if are_hooks_off {
        diagnosis.found_hooks_off();
    }
    diagnosis
}
