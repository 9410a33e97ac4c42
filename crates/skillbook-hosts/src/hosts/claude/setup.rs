//! Skillbook's entries in Claude Code's settings.

use std::path::{Path, PathBuf};

use serde_json::json;
use skillbook::Environment;
use skills_core::Problem;

use super::{Claude, FOLDER_VARIABLE, SKILL_TOOL};
use crate::{
    Host,
    setup::{Diagnosis, Part, Plan, hooks::Hooks, server},
};

const SERVERS: &str = "mcpServers";
const HOOKS: Hooks = Hooks {
    events: &[
        ("SessionStart", None),
        ("UserPromptSubmit", None),
        ("PostToolUse", Some(SKILL_TOOL)),
    ],
    timeout: 10,
};

/// The files that hold the hooks and the MCP servers.
struct Files {
    settings: PathBuf,
    servers: PathBuf,
}

impl Files {
    fn of_user(folder: &Path, environment: &Environment) -> Self {
        // The list of servers lies beside the folder, unless the user has moved that.
        let is_moved = environment.variable(FOLDER_VARIABLE).is_some();
        let servers_folder = environment.home().filter(|_| !is_moved).unwrap_or(folder);
        Self {
            settings: folder.join("settings.json"),
            servers: servers_folder.join(".claude.json"),
        }
    }
}

pub(super) fn set_up(plan: &mut Plan) -> Result<(), Problem> {
    let files = Files::of_user(&plan.host_folder()?, &plan.setup().environment);
    let line = plan.hook_line()?;
    plan.edit(Part::Hook, &files.settings, |file| HOOKS.edit(file, line.as_deref()))?;

    let words = plan.command(Part::Server);
    plan.edit(Part::Server, &files.servers, |file| {
        server::edit(file, SERVERS, words.as_deref(), json!({"type": "stdio"}))
    })
}

pub(super) fn diagnose(environment: &Environment) -> Diagnosis {
    let mut diagnosis = Diagnosis::new(&Claude, environment);
    let Some(folder) = Claude.folder(environment) else { return diagnosis };
    let files = Files::of_user(&folder, environment);

    let settings = diagnosis.settings(&files.settings);
    diagnosis.check_hooks(&HOOKS, &settings, &files.settings);
    if settings["disableAllHooks"] == true {
        diagnosis.found_hooks_off();
    }
    let servers = diagnosis.settings(&files.servers);
    diagnosis.check_server(SERVERS, &servers, &files.servers);
    diagnosis
}
