//! Lints on what a skill points to: other skills, and its own files.

use std::{collections::HashSet, path::Path};

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use skills_core::{Catalog, Entry, Problem, ResourceError, SkillName, text::code_ranges};

use super::{Lines, on_key};

const FOLDER_VARIABLES: [&str; 2] = ["{baseDir}/", "${CLAUDE_SKILL_DIR}/"];
/// Markdown's parser can take sixty times the size of its text, so it gets a long one in parts.
const MAX_PARSED_BYTES: usize = 128 << 10;
/// Of one file. More would tell its author nothing new.
const MAX_TARGETS: usize = 1000;
const SEE_ALSO_KEYS: [&str; 3] = ["see-also", "related-skills", "metadata"];

/// Every name that leads to a skill.
pub(super) struct Names(HashSet<String>);

impl Names {
    pub(super) fn new(catalog: &Catalog, known: &[String]) -> Self {
        let mut names: HashSet<_> = known.iter().cloned().collect();
        for entry in catalog.entries().iter().chain(catalog.hidden().iter().map(|h| &h.entry)) {
            names.extend([entry.name().to_string(), entry.qualified_name().into_owned()]);
            names.extend(entry.meta().aliases.iter().cloned());
        }
        Self(names)
    }
}

pub(super) fn dead_see_also(entry: &Entry, text: &str, names: &Names) -> Vec<Problem> {
    let is_dead = |name: &&String| !names.0.contains(*name) && !is_neighbour(entry, name);
    let dead: Vec<_> = entry.meta().see_also.iter().filter(is_dead).collect();
    if dead.is_empty() {
        return Vec::new();
    }
    let help = "correct the name, or remove it";
    let placed = on_key(Problem::warning("dead-see-also", "", help), text, &SEE_ALSO_KEYS);
    let named = |name| {
        let mut problem = placed.clone();
        problem.message = format!("the related skill `{name}` does not exist");
        problem
    };
    dead.into_iter().map(named).collect()
}

/// A skill that is checked alone may still refer to the ones beside it.
fn is_neighbour(entry: &Entry, name: &str) -> bool {
    let Some(file) = entry.path().filter(|_| SkillName::new(name).is_ok()) else { return false };
    let above = file.ancestors().nth(if crate::folder::has_folder(file) { 2 } else { 1 });
    above.is_some_and(|dir| dir.join(name).join("SKILL.md").exists())
}

pub(super) fn dead_resources(entry: &Entry, text: &str) -> Vec<Problem> {
    let links = parts(text).into_iter().flat_map(|(start, part)| markdown_links(start, part));
    let mut targets: Vec<_> = links.take(MAX_TARGETS).collect();
    targets.extend(folder_paths(text).take(MAX_TARGETS));
    targets.sort_by_key(|(at, _)| *at);
    let mut seen = HashSet::new();
    targets
        .retain(|(_, path)| is_literal(path) && seen.insert(path.clone()) && !exists(entry, path));
    if targets.is_empty() {
        return Vec::new();
    }
    let lines = Lines::of(text);
    let dead = |(at, path)| {
        let message = format!("the skill points to `{path}`, which does not exist");
        Problem::warning("dead-link", message, "add the file, or correct the path")
            .on_line(lines.at(at))
    };
    targets.into_iter().map(dead).collect()
}

/// The text in parts of a bounded size, each with its offset. None starts inside code.
fn parts(text: &str) -> Vec<(usize, &str)> {
    let mut code = code_ranges(text).peekable();
    let mut parts = Vec::new();
    let mut start = 0;
    while text.len() - start > MAX_PARSED_BYTES {
        let most = &text[start..text.floor_char_boundary(start + MAX_PARSED_BYTES)];
        let length = most.rfind('\n').map_or(most.len(), |newline| newline + 1);
        parts.push((start, &most[..length]));
        start += length;
        while let Some(range) = code.next_if(|range| range.start < start) {
            start = start.max(range.end);
        }
    }
    parts.push((start, &text[start..]));
    parts.retain(|(_, part)| part.contains(']'));
    parts
}

/// The relative paths of links and images outside code, with their offsets from `start`.
fn markdown_links(start: usize, text: &str) -> impl Iterator<Item = (usize, String)> {
    let events = Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);
    events.into_offset_iter().filter_map(move |(event, range)| {
        let (Event::Start(Tag::Link { link_type, dest_url, .. })
        | Event::Start(Tag::Image { link_type, dest_url, .. })) = event
        else {
            return None;
        };
        let path = dest_url.split(['#', '?']).next()?;
        let is_elsewhere = link_type == LinkType::Email
            || path.contains(':')
            || ["/", "~", "www."].iter().any(|start| path.starts_with(start));
        // `[title](url)` is a pattern to fill in.
        let is_path = path.contains(['.', '/']) && path.contains(char::is_alphanumeric);
        (is_path && !is_elsewhere).then(|| {
            (start + range.start, percent_decode_str(path).decode_utf8_lossy().into_owned())
        })
    })
}

/// The paths that follow `{baseDir}/` and its like, in code too.
fn folder_paths(text: &str) -> impl Iterator<Item = (usize, String)> {
    let ends = |c: char| c.is_whitespace() || "\"'`()[]|;,:#\\".contains(c);
    let mentions = FOLDER_VARIABLES.iter().flat_map(|variable| text.match_indices(variable));
    mentions.filter_map(move |(at, variable)| {
        let rest = &text[at + variable.len()..];
        let path = rest[..rest.floor_char_boundary(256)].split(ends).next()?.trim_end_matches('.');
        (!path.is_empty()).then(|| (at, path.to_owned()))
    })
}

/// Whether it names one file, and is no pattern or variable.
fn is_literal(path: &str) -> bool {
    !path.contains(['{', '}', '<', '>', '$', '*', '[', '…'])
        && !path.contains("...")
        && !path.contains("path/to/")
}

fn exists(entry: &Entry, path: &str) -> bool {
    match entry.path().and_then(Path::parent) {
        Some(folder) => folder.join(path).exists(),
        None => !matches!(entry.resource(path), Err(ResourceError::NotFound(_))),
    }
}
