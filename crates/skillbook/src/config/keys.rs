//! Which keys there are.

use serde_json::Value;
use skills_core::Problem;
use toml::de::DeTable;

use super::Config;

/// The first key that is unknown, with its offset in the text.
pub(super) fn first_unknown(table: &DeTable<'_>) -> Option<(usize, Problem)> {
    let known = known();
    let (offset, key) = written(table).into_iter().find(|(_, key)| !known.contains(key))?;
    let help = format!("the nearest known key is `{}`", nearest(&key, &known));
    Some((offset, Problem::error("unknown-key", format!("there is no setting `{key}`"), help)))
}

/// The keys and tables of a file, as `table.key`, each with its offset and in their order.
pub(super) fn written(table: &DeTable<'_>) -> Vec<(usize, String)> {
    let mut keys = Vec::new();
    for (key, value) in table {
        keys.push((key.span().start, key.get_ref().to_string()));
        for (inner, _) in value.get_ref().as_table().into_iter().flatten() {
            keys.push((inner.span().start, format!("{key}.{inner}")));
        }
    }
    keys.sort();
    keys
}

/// The number of the line that `offset` is on.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

/// Every key and table, as `table.key`.
pub(super) fn known() -> Vec<String> {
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
