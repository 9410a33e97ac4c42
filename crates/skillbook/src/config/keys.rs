//! Which keys there are, and which of them a project may set.

use serde_json::Value;
use skills_core::Problem;
use toml::de::DeTable;

use super::Config;

/// A project arrives with a clone, so it may shape only its own prompt and recall. A new key is
/// closed to it until it is listed here.
const OPEN_TO_PROJECTS: &[&str] = &[
    "disabled",
    "folders",
    "builtin_dir",
    "repos_dir",
    "timezone",
    "write_to",
    "addons",
    "addons.skills",
    "addons.memory",
    "prompt",
    "prompt.role",
    "prompt.budget",
    "prompt.style",
    "recall",
    "recall.limit",
    "recall.budget",
    "recall.window",
];

/// The first key that is unknown or not allowed, with its offset in the text.
pub(super) fn first_fault(table: &DeTable<'_>, is_trusted: bool) -> Option<(usize, Problem)> {
    let known = known();
    let mut written = Vec::new();
    for (key, value) in table {
        written.push((key.span().start, key.get_ref().to_string()));
        let inner = value.get_ref().as_table().into_iter().flatten();
        written.extend(inner.map(|(inner, _)| (inner.span().start, format!("{key}.{inner}"))));
    }
    written.sort();
    written.into_iter().find_map(|(offset, key)| {
        let problem = if !known.contains(&key) {
            let help = format!("the nearest known key is `{}`", nearest(&key, &known));
            Problem::error("unknown-key", format!("there is no setting `{key}`"), help)
        } else if !is_trusted && !OPEN_TO_PROJECTS.contains(&&*key) {
            let cause =
                format!("a project's own file cannot set `{key}`, since it arrives with a clone");
            let help = "set it in your own configuration, or in a file given with --config";
            Problem::error("untrusted-key", cause, help)
        } else {
            return None;
        };
        Some((offset, problem))
    })
}

/// Every key and table, as `table.key`.
fn known() -> Vec<String> {
    let Ok(Value::Object(defaults)) = serde_json::to_value(Config::default()) else {
        return Vec::new();
    };
    let mut keys = Vec::new();
    for (key, value) in &defaults {
        keys.push(key.clone());
        let inner = value.as_object().into_iter().flatten();
        keys.extend(inner.map(|(inner, _)| format!("{key}.{inner}")));
    }
    keys
}

/// The last part counts by itself too, since a key is often right but in the wrong table.
fn nearest<'a>(key: &str, known: &'a [String]) -> &'a str {
    let last = |key: &str| key.rsplit('.').next().unwrap_or_default().to_lowercase();
    let likeness = |known: &str| {
        strsim::normalized_damerau_levenshtein(key, known)
            + 2.0 * strsim::jaro_winkler(&last(key), &last(known))
    };
    known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).map_or("", String::as_str)
}
