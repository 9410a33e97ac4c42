//! What a new name, a category and a model's text must be like.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use skills_core::{Skill, SkillName, format, layout, secrets};

use crate::error::{Result, refuse};

const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_BODY_CHARS: usize = 12_000;
const MAX_COMPATIBILITY_CHARS: usize = 500;
const MAX_CATEGORY_DEPTH: usize = 8;
const SPECIFIED_KEYS: [&str; 6] =
    ["name", "description", "license", "compatibility", "allowed-tools", "metadata"];
/// Some hosts run or permit what these keys say.
const ACTIVE_KEYS: [&str; 2] = ["allowed-tools", "hooks"];

/// Refuses the name of a folder that no scan enters.
pub(super) fn findable(name: SkillName) -> Result<SkillName> {
    if layout::is_skipped_folder(&name) {
        refuse!("Folders named {name} are never searched for skills. Pick another name.");
    }
    Ok(name)
}

pub(super) fn category(category: Option<String>) -> Result<Option<String>> {
    let Some(category) = category.filter(|category| !category.is_empty()) else { return Ok(None) };
    if category.split('/').count() > MAX_CATEGORY_DEPTH {
        refuse!("A category can be at most {MAX_CATEGORY_DEPTH} folders deep.");
    }
    for step in category.split('/') {
        match SkillName::portable(step) {
            Ok(step) => findable(step)?,
            Err(error) => refuse!("In the category, {error}."),
        };
    }
    Ok(Some(category))
}

/// A skill's text for a rewrite, which must not lose what could not be decoded.
pub(crate) fn text_of(name: &str, source: &[u8]) -> Result<String> {
    match format::decode(source) {
        (_, true) => refuse!("{name} is not valid UTF-8. Its owner must save it as UTF-8 first."),
        (text, false) => Ok(text.into_owned()),
    }
}

/// Holds a model's text to the limits. A skill that is over one may stay so, but not grow.
pub(super) fn check_limits(new: &Skill, old: Option<&Skill>) -> Result<()> {
    let parts = [
        ("description", new.description(), old.map(Skill::description), MAX_DESCRIPTION_CHARS),
        ("body", new.body(), old.map(Skill::body), MAX_BODY_CHARS),
    ];
    for (part, new, old, limit) in parts {
        let length = new.chars().count();
        if length > limit.max(old.unwrap_or_default().chars().count()) {
            refuse!("The {part} has {length} characters, and the limit is {limit}. Shorten it.");
        }
    }
    if new.body().is_empty() && old.is_none_or(|old| !old.body().is_empty()) {
        refuse!("The body is empty. Write the steps to follow.");
    }
    let is_new = |part: &str| old.is_none_or(|old| !old.text().contains(part));
    if secrets::find(new.text()).into_iter().any(|found| is_new(&new.text()[found])) {
        refuse!(
            "The text holds what looks like a credential. Name a variable that holds it instead."
        );
    }
    if new.text().contains('\0') && is_new("\0") {
        refuse!("The text holds a NUL character. Remove it.");
    }
    Ok(())
}

/// Holds what a model adds to the frontmatter to the Agent Skills specification.
pub(super) fn check_frontmatter(new: &Skill, old: Option<&Skill>) -> Result<()> {
    let (name, keys, old_keys) = (new.name(), keys(Some(new)), keys(old));
    let was_inferred = old.is_some_and(|old| old.meta().description_inferred);
    if new.meta().description_inferred && !was_inferred {
        refuse!("{name} has no description. Say what it does and when to use it.");
    }
    if !keys.contains_key("name") && (old.is_none() || old_keys.contains_key("name")) {
        refuse!("The frontmatter must have `name: {name}`.");
    }
    for (key, value) in keys.iter().filter(|(key, value)| old_keys.get(*key) != Some(value)) {
        let is_known = SPECIFIED_KEYS.contains(&&**key) || ACTIVE_KEYS.contains(&&**key);
        if !is_known && !old_keys.contains_key(key) {
            refuse!(
                "The frontmatter key {key:?} is not in the specification. Put it under `metadata`."
            );
        }
        if key == "name" && value.as_str() != Some(name) {
            refuse!("A skill's name is permanent. The frontmatter must have `name: {name}`.");
        }
    }
    match quirk(new) {
        Some(remedy) if old.is_none_or(|old| quirk(old).is_none()) => {
            refuse!("Other agents could not read this frontmatter. {remedy}.")
        }
        _ => Ok(()),
    }
}

/// The remedy for what is valid YAML, but not to the specification's reference validator.
fn quirk(skill: &Skill) -> Option<&'static str> {
    let Some(yaml) = skill.text().strip_prefix("---\n") else {
        return Some("Start the text with its `---` line");
    };
    let mut lines = yaml.lines().take_while(|line| line.trim_end() != "---");
    let is_terse = |line: &str| {
        let line = line.trim_start();
        let value =
            line.split_once(": ").filter(|(key, _)| !key.trim_start_matches("- ").contains(' '));
        let value = value.map(|(_, value)| value).or(line.strip_prefix("- ")).unwrap_or(line);
        value.trim_start().starts_with(['{', '[', '&', '!'])
    };
    let keys = keys(Some(skill));
    let is_short = |value: &Value| {
        value.as_str().is_some_and(|it| it.chars().count() <= MAX_COMPATIBILITY_CHARS)
    };
    if lines.clone().any(|line| line.contains("---")) {
        Some("Leave `---` out of its values")
    } else if lines.any(is_terse) {
        Some("Write each key on a line of its own, and quote a value that starts with { [ & or !")
    } else if !keys.get("compatibility").is_none_or(is_short) {
        Some("Make `compatibility` a text of at most 500 characters")
    } else {
        None
    }
}

/// Warns of each thing in `new`, and not in `old`, that some hosts would run or permit.
pub(super) fn warnings(new: &Skill, old: Option<&Skill>) -> Vec<String> {
    let (name, keys, old_keys) = (new.name(), keys(Some(new)), keys(old));
    let changed = ACTIVE_KEYS
        .into_iter()
        .filter(|key| keys.get(*key).is_some_and(|value| old_keys.get(*key) != Some(value)));
    let mut warnings: Vec<_> =
        changed.map(|key| format!("{name} sets `{key}`, which some hosts act on.")).collect();
    if !commands(new.text()).is_subset(&commands(old.map_or("", Skill::text))) {
        warnings.push(format!("{name} gains a !`command`, which some hosts run on loading it."));
    }
    warnings
}

fn keys(skill: Option<&Skill>) -> Map<String, Value> {
    match skill.map(|skill| format::frontmatter(skill.text())) {
        Some(Ok(Some(Value::Object(keys)))) => keys,
        _ => Map::new(),
    }
}

/// The commands written as ``!`command` ``, or in a code block that opens with `!`.
fn commands(text: &str) -> BTreeSet<&str> {
    let between = |open, close| {
        text.split(open).skip(1).map(move |rest: &str| rest.split(close).next().unwrap_or(rest))
    };
    between("!`", "`").chain(between("```!", "```")).collect()
}
