//! Where Claude Code's plugins keep their skills.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Claude;
use crate::{Host, View, hosts::manifest::Manifest, settings::elements};

/// Adds the skills of these plugins, each named as `name@marketplace`.
pub(super) fn add<'a>(view: &mut View, enabled: impl Iterator<Item = &'a str>) {
    let Some(folder) = Claude.folder(&view.environment) else { return };
    // The cache keeps old versions too, so only this file knows the live one.
    let installed = view.settings(&folder.join("plugins").join("installed_plugins.json"));
    for id in enabled {
        let Some(installation) = installation(&installed["plugins"][id], &view.project) else {
            continue;
        };
        let Some(root) = installation["installPath"].as_str().map(Path::new) else { continue };
        let mut manifest = Manifest::read(view, id, root, &[".claude-plugin"]);
        // Its folders add to the usual one.
        manifest.folders.push(root.join("skills"));
        manifest.add_to(view);
    }
}

/// This project's own installation of a plugin, or else the user's.
fn installation<'a>(listed: &'a Value, project: &[PathBuf]) -> Option<&'a Value> {
    // The first version of the file has one installation, and no list.
    let all: Vec<_> = if listed.is_object() { vec![listed] } else { elements(listed).collect() };
    let of_project = all.iter().find(|installation| is_for(installation, project));
    let of_user = all.iter().find(|installation| installation["projectPath"].is_null());
    of_project.or(of_user).copied()
}

fn is_for(installation: &Value, project: &[PathBuf]) -> bool {
    let Some(path) = installation["projectPath"].as_str() else { return false };
    dunce::canonicalize(path).is_ok_and(|path| project.contains(&path))
}
