//! Skillbook's entries in Cursor's settings.

use std::path::Path;

use serde_json::json;
use skillbook::Environment;
use skills_core::Problem;

use super::{Cursor, FOLDER};
use crate::{
    Host,
    hosts::standard,
    setup::{Diagnosis, Part, Plan, flat_hooks::FlatHooks, quoting::Shell, server},
};

const HOOKS_FILE: &str = "hooks.json";
const SERVERS_FILE: &str = "mcp.json";
const SERVERS: &str = "mcpServers";
const HOOKS: FlatHooks = FlatHooks {
    events: &[
        ("sessionStart", None),
        ("beforeSubmitPrompt", None),
        ("postToolUse", Some("^(Read|Shell)$")),
        ("preCompact", None),
    ],
    timeout_key: "timeout",
    windows_shell: Shell::HelpedPowerShell,
};

pub(super) fn set_up(plan: &mut Plan) -> Result<(), Problem> {
    let folder = standard::setup_folder(plan, FOLDER)?;
    let line = plan.hook_line()?;
    plan.edit(Part::Hook, &folder.join(HOOKS_FILE), |file| HOOKS.edit(file, line.as_deref()))?;

    let words = plan.command(Part::Server);
    plan.edit(Part::Server, &folder.join(SERVERS_FILE), |file| {
        server::edit(file, SERVERS, words.as_deref(), json!({"type": "stdio"}))
    })
}

pub(super) fn has_hook(folder: &Path) -> bool {
    HOOKS.are_in(&folder.join(HOOKS_FILE))
}

pub(super) fn diagnose(environment: &Environment) -> Diagnosis {
    let mut diagnosis = Diagnosis::new(&Cursor, environment);
    diagnosis.is_installed |= environment.which("cursor-agent").is_some();
    let Some(folder) = Cursor.folder(environment) else { return diagnosis };
    diagnosis.is_installed |= folder.is_dir();
    for folder in [folder, diagnosis.project.join(FOLDER)] {
        HOOKS.check(&mut diagnosis, &folder.join(HOOKS_FILE));
        let file = folder.join(SERVERS_FILE);
        let servers = diagnosis.settings(&file);
        diagnosis.check_server(SERVERS, &servers, &file);
    }
    diagnosis
}
