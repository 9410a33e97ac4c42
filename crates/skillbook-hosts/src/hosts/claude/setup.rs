//! Skillbook's entries in Claude Code's settings.

use std::path::{Path, PathBuf};

use serde_json::json;
use skillbook::Environment;
use skills_core::{Entry, Problem};

use super::{Claude, FOLDER_VARIABLE, events};
use crate::{
    Host, View,
    setup::{Diagnosis, Part, Plan, Setting, hooks::Hooks, is_inside, quoting::Shell, server},
    view::split_plugin,
};

const SERVERS: &str = "mcpServers";
const HOOKS: Hooks = Hooks {
    events: &[
        ("SessionStart", None),
        ("UserPromptSubmit", None),
        ("SubagentStart", None),
        ("PreToolUse", Some(events::BEFORE)),
        ("PostToolUse", Some(events::AFTER)),
    ],
    timeout: 10,
    windows_shell,
};

/// A share of the context that no description fits in, so that the listing keeps only names.
const LEAN_BUDGET: f64 = 0.00001;
/// The skills that it ships. They keep their descriptions under any budget, but not if named.
const BUNDLED: &[&str] = &[
    "claude-api",
    "code-review",
    "dataviz",
    "fewer-permission-prompts",
    "keybindings-help",
    "loop",
    "plugin-authoring",
    "run",
    "security-review",
    "simplify",
    "update-config",
    "workflow-authoring",
];

/// The files that hold the hooks and the MCP servers.
struct Files {
    settings: PathBuf,
    servers: PathBuf,
}

impl Files {
    fn of(plan: &Plan) -> Result<Self, Problem> {
        Ok(match &plan.setup().project {
            Some(root) => Self::of_project(root),
            None => Self::of_user(&plan.host_folder()?, &plan.setup().environment),
        })
    }

    fn of_project(root: &Path) -> Self {
        Self {
            settings: root.join(".claude").join("settings.json"),
            servers: root.join(".mcp.json"),
        }
    }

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

/// Git Bash, if Git is installed.
fn windows_shell(environment: &Environment) -> Shell {
    let has_git = environment.variable("CLAUDE_CODE_GIT_BASH_PATH").is_some()
        || environment.which("git").is_some()
        || Path::new(r"C:\Program Files\Git\bin\bash.exe").exists();
    if has_git { Shell::Posix } else { Shell::PowerShell }
}

pub(super) fn set_up(plan: &mut Plan) -> Result<(), Problem> {
    let files = Files::of(plan)?;
    let line = plan.hook_line()?;
    plan.edit(Part::Hook, &files.settings, |file| HOOKS.edit(file, line.as_deref()))?;

    let words = plan.command(Part::Server);
    plan.edit(Part::Server, &files.servers, |file| {
        server::edit(file, SERVERS, words.as_deref(), json!({"type": "stdio"}))
    })
}

pub(super) fn lean(plan: &Plan) -> Result<Vec<Setting>, Problem> {
    let file = Files::of(plan)?.settings;
    let mut settings = vec![Setting::replace(&file, &["skillListingBudgetFraction"], LEAN_BUDGET)];
    for name in BUNDLED {
        settings.push(Setting::unless_set(&file, &["skillOverrides", name], "name-only"));
    }
    Ok(settings)
}

pub(super) fn hiding(view: &View, entry: &Entry, in_project: bool) -> Option<Setting> {
    // It ignores an override of a plugin's skill.
    let (None, name) = split_plugin(entry) else { return None };
    let file = if in_project {
        // The user's own file, and not the team's.
        let file = view.root().join(".claude").join("settings.local.json");
        is_inside(&file, view.root()).then_some(file)?
    } else {
        Claude.folder(&view.environment)?.join("settings.json")
    };
    Some(Setting::replace(file, &["skillOverrides", name], "off"))
}

pub(super) fn diagnose(environment: &Environment) -> Diagnosis {
    let mut diagnosis = Diagnosis::new(&Claude, environment);
    let Some(folder) = Claude.folder(environment) else { return diagnosis };
    let mut are_hooks_off = false;
    for files in [Files::of_user(&folder, environment), Files::of_project(&diagnosis.project)] {
        let settings = diagnosis.settings(&files.settings);
        diagnosis.check_hooks(&HOOKS, &settings, &files.settings);
        are_hooks_off = settings["disableAllHooks"].as_bool().unwrap_or(are_hooks_off);
        let servers = diagnosis.settings(&files.servers);
        diagnosis.check_server(SERVERS, &servers, &files.servers);
    }
    if are_hooks_off {
        diagnosis.found_hooks_off();
    }
    diagnosis
}
