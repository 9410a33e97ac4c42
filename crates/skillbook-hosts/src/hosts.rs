//! The hosts, each in a folder of its own.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod manifest;
mod opencode;
mod pi;
mod standard;

use std::path::PathBuf;

use skillbook::Environment;

use crate::Host;

/// Every host that Skillbook knows.
pub const ALL: &[&dyn Host] = &[
    // One on each line.
    &claude::Claude,
    &codex::Codex,
    &gemini::Gemini,
    &opencode::OpenCode,
    &copilot::Copilot,
    &cursor::Cursor,
    &pi::Pi,
];

/// The host that is taken to have sent an event which shows no sender. The others copied its hooks.
pub(crate) const DEFAULT: &dyn Host = &claude::Claude;

/// The host with this [id](Host::id).
pub fn find(id: &str) -> Option<&'static dyn Host> {
    ALL.iter().copied().find(|host| host.id() == id)
}

/// The folder that `variable` names, or else the one called `name` in the home directory.
fn folder_in_home(environment: &Environment, variable: &str, name: &str) -> Option<PathBuf> {
    match environment.variable(variable) {
        Some(moved) => Some(environment.resolve(moved)),
        None => Some(environment.home()?.join(name)),
    }
}
