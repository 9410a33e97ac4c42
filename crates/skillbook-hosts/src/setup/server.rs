//! The MCP server's entry, for hosts that keep a `command` and its `args` under the server's name.

use serde_json::Value;
use skills_core::Problem;

use super::command::{self, NAME};
use crate::settings::{SettingsFile, elements, members};

/// Leaves the table `servers` with our server running `words`, or with no server of ours.
///
/// A new entry starts as the object `template`. What the user has added to an old one stays.
pub(crate) fn edit(
    file: &mut SettingsFile,
    servers: &str,
    words: Option<&[String]>,
    mut template: Value,
) -> Result<(), Problem> {
    let settings = file.value()?;
    let is_ours = program(&settings, servers).is_some();
    let Some((program, arguments)) = words.and_then(<[String]>::split_first) else {
        return if is_ours { file.remove(&[servers, NAME]) } else { Ok(()) };
    };
    if is_ours {
        add_to_lists(file, servers, &template)?;
        file.set(&[servers, NAME, "command"], program.as_str().into())?;
        return file.set(&[servers, NAME, "args"], arguments.into());
    }
    if !settings[servers][NAME].is_null() {
        let cause = format!("another MCP server is already called `{NAME}`");
        return Err(Problem::error("host-settings", cause, "rename or remove it").at(file.path()));
    }
    template["command"] = program.as_str().into();
    template["args"] = arguments.into();
    file.set(&[servers, NAME], template)
}

/// Gives an old entry what the lists of `template` have gained since it was made.
fn add_to_lists(file: &mut SettingsFile, servers: &str, template: &Value) -> Result<(), Problem> {
    let settings = file.value()?;
    for (key, list) in members(template) {
        for element in elements(list) {
            if !elements(&settings[servers][NAME][key]).any(|old| old == element) {
                file.push(&[servers, NAME, key], element.clone())?;
            }
        }
    }
    Ok(())
}

/// The program of our server in the table `servers`, if it is there.
pub(crate) fn program<'a>(settings: &'a Value, servers: &str) -> Option<&'a str> {
    settings[servers][NAME]["command"].as_str().filter(|program| command::is_ours(program))
}
