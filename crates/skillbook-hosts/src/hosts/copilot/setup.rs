//! Skillbook's entries in Copilot CLI's settings.

use std::path::{Path, PathBuf};

use serde_json::json;
use skillbook::Environment;
use skills_core::{Entry, Problem};

use super::{Copilot, LOCAL_SETTINGS, PROJECT_SETTINGS, SETTINGS_FILE};
use crate::{
    Host, View,
    hosts::standard,
    setup::{Diagnosis, Part, Plan, Setting, flat_hooks::FlatHooks, quoting::Shell, server},
};

const SERVERS: &str = "mcpServers";
const HOOKS: FlatHooks = FlatHooks {
    events: &[
        ("userPromptSubmitted", None),
        ("postToolUse", Some("skill|view|bash|powershell")),
        ("preCompact", None),
    ],
    timeout_key: "timeoutSec",
    windows_shell: Shell::PowerShell,
};

/// The files that hold the hooks and the MCP servers.
struct Files {
    hooks: PathBuf,
    servers: PathBuf,
}

impl Files {
    fn of_user(folder: &Path) -> Self {
        let hooks = folder.join("hooks").join("skillbook.json");
        Self { hooks, servers: folder.join("mcp-config.json") }
    }

    fn of_project(root: &Path) -> Self {
        let folder = root.join(".github");
        Self { servers: folder.join("mcp.json"), ..Self::of_user(&folder) }
    }
}

pub(super) fn set_up(plan: &mut Plan) -> Result<(), Problem> {
    let files = match &plan.setup().project {
        Some(root) => Files::of_project(root),
        None => Files::of_user(&plan.host_folder()?),
    };
    let line = plan.hook_line()?;
    plan.edit(Part::Hook, &files.hooks, |file| HOOKS.edit(file, line.as_deref()))?;

    let words = plan.command(Part::Server);
    let template = json!({"type": "local", "command": "", "args": [], "tools": ["*"]});
    plan.edit(Part::Server, &files.servers, |file| {
        server::edit(file, SERVERS, words.as_deref(), template)
    })
}

pub(super) fn has_hook(folder: &Path) -> bool {
    HOOKS.are_in(&Files::of_user(folder).hooks)
}

pub(super) fn hiding(view: &View, entry: &Entry, in_project: bool) -> Option<Setting> {
    let file = if in_project {
        standard::project_file(view, LOCAL_SETTINGS)?
    } else {
        Copilot.folder(&view.environment)?.join(SETTINGS_FILE)
    };
    Some(Setting::element(file, &["disabledSkills"], standard::declared_name(entry)))
}

pub(super) fn diagnose(environment: &Environment) -> Diagnosis {
    let mut diagnosis = Diagnosis::new(&Copilot, environment);
    let Some(folder) = Copilot.folder(environment) else { return diagnosis };
    let root = diagnosis.project.clone();
    let of_user = Files::of_user(&folder);
    HOOKS.check(&mut diagnosis, &of_user.hooks);
    check_server(&mut diagnosis, &of_user.servers);

    let of_project = Files::of_project(&root);
    HOOKS.check(&mut diagnosis, &of_project.hooks);
    // It reads only the first of these two that is there.
    let shared = root.join(".mcp.json");
    check_server(&mut diagnosis, if shared.exists() { &shared } else { &of_project.servers });

    let files =
        [folder.join(SETTINGS_FILE), root.join(PROJECT_SETTINGS), root.join(LOCAL_SETTINGS)];
    let switches = files.map(|file| diagnosis.settings(&file)["disableAllHooks"].as_bool());
    if switches.into_iter().flatten().next_back() == Some(true) {
        diagnosis.found_hooks_off();
    }
    diagnosis
}

fn check_server(diagnosis: &mut Diagnosis, file: &Path) {
    let servers = diagnosis.settings(file);
    diagnosis.check_server(SERVERS, &servers, file);
}
