//! The rules of the Agent Skills specification, and of `skills-ref`, its reference validator.

use serde_json::{Map, Value};
use skills_core::{Entry, Problem, format};

use super::on_key;

const KEYS: [&str; 6] =
    ["name", "description", "license", "compatibility", "allowed-tools", "metadata"];
const MAX_NAME_CHARS: usize = 64;
const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_COMPATIBILITY_CHARS: usize = 500;

pub(super) fn lint(entry: &Entry, bytes: &[u8], text: &str) -> Vec<Problem> {
    let mut problems = Vec::from_iter(layout(entry));
    let Ok(Some(Value::Object(fields))) = format::frontmatter(text) else {
        let help = "start the file with `name` and `description` between lines of `---`";
        let problem = Problem::error("spec-frontmatter", "the file has no frontmatter", help);
        problems.push(problem.on_line(1));
        return problems;
    };
    if !bytes.starts_with(b"---") {
        let message = "the file does not start with `---`";
        let help = "remove what stands above it, and save as UTF-8 without a byte order mark";
        problems.push(Problem::error("spec-frontmatter", message, help).on_line(1));
    }
    problems.extend(syntax(text));
    problems.extend(name(entry, &fields).map(|problem| on_key(problem, text, &["name"])));
    problems.extend(description(&fields).map(|problem| on_key(problem, text, &["description"])));
    problems.extend(unknown_keys(&fields, text));
    for (key, value) in &fields {
        problems.extend(optional(key, value).map(|problem| on_key(problem, text, &[key])));
    }
    problems
}

fn layout(entry: &Entry) -> Option<Problem> {
    let file = entry.path()?.file_name()?;
    (file != "SKILL.md" && file != "skill.md").then(|| {
        let help = format!("move it to {}/SKILL.md", entry.name());
        Problem::error("spec-layout", "other agents look only for files named SKILL.md", help)
    })
}

fn name(entry: &Entry, fields: &Map<String, Value>) -> Option<Problem> {
    let folder = entry.name().as_str();
    let is_word = |word: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase())
    };
    let (message, help) = match fields.get("name").and_then(scalar).as_deref().map(str::trim) {
        None | Some("") => {
            ("the frontmatter has no `name`".into(), format!("add `name: {folder}`"))
        }
        Some(name) if name != folder => (
            format!("the name is `{name}`, but the folder is `{folder}`"),
            "make them the same".to_owned(),
        ),
        Some(name) if name.chars().count() > MAX_NAME_CHARS || !name.split('-').all(is_word) => (
            format!("the specification does not allow the name `{name}`"),
            "use up to 64 lowercase letters and digits, with single hyphens between words".into(),
        ),
        Some(_) => return None,
    };
    Some(Problem::error("spec-name", message, help))
}

fn description(fields: &Map<String, Value>) -> Option<Problem> {
    let text = fields.get("description").and_then(scalar).filter(|text| !text.trim().is_empty());
    let message = match text.map(|text| text.chars().count()) {
        None => "`description` is missing, empty or not text".to_owned(),
        Some(length) if length > MAX_DESCRIPTION_CHARS => {
            format!("the description has {length} characters")
        }
        Some(_) => return None,
    };
    Some(Problem::error("spec-description", message, "write 1 to 1,024 characters"))
}

fn unknown_keys(fields: &Map<String, Value>, text: &str) -> Option<Problem> {
    let unknown: Vec<_> = fields.keys().map(String::as_str).filter(|k| !KEYS.contains(k)).collect();
    let first = unknown.first()?;
    let message = format!("the specification has no key `{}`", unknown.join("`, `"));
    let problem = Problem::error("spec-key", message, "move it under `metadata`, as text");
    Some(on_key(problem, text, &[first]))
}

fn optional(key: &str, value: &Value) -> Option<Problem> {
    let (is_valid, rule) = match key {
        "license" => (scalar(value).is_some(), "text"),
        "allowed-tools" => (scalar(value).is_some(), "one text, with spaces between the tools"),
        "compatibility" => (
            scalar(value).is_some_and(|text| text.chars().count() <= MAX_COMPATIBILITY_CHARS),
            "text of at most 500 characters",
        ),
        "metadata" => (
            value.is_null()
                || value.as_object().is_some_and(|map| map.values().all(|v| scalar(v).is_some())),
            "a mapping of text to text; JSON in quotes is text",
        ),
        _ => return None,
    };
    let message = format!("the specification does not allow this value of `{key}`");
    (!is_valid).then(|| Problem::error("spec-value", message, format!("write it as {rule}")))
}

/// The reference validator reads every scalar as text.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Null => Some(String::new()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    }
}

/// The first use of YAML that the reference validator refuses, though it is valid.
fn syntax(text: &str) -> Option<Problem> {
    let lines = (1..).zip(text.lines()).skip_while(|(_, line)| !line.starts_with("---")).skip(1);
    // Lines indented further than this continue a text, and are no syntax.
    let mut text_margin = None;
    for (number, line) in lines.take_while(|(_, line)| !line.starts_with("---")) {
        let refusal = |what: &str, help: &str| {
            let message = format!("the reference validator refuses {what}");
            Some(Problem::error("spec-yaml", message, help).on_line(number))
        };
        if line.contains("---") {
            return refusal("`---` inside the frontmatter", "use another dash");
        }
        let content = line.trim_start();
        let indent = line.len() - content.len();
        if content.is_empty() || content.starts_with('#') || text_margin.is_some_and(|m| indent > m)
        {
            continue;
        }
        let item = content.trim_start_matches("- ").trim_start();
        let (margin, value) = match item.split_once(": ") {
            _ if item.starts_with(['[', '{', '"', '\'']) => (indent.saturating_sub(1), item),
            Some((_, value)) => (line.len() - item.len(), value.trim_start()),
            None if item.ends_with(':') => (indent, ""),
            None => (indent, item),
        };
        if value.starts_with(['[', '{']) {
            return refusal("lists and mappings in brackets", "quote it, or use a line per item");
        }
        if value.starts_with(['&', '*', '!']) {
            return refusal("anchors, aliases and tags", "write the value out, or quote it");
        }
        let is_item = item.len() < content.len();
        let margin = if is_item { margin.max(indent) } else { margin };
        text_margin = (!value.is_empty() && !value.starts_with('#')).then_some(margin);
    }
    None
}
