//! What the hosts have in common that read skills as the Agent Skills specification has them.

use std::{
    iter,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use serde_json::Value;
use skillbook::{Environment, Switch};
use skills_core::{Entry, Problem, ResourcePath};

use super::codex;
use crate::{
    View,
    hook::EventKind,
    settings::elements,
    setup::{Plan, is_inside},
};

/// Adds a folder for all projects, from which the host loads skills itself.
pub(super) fn add_user_folder(view: &mut View, folder: PathBuf) {
    view.options.user_folders.push(folder.clone());
    view.own_folders.push(folder);
}

/// Adds `name/skills` in the home directory.
pub(super) fn add_home_folder(view: &mut View, name: &str) {
    if let Some(home) = view.environment.home() {
        add_user_folder(view, home.join(name).join("skills"));
    }
}

/// Adds `name/skills` in each directory from the project's root down to the working one.
pub(super) fn add_project_folder(view: &mut View, name: &str) {
    let folder = Path::new(name).join("skills");
    view.own_folders.extend(view.project.iter().map(|directory| directory.join(&folder)));
    view.options.project_folders.push(folder);
}

/// Adds a folder that a project's own settings name, unless the path leads out of the project.
pub(super) fn add_folder_inside_project(view: &mut View, path: &str) {
    if let Ok(inside) = ResourcePath::new(path) {
        view.own_folders.push(view.environment.resolve(inside.as_str()));
        view.options.project_folders.push(inside.as_str().into());
    }
}

/// Sets the host's switches. What Codex ships is always off, being written for its own tools.
pub(super) fn set_switches(
    view: &mut View,
    switch: impl Fn(&Entry) -> Switch + Send + Sync + 'static,
) {
    let of_codex = codex::bundled_folder(&view.environment);
    view.options.switches = Some(Arc::new(move |entry| match (entry.path(), &of_codex) {
        (Some(path), Some(folder)) if path.starts_with(folder) => Switch::Off,
        _ => switch(entry),
    }));
}

/// The names under which a host's settings may list a skill. Most go by the frontmatter's.
pub(super) fn names(entry: &Entry) -> impl Iterator<Item = &str> {
    iter::once(entry.name().as_str()).chain(entry.meta().aliases.iter().map(String::as_str))
}

/// The texts in a list of settings.
pub(super) fn texts(list: &Value) -> impl Iterator<Item = &str> {
    elements(list).filter_map(Value::as_str)
}

/// A path from a settings file, which may start with `~/` or be relative to `base`.
pub(super) fn expand(path: &str, base: &Path, environment: &Environment) -> PathBuf {
    match (path.strip_prefix("~/"), environment.home()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => base.join(path),
    }
}

/// Whether a variable is set to `true` or `1`.
pub(super) fn is_set(environment: &Environment, variable: &str) -> bool {
    let value = environment.variable(variable);
    value.is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
}

/// Whether `path` lies in the working directory, where a host's model may read without asking.
pub(super) fn is_in_working_dir(view: &View, path: &Path) -> bool {
    let (Some(here), Ok(real)) = (view.project.last(), dunce::canonicalize(path)) else {
        return false;
    };
    real.starts_with(here)
}

/// Whether the host has found this very skill, in its category or not, and no other one in its
/// place. This blocks.
pub(super) fn has_only_copy(view: &View, entry: &Entry) -> bool {
    let in_category = entry.qualified_name();
    let mut has_copy = false;
    for folder in &view.own_folders {
        for place in [entry.name().as_str(), &in_category] {
            let file = folder.join(place).join("SKILL.md");
            if crate::view::is_copy(entry, &file) {
                if view.scanned.is_some_and(|scanned| has_changed_since(&file, scanned)) {
                    return false;
                }
                has_copy = true;
            } else if file.exists() {
                return false;
            }
        }
    }
    has_copy
}

/// A file that was copied or unpacked may have kept an earlier time of modification.
fn has_changed_since(file: &Path, time: SystemTime) -> bool {
    let Ok(found) = file.metadata() else { return true };
    [found.modified(), found.created()].into_iter().flatten().any(|changed| changed > time)
}

/// The skill's frontmatter, if it needs no repair, and has a description and the folder's name.
///
/// Hosts skip other skills, or know them by another name than Skillbook does. This blocks.
pub(super) fn sound_frontmatter(entry: &Entry) -> Option<Value> {
    let text = String::from_utf8(entry.source().ok()?).ok()?;
    let mut lines = text.lines();
    if lines.next()? != "---" {
        return None;
    }
    let yaml: Vec<&str> = lines.take_while(|line| *line != "---").collect();
    let frontmatter: Value = serde_yaml::from_str(&yaml.join("\n")).ok()?;
    let is_sound =
        frontmatter["name"] == entry.name().as_str() && frontmatter["description"].is_string();
    is_sound.then_some(frontmatter)
}

/// The name by which a host knows a skill: the frontmatter's, or else the folder's.
pub(super) fn declared_name(entry: &Entry) -> String {
    let frontmatter = crate::view::frontmatter(entry.text());
    frontmatter["name"].as_str().unwrap_or(entry.name()).to_owned()
}

/// The folder of the files that a set-up edits: `in_project` of the project, or the host's own.
pub(super) fn setup_folder(plan: &Plan, in_project: &str) -> Result<PathBuf, Problem> {
    match &plan.setup().project {
        Some(root) => Ok(root.join(in_project)),
        None => plan.host_folder(),
    }
}

/// A path from the project's root, unless a link leads it out of the project.
pub(super) fn project_file(view: &View, path: impl AsRef<Path>) -> Option<PathBuf> {
    let file = view.root().join(path);
    is_inside(&file, view.root()).then_some(file)
}

/// The event of a call of the host's tool for skills, with this argument.
pub(super) fn skill_loaded(name: &Value) -> Option<EventKind> {
    Some(EventKind::SkillLoaded(name.as_str()?.to_owned()))
}

/// The event of a call of the host's tool for files, with this argument.
pub(super) fn file_read(path: &Value) -> Option<EventKind> {
    Some(EventKind::FilesRead(vec![path.as_str()?.into()]))
}
