//! What in a change reaches beyond text that a model reads on demand, and so always needs a yes.

use std::collections::BTreeSet;

use serde_json::Value;
use skills_core::{Skill, format};

/// Some hosts run or permit what these keys say.
const ACTIVE_KEYS: [&str; 2] = ["allowed-tools", "hooks"];
const PROSE: [&str; 6] = ["md", "markdown", "txt", "rst", "csv", "tsv"];
/// Elsewhere than in [`REFERENCE_FOLDERS`], such a file may be a manifest that names commands.
const DATA: [&str; 5] = ["json", "yaml", "yml", "toml", "xml"];
const REFERENCE_FOLDERS: [&str; 4] = ["assets", "examples", "references", "templates"];
/// Hosts run or load what these folders hold, whatever its name.
const ACTIVE_FOLDERS: [&str; 5] = ["agents", "bin", "commands", "hooks", "scripts"];

/// A warning for each such thing that `new` has, and `old` had not.
pub(super) fn of_skill(new: &Skill, old: Option<&Skill>) -> Vec<String> {
    let name = new.name();
    let mut warnings = Vec::new();
    for key in ACTIVE_KEYS {
        let values = values_of(new, key);
        if !values.is_empty() && old.is_none_or(|old| values_of(old, key) != values) {
            warnings.push(format!("{name} sets `{key}`, which some hosts act on."));
        }
    }
    if gains_command(new.text(), old.map_or("", Skill::text)) {
        warnings.push(format!("{name} gains a !`command`, which some hosts run on loading it."));
    }
    // An always-on skill that lacks a requirement is off, until that requirement is dropped.
    let was_on = |old: &Skill| old.meta().always && old.meta().requires == new.meta().requires;
    if new.meta().always && !old.is_some_and(was_on) {
        warnings.push(format!("{name} becomes always-on, so its body goes into every prompt."));
    } else if new.meta().always && old.is_some_and(|old| old.body() != new.body()) {
        warnings.push(format!("{name} is always-on, so its new body goes into every prompt."));
    }
    warnings
}

/// The warning for writing `new` to a bundled file, if it is more than a document.
pub(super) fn of_file(path: &str, new: &str, old: &str, is_executable: bool) -> Option<String> {
    if is_executable || new.starts_with("#!") || !is_document(&path.to_lowercase()) {
        return Some(format!("{path} may be a script, which an agent or its host can run."));
    }
    gains_command(new, old).then(|| format!("{path} gains a !`command`, which some hosts run."))
}

/// Scripts have too many forms to list, so it is the harmless files that are known.
fn is_document(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let top = path.split_once('/').map_or("", |(top, _)| top);
    let is_data = DATA.contains(&extension) && REFERENCE_FOLDERS.contains(&top);
    !ACTIVE_FOLDERS.contains(&top) && (PROSE.contains(&extension) || is_data)
}

/// The values of a top-level key, be it spelled `allowed-tools`, `allowed_tools` or `allowedTools`.
fn values_of(skill: &Skill, key: &str) -> Vec<Value> {
    let Ok(Some(Value::Object(fields))) = format::frontmatter(skill.text()) else {
        return Vec::new();
    };
    let plain = |key: &str| key.replace(['-', '_'], "").to_lowercase();
    let found = fields.into_iter().filter(|(found, _)| plain(found) == plain(key));
    found.map(|(_, value)| value).collect()
}

fn gains_command(new: &str, old: &str) -> bool {
    !commands(new).is_subset(&commands(old))
}

/// The commands written as ``!`command` ``, or in a code block that opens with `!`.
fn commands(text: &str) -> BTreeSet<&str> {
    let mut commands = BTreeSet::new();
    for (opening, closing) in [("!`", "`"), ("```!", "```")] {
        for rest in text.split(opening).skip(1) {
            commands.insert(rest.split(closing).next().unwrap_or(rest));
        }
    }
    commands
}
