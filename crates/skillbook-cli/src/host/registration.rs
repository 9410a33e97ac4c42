//! Skillbook's entries in a host's settings: where they are, and how they are told from others.

mod hooks;
mod layout;
mod server;

use std::path::{Path, PathBuf};

use jsonc_parser::cst::{CstObject, CstRootNode};
use serde_json::Value;
use skillbook::Environment;
use skills_core::Problem;

pub(crate) use self::{hooks::edit as edit_hooks, server::edit as edit_server};
use super::{Host, claude, items, settings_file::SettingsFile};

/// The MCP server's name, and the program's usual one.
const NAME: &str = "skillbook";

/// The two files of one host.
pub(crate) struct Registration {
    pub(crate) hooks_file: PathBuf,
    pub(crate) server_file: PathBuf,
}

impl Registration {
    pub(crate) fn of(host: Host, environment: &Environment) -> Result<Self, Problem> {
        let homeless = || Problem::error("no-home", "there is no home directory", "set HOME");
        let folder = host.folder(environment).ok_or_else(homeless)?;
        let (hooks_file, server_file) = match host {
            Host::Codex => (folder.join("hooks.json"), folder.join("config.toml")),
            Host::Claude => {
                let is_moved = environment.variable(claude::FOLDER_VARIABLE).is_some();
                let beside = environment.home().filter(|_| !is_moved).unwrap_or(&folder);
                (folder.join("settings.json"), beside.join(".claude.json"))
            }
        };
        Ok(Self { hooks_file, server_file })
    }
}

/// The events that the hook is registered for, each with its matcher.
pub(crate) fn events(host: Host) -> &'static [(&'static str, Option<&'static str>)] {
    const ALL: [(&str, Option<&str>); 3] =
        [("SessionStart", None), ("UserPromptSubmit", None), ("PostToolUse", Some("Skill"))];
    // Codex has no tool that loads a skill.
    if host == Host::Claude { &ALL } else { &ALL[..2] }
}

/// Our hook for `event`: the positions of its group and of itself, and its command's words.
pub(crate) fn hook(settings: &Value, event: &str) -> Option<(usize, usize, Vec<String>)> {
    items(&settings["hooks"][event]).enumerate().find_map(|(group, hooks)| {
        let mut hooks = items(&hooks["hooks"]).enumerate();
        hooks.find_map(|(position, hook)| Some((group, position, hook_words(hook)?)))
    })
}

/// The program of our MCP server.
pub(crate) fn server(settings: &Value, host: Host) -> Option<&str> {
    settings[server::table(host)][NAME]["command"].as_str().filter(|program| is_ours(program))
}

/// The words of a hook's command, if it runs `skillbook hook` and nothing else.
fn hook_words(hook: &Value) -> Option<Vec<String>> {
    let words = shlex::split(hook["command"].as_str()?)?;
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    (is_ours(words.first()?) && has(&["hook"]) && !has(&["|", "||", "&&", ";"])).then_some(words)
}

/// A distribution may give the program another name.
fn is_ours(program: &str) -> bool {
    let Some(name) = Path::new(program).file_stem() else { return false };
    name == NAME || std::env::current_exe().is_ok_and(|own| own.file_stem() == Some(name))
}

/// A JSON file's top level, which is made if the file is empty.
fn top_level(file: &SettingsFile, root: &CstRootNode) -> Result<CstObject, Problem> {
    root.object_value_or_create().ok_or_else(|| file.invalid("this is not a JSON object"))
}

/// The object `key` of the top level, if there is such a key.
fn section(file: &SettingsFile, top: &CstObject, key: &str) -> Result<Option<CstObject>, Problem> {
    let Some(member) = top.get(key) else { return Ok(None) };
    member.object_value().map(Some).ok_or_else(|| file.invalid(format!("`{key}` is not an object")))
}

/// Removes a list or an object that we emptied, unless it holds a comment.
fn prune(parent: &CstObject, key: &str) {
    let Some(member) = parent.get(key) else { return };
    let text = member.value().map(|value| value.to_string()).unwrap_or_default();
    if text.chars().all(|c| c.is_whitespace() || "[]{}".contains(c)) {
        layout::remove(member);
    }
}
