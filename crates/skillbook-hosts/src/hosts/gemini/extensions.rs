//! Where Gemini CLI's extensions keep their skills, which have no prefix to their names.

use std::{fs, path::Path};

use serde_json::Value;

use crate::{View, hosts::standard};

/// Adds the skills of the extensions that are enabled in the working directory.
pub(super) fn add(view: &mut View, folder: &Path) {
    let extensions = folder.join("extensions");
    let enablement = view.settings(&extensions.join("extension-enablement.json"));
    let installed = fs::read_dir(&extensions).into_iter().flatten().flatten();
    let mut roots: Vec<_> = installed.map(|entry| entry.path()).collect();
    roots.sort();
    for root in roots {
        let manifest = view.settings(&root.join("gemini-extension.json"));
        if let Some(name) = manifest["name"].as_str()
            && is_enabled(&enablement[name]["overrides"], view.environment.working_dir())
        {
            standard::add_user_folder(view, root.join("skills"));
        }
    }
}

/// A rule is a directory, with `!` before it to disable, and `*` after it to take in those below.
fn is_enabled(rules: &Value, directory: &Path) -> bool {
    let applying = standard::texts(rules).filter(|rule| {
        let place = rule.trim_start_matches('!');
        match place.strip_suffix('*') {
            Some(top) => directory.starts_with(top),
            None => directory == Path::new(place),
        }
    });
    applying.last().is_none_or(|rule| !rule.starts_with('!'))
}
