//! Writes a `SKILL.md` that every agent can read, keeping what it was not asked to change.

use super::{
    Frontmatter, decode,
    meaning::SEE_ALSO_KEYS,
    outline::{self, Field},
    repair::{self, Goal},
    without_blank_lines,
    yaml::{self, Node},
};
use crate::{Problem, SkillName};

/// The parts of a skill to replace. What is `None` stays as it is.
///
/// A description reads back trimmed, and a body with `\n` line ends and no blank lines around it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Revision {
    /// When to use the skill.
    pub description: Option<String>,
    /// The text below the frontmatter.
    pub body: Option<String>,
    /// Related skills, written as `metadata.see-also`.
    pub see_also: Option<Vec<String>>,
    /// Other names that load it, written as `metadata.aliases`.
    pub aliases: Option<Vec<String>>,
}

impl Revision {
    /// A new description and body.
    pub fn new(description: impl Into<String>, body: impl Into<String>) -> Self {
        Self { description: Some(description.into()), body: Some(body.into()), ..Self::default() }
    }
}

/// The text of a new skill.
///
/// ```
/// use skills_core::format::{Revision, compose};
///
/// let text = compose(&"deploy".parse()?, &Revision::new("Use when: shipping", "Tag it."));
/// assert_eq!(text, "---\nname: deploy\ndescription: \"Use when: shipping\"\n---\n\nTag it.\n");
/// # Ok::<(), skills_core::NameError>(())
/// ```
pub fn compose(name: &SkillName, revision: &Revision) -> String {
    render(name, "", Vec::new(), "", revision)
}

/// `text` with the revision made. Unknown keys and comments stay, and broken YAML is repaired.
pub fn revise(name: &SkillName, text: &str, revision: &Revision) -> Result<String, Problem> {
    let (text, _) = decode(text.as_bytes());
    let Some(Frontmatter { fences, root, .. }) = Frontmatter::of(&text)? else {
        return Ok(render(name, "", Vec::new(), &text, revision));
    };
    let lines = if text[fences.yaml.clone()].trim_start().starts_with('{') {
        block_style(&root)
    } else {
        let mended = repair::mend(fences.lines(&text), fences.first_line, Goal::Read);
        let kept = mended.lines.iter().enumerate().filter(|(at, _)| !mended.dropped.contains(at));
        kept.map(|(_, line)| line.clone()).collect()
    };
    let preamble = text[..fences.start].trim_start().trim_end_matches(' ');
    Ok(render(name, preamble, lines, &text[fences.body..], revision))
}

fn render(
    name: &SkillName,
    preamble: &str,
    mut lines: Vec<String>,
    body: &str,
    revision: &Revision,
) -> String {
    if find(&lines, "name").is_none() {
        lines.insert(0, format!("{}name: {}", margin(&lines), yaml::scalar(name)));
    }
    if let Some(description) = &revision.description {
        set(&mut lines, "description", description.trim());
    }
    if let Some(names) = &revision.see_also {
        expand_metadata(&mut lines);
        remove_see_also(&mut lines, 0);
        set_metadata(&mut lines, "see-also", names);
    }
    if let Some(names) = &revision.aliases {
        expand_metadata(&mut lines);
        set_metadata(&mut lines, "aliases", names);
    }
    let body = revision.body.as_deref().unwrap_or(body).replace("\r\n", "\n").replace('\r', "\n");
    let body = &body[without_blank_lines(&body, 0)];
    format!("{preamble}---\n{}\n---\n\n{body}", lines.join("\n")).trim_end().to_owned() + "\n"
}

fn find(lines: &[String], key: &str) -> Option<Field> {
    outline::fields(lines).into_iter().rfind(|field| field.is(key))
}

/// The indentation of a block's keys.
fn margin(lines: &[String]) -> String {
    let first = lines.iter().find(|line| !outline::is_filler(line));
    " ".repeat(first.map_or(0, |line| outline::indent(line)))
}

fn set(lines: &mut Vec<String>, key: &str, value: &str) {
    let line = format!("{}{key}: {}", margin(lines), yaml::scalar(value));
    let place = find(lines, key).map_or(lines.len()..lines.len(), |field| field.lines);
    lines.splice(place, [line]);
}

fn remove(lines: &mut Vec<String>, key: &str) {
    while let Some(field) = find(lines, key) {
        lines.drain(field.lines);
    }
}

/// Edits the block under `field`, and removes the field if that empties it.
fn edit_below(lines: &mut Vec<String>, field: Field, edit: impl FnOnce(&mut Vec<String>)) {
    let mut block = lines[field.below()].to_vec();
    edit(&mut block);
    let place = if block.is_empty() { field.lines.clone() } else { field.below() };
    lines.splice(place, block);
}

/// Removes related skills from the three levels that they are read at.
fn remove_see_also(lines: &mut Vec<String>, level: usize) {
    for key in SEE_ALSO_KEYS {
        remove(lines, key);
    }
    for field in outline::fields(lines).into_iter().rev() {
        let is_read = (level == 0 && field.is("metadata")) || level == 1;
        if is_read && field.value.is_empty() && !field.below().is_empty() {
            edit_below(lines, field, |block| remove_see_also(block, level + 1));
        }
    }
}

/// The specification allows only strings under `metadata`, so a list is joined with commas.
fn set_metadata(lines: &mut Vec<String>, key: &str, names: &[String]) {
    let margin = margin(lines);
    let value = names.join(", ");
    match find(lines, "metadata").filter(|field| !field.below().is_empty()) {
        Some(field) if names.is_empty() => edit_below(lines, field, |block| remove(block, key)),
        Some(field) => edit_below(lines, field, |block| set(block, key, &value)),
        None if names.is_empty() => {}
        None => {
            lines.push(format!("{margin}metadata:"));
            lines.push(format!("{margin}  {key}: {}", yaml::scalar(&value)));
        }
    }
}

/// Rewrites JSON-style `metadata` with a line for each key, so that one can be set.
fn expand_metadata(lines: &mut Vec<String>) {
    let Some(field) = find(lines, "metadata") else { return };
    let below = lines[field.below()].iter().find(|line| !outline::is_filler(line));
    if outline::is_filler(&field.value) && below.is_some_and(|l| !l.trim_start().starts_with('{')) {
        return;
    }
    let Ok(parsed) = yaml::parse(&lines[field.lines.clone()].join("\n")) else { return };
    let maps = super::meaning::maps(parsed.all("metadata"));
    let entries: Vec<_> = maps.iter().flat_map(Node::entries).cloned().collect();
    let expanded = if entries.is_empty() {
        Vec::new()
    } else {
        block_style(&Node::Map(vec![("metadata".to_owned(), Node::Map(entries))]))
    };
    let margin = margin(lines);
    lines.splice(field.lines, expanded.into_iter().map(|line| format!("{margin}{line}")));
}

fn block_style(node: &Node) -> Vec<String> {
    let text = serde_yaml::to_string(&node.to_json()).expect("JSON is a subset of YAML");
    text.lines().map(str::to_owned).collect()
}
