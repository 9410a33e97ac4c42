//! Puts the MCP server into a host's settings, or takes it out.

use serde_json::json;
use skills_core::Problem;
use toml_edit::{Array, Item, Table, value};

use super::{NAME, layout, prune, section, server, top_level};
use crate::host::{
    Host,
    settings_file::{self, SettingsFile},
};

/// Codex withholds these from a server unless asked, and the hook must find the same folders.
const FORWARDED: [&str; 6] = [
    "CODEX_HOME",
    "HF_HOME",
    "HF_HUB_CACHE",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
];

/// The key that a host lists its servers under.
pub(super) fn table(host: Host) -> &'static str {
    match host {
        Host::Claude => "mcpServers",
        Host::Codex => "mcp_servers",
    }
}

/// The file's text with our server running a program with arguments, or with no server of ours.
///
/// What the user has added to our entry stays.
pub(crate) fn edit(
    file: &SettingsFile,
    host: Host,
    command: Option<(&str, &[String])>,
) -> Result<String, Problem> {
    let settings = settings_file::read(&file.path)?;
    let (entry, is_ours) = (&settings[table(host)][NAME], server(&settings, host).is_some());
    let is_done = match command {
        None => !is_ours,
        Some(_) if !entry.is_null() && !is_ours => {
            let cause = format!("another MCP server is already called `{NAME}`");
            return Err(
                Problem::error("host-settings", cause, "rename or remove it").at(&file.path)
            );
        }
        Some((program, arguments)) => {
            entry["command"] == program && entry["args"] == json!(arguments)
        }
    };
    match is_done {
        true => Ok(file.text.clone()),
        false if file.is_toml() => in_toml(file, table(host), command),
        false => in_json(file, table(host), command),
    }
}

fn in_json(
    file: &SettingsFile,
    key: &str,
    command: Option<(&str, &[String])>,
) -> Result<String, Problem> {
    let root = file.json(&file.text)?;
    let top = top_level(file, &root)?;
    let servers = section(file, &top, key)?;
    let Some((program, arguments)) = command else {
        if let Some(entry) = servers.and_then(|servers| servers.get(NAME)) {
            layout::remove(entry);
        }
        prune(&top, key);
        return Ok(root.to_string());
    };

    let new = json!({"type": "stdio", "command": program, "args": arguments});
    let Some(servers) = servers else {
        return Ok(layout::with_member(&root, &top, key, json!({NAME: new})));
    };
    let Some(entry) = servers.object_value(NAME) else {
        return Ok(layout::with_member(&root, &servers, NAME, new));
    };
    for key in ["command", "args"] {
        let value = layout::input(new[key].clone());
        match entry.get(key) {
            Some(old) => old.set_value(value),
            None => drop(entry.append(key, value)),
        }
    }
    Ok(root.to_string())
}

fn in_toml(
    file: &SettingsFile,
    key: &str,
    command: Option<(&str, &[String])>,
) -> Result<String, Problem> {
    let mut document = file.toml()?;
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = document.entry(key).or_insert(Item::Table(implicit));
    let is_inline = servers.is_inline_table();
    let not_a_table = || file.invalid(format!("`{key}` is not a table"));
    let servers = servers.as_table_like_mut().ok_or_else(not_a_table)?;
    let mut above = String::new();
    if let Some((program, arguments)) = command {
        let is_new = !servers.contains_key(NAME);
        let empty =
            if is_inline { value(toml_edit::InlineTable::new()) } else { toml_edit::table() };
        let entry = servers.entry(NAME).or_insert(empty);
        entry["command"] = value(program);
        entry["args"] = value(Array::from_iter(arguments));
        if is_new {
            entry["env_vars"] = value(Array::from_iter(FORWARDED));
        }
    } else if let Some(Item::Table(removed)) = servers.remove(NAME) {
        // The comments above a table belong to it, and are the user's.
        above += removed.decor().prefix().and_then(|text| text.as_str()).unwrap_or_default();
    }
    if above.contains('#') {
        document.set_trailing(above + document.trailing().as_str().unwrap_or_default());
    }
    let text = document.to_string();
    Ok(if file.text.contains("\r\n") {
        text.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        text
    })
}
