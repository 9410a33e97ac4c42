//! OpenCode's folders and switches.

use std::{
    path::Path,
    time::{Duration, SystemTime},
};

use skillbook::{Environment, Switch};
use skills_core::Entry;

use super::{FOLDER, config, permissions::Permissions};
use crate::{View, hosts::standard};

/// The plugin sets this to when it was loaded, in milliseconds since 1970.
const STARTED_VARIABLE: &str = "SKILLBOOK_OPENCODE_STARTED";

pub(super) fn read(view: &mut View) {
    view.scanned = started(&view.environment);
    let refused = refused_folders(&view.environment);
    for name in [".claude", ".agents"].into_iter().filter(|name| !refused.contains(name)) {
        standard::add_home_folder(view, name);
        standard::add_project_folder(view, name);
    }
    for folder in config::user_folders(&view.environment) {
        standard::add_user_folder(view, folder.join("skills"));
        standard::add_user_folder(view, folder.join("skill"));
    }
    standard::add_project_folder(view, FOLDER);
    view.options.project_folders.push([FOLDER, "skill"].iter().collect());

    let config = config::read(view);
    for path in standard::texts(&config.of_user["skills"]["paths"]) {
        let path = standard::expand(path, view.environment.working_dir(), &view.environment);
        standard::add_user_folder(view, path);
    }
    // A project arrives with a clone, so its file names only folders inside it.
    for path in standard::texts(&config.merged["skills"]["paths"]) {
        standard::add_folder_inside_project(view, path);
    }

    let permissions = Permissions::read(view, &config.merged);
    standard::set_switches(view, move |entry| {
        if refused.iter().any(|name| is_under(entry, name)) {
            Switch::Off
        } else if standard::names(entry).any(|name| permissions.denies(name)) {
            // The user can still run it as a command.
            Switch::UserOnly
        } else {
            Switch::On
        }
    });
}

/// It finds a skill in a category's folder too.
pub(super) fn can_load(view: &View, entry: &Entry) -> bool {
    standard::has_only_copy(view, entry) && standard::sound_frontmatter(entry).is_some()
}

/// One process has many sessions, and scans its folders once for all of them.
fn started(environment: &Environment) -> Option<SystemTime> {
    let milliseconds = environment.variable(STARTED_VARIABLE)?.to_str()?.parse().ok()?;
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(milliseconds))
}

/// The other agents' folders whose skills the user has told it to leave alone.
fn refused_folders(environment: &Environment) -> &'static [&'static str] {
    let is_set = |variable| standard::is_set(environment, variable);
    if is_set("OPENCODE_DISABLE_EXTERNAL_SKILLS") {
        &[".claude", ".agents"]
    } else if is_set("OPENCODE_DISABLE_CLAUDE_CODE")
        || is_set("OPENCODE_DISABLE_CLAUDE_CODE_SKILLS")
    {
        &[".claude"]
    } else {
        &[]
    }
}

/// Whether the skill lies in a folder `name/skills`.
fn is_under(entry: &Entry, name: &str) -> bool {
    let skills = Path::new(name).join("skills");
    entry.path().is_some_and(|path| path.ancestors().any(|folder| folder.ends_with(&skills)))
}
