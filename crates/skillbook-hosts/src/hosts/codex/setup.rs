//! Skillbook's entries in Codex's settings.

use serde_json::{Value, json};
use skillbook::Environment;
use skills_core::Problem;

use super::Codex;
use crate::{
    Host,
    settings::members,
    setup::{
        Diagnosis, Part, Plan,
        hooks::{self, Hooks, Registered},
        server,
    },
};

const HOOKS_FILE: &str = "hooks.json";
const CONFIG_FILE: &str = "config.toml";
const SERVERS: &str = "mcp_servers";
const HOOKS: Hooks =
    Hooks { events: &[("SessionStart", None), ("UserPromptSubmit", None)], timeout: 10 };

/// Codex withholds these from a server unless asked, and the hook must find the same folders.
const FORWARDED: &[&str] = &[
    "CODEX_HOME",
    "HF_HOME",
    "HF_HUB_CACHE",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
];

pub(super) fn set_up(plan: &mut Plan) -> Result<(), Problem> {
    let folder = plan.host_folder()?;
    let line = plan.hook_line()?;
    plan.edit(Part::Hook, &folder.join(HOOKS_FILE), |file| HOOKS.edit(file, line.as_deref()))?;

    let words = plan.command(Part::Server);
    let template = json!({"command": "", "args": [], "env_vars": FORWARDED});
    plan.edit(Part::Server, &folder.join(CONFIG_FILE), |file| {
        server::edit(file, SERVERS, words.as_deref(), template)
    })
}

pub(super) fn diagnose(environment: &Environment) -> Diagnosis {
    let mut diagnosis = Diagnosis::new(&Codex, environment);
    let Some(folder) = Codex.folder(environment) else { return diagnosis };
    let hooks_file = folder.join(HOOKS_FILE);
    let config_file = folder.join(CONFIG_FILE);
    let registered = diagnosis.settings(&hooks_file);
    let config = diagnosis.settings(&config_file);

    diagnosis.check_hooks(&HOOKS, &registered, &hooks_file);
    for &(event, _) in HOOKS.events {
        if let Some(hook) = hooks::find(&registered, event).first()
            && !is_trusted(&config, event, hook)
        {
            let cause = format!("Codex does not run the {event} hook until you trust it");
            let help = "start Codex, and trust it under /hooks";
            diagnosis
                .problems
                .push(Problem::warning("hook-untrusted", cause, help).at(&hooks_file));
        }
    }
    if config["features"]["hooks"] == false {
        diagnosis.found_hooks_off();
    }
    diagnosis.check_server(SERVERS, &config, &config_file);
    diagnosis
}

/// Whether Codex has recorded trust in the hook at this position.
fn is_trusted(config: &Value, event: &str, hook: &Registered) -> bool {
    let end = format!("{HOOKS_FILE}:{}:{}:{}", event.to_lowercase(), hook.group, hook.position);
    members(&config["hooks"]["state"]).any(|(key, state)| {
        key.replace('_', "").ends_with(&end) && state["trusted_hash"].is_string()
    })
}
