//! Skillbook's entries in Codex's settings.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use skillbook::Environment;
use skills_core::{Entry, Problem};

use super::{Codex, skills, trust};
use crate::{
    Host, View,
    setup::{
        Diagnosis, Part, Plan, Setting,
        hooks::{self, Hooks},
        quoting::Shell,
        server,
    },
};

pub(super) const HOOKS_FILE: &str = "hooks.json";
const CONFIG_FILE: &str = "config.toml";
const SERVERS: &str = "mcp_servers";
const HOOKS: Hooks = Hooks {
    events: &[
        ("SessionStart", None),
        ("UserPromptSubmit", None),
        ("SubagentStart", None),
        ("PostToolUse", Some("Bash")),
    ],
    timeout: 10,
    windows_shell: |_| Shell::PowerShell,
};

/// Codex withholds these from a server unless asked, and it must find the hook's folders and state.
const FORWARDED: &[&str] = &[
    "CODEX_HOME",
    "HF_HOME",
    "HF_HUB_CACHE",
    "PGDATABASE",
    "PGHOST",
    "PGPASSFILE",
    "PGPASSWORD",
    "PGPORT",
    "PGSSLMODE",
    "PGSSLROOTCERT",
    "PGUSER",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
];

/// The folder whose files `plan` edits.
fn folder(plan: &Plan) -> Result<PathBuf, Problem> {
    match &plan.setup().project {
        Some(root) => Ok(root.join(".codex")),
        None => plan.host_folder(),
    }
}

pub(super) fn set_up(plan: &mut Plan) -> Result<(), Problem> {
    let folder = folder(plan)?;
    let line = plan.hook_line()?;
    plan.edit(Part::Hook, &folder.join(HOOKS_FILE), |file| HOOKS.edit(file, line.as_deref()))?;

    let words = plan.command(Part::Server);
    let template = json!({"command": "", "args": [], "env_vars": FORWARDED});
    plan.edit(Part::Server, &folder.join(CONFIG_FILE), |file| {
        server::edit(file, SERVERS, words.as_deref(), template)
    })
}

/// The listing goes altogether. `$name` still expands, and a pointer has the skill's path.
pub(super) fn lean(plan: &Plan) -> Result<Vec<Setting>, Problem> {
    let file = folder(plan)?.join(CONFIG_FILE);
    Ok(vec![Setting::replace(file, &["skills", "include_instructions"], false)])
}

/// Only the user's own file can switch a skill off, so in one project that takes the skill's path.
pub(super) fn hiding(view: &View, entry: &Entry, in_project: bool) -> Option<Setting> {
    let rule = if in_project {
        let path = entry.path().filter(|path| path.starts_with(view.root()))?;
        json!({"path": path.to_str()?, "enabled": false})
    } else {
        json!({"name": skills::name_of(entry), "enabled": false})
    };
    let file = Codex.folder(&view.environment)?.join(CONFIG_FILE);
    Some(Setting::element(file, &["skills", "config"], rule))
}

pub(super) fn diagnose(environment: &Environment) -> Diagnosis {
    let mut diagnosis = Diagnosis::new(&Codex, environment);
    let Some(of_user) = Codex.folder(environment) else { return diagnosis };
    let users_config = diagnosis.settings(&of_user.join(CONFIG_FILE));
    for folder in [of_user, diagnosis.project.join(".codex")] {
        let hooks_file = folder.join(HOOKS_FILE);
        let registered = diagnosis.settings(&hooks_file);
        diagnosis.check_hooks(&HOOKS, &registered, &hooks_file);
        diagnosis.problems.extend(untrusted(&users_config, &registered, &hooks_file));

        let config_file = folder.join(CONFIG_FILE);
        let config = diagnosis.settings(&config_file);
        diagnosis.check_server(SERVERS, &config, &config_file);
    }
    if users_config["features"]["hooks"] == false {
        diagnosis.found_hooks_off();
    }
    diagnosis
}

/// The problem of the hooks in `file` that Codex skips, if it skips any.
fn untrusted(config: &Value, registered: &Value, file: &Path) -> Option<Problem> {
    let mut events = Vec::new();
    for &(event, _) in HOOKS.events {
        if let Some(hook) = hooks::find(registered, event).first()
            && !trust::is_trusted(config, file, event, hook)
        {
            events.push(event);
        }
    }
    if events.is_empty() {
        return None;
    }
    let cause = format!("Codex skips a hook that is new, changed or off: {}", events.join(", "));
    let help = "start Codex, and trust it under /hooks";
    Some(Problem::warning("hook-untrusted", cause, help).at(file))
}
