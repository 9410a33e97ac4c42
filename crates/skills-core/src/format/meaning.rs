//! What frontmatter means, in each vendor's spelling.

use std::{collections::HashSet, iter, sync::LazyLock};

use regex::Regex;

use super::{
    outline::same_key,
    yaml::{self, Node},
};
use crate::{Meta, Requirements, requirements::systems_named, text};

pub(super) const SEE_ALSO_KEYS: [&str; 2] = ["see-also", "related-skills"];
const TRIGGER_KEYS: [&str; 5] = ["when-to-use", "triggers", "trigger", "tags", "keywords"];
/// To these vendors, `always` means "skip the requirement checks".
const WAIVING_VENDORS: [&str; 3] = ["openclaw", "clawdbot", "moltbot"];
const MAX_INFERRED_CHARS: usize = 1024;
/// Each name is tried at every `$` of a body.
const MAX_ARGUMENT_NAMES: usize = 64;

pub(super) fn meta(root: &Node, body: &str) -> Meta {
    let metadata = maps(root.all("metadata"));
    let vendors = |is_wanted: &dyn Fn(&str) -> bool| {
        let entries = metadata.iter().flat_map(Node::entries);
        maps(entries.filter(|(key, _)| is_wanted(key)).map(|(_, value)| value))
    };
    let any_vendor = vendors(&|key| !same_key(key, "requires"));
    let nanobot = vendors(&|key| same_key(key, "nanobot"));
    let waiving = vendors(&|key| WAIVING_VENDORS.iter().any(|vendor| same_key(key, vendor)));
    let levels: Vec<&Node> = iter::once(root).chain(&metadata).chain(&any_vendor).collect();

    let stated = root.all("description").map(prose).rfind(|text| !text.is_empty());
    let name = root.all("name").filter_map(Node::text).map(|name| name.trim().to_owned());
    let aliases = values(&metadata, &["aliases"]).flat_map(list);
    let own_levels: Vec<&Node> = iter::once(root).chain(&metadata).collect();
    let arguments = values(own_levels.iter().copied(), &["arguments"]).flat_map(argument_names);
    let arguments: Vec<_> = arguments.take(MAX_ARGUMENT_NAMES).collect();
    let mut hints = values(own_levels.iter().copied(), &["argument-hint"]);
    Meta {
        declares_arguments: !arguments.is_empty() || hints.any(|hint| *hint != Node::Null),
        arguments,
        description_inferred: stated.is_none(),
        description: stated.unwrap_or_else(|| first_prose(body)),
        aliases: distinct(name.chain(aliases)),
        see_also: distinct(values(levels.iter().copied(), &SEE_ALSO_KEYS).flat_map(list)),
        triggers: distinct(values(levels.iter().copied(), &TRIGGER_KEYS).flat_map(texts)),
        recall_ignores_body: is_set(iter::once(root).chain(&metadata), "recall-ignores-body"),
        requires: Requirements {
            waived: is_set(&waiving, "always"),
            ..requirements(root, &levels)
        },
        always: is_set(iter::once(root).chain(&nanobot), "always"),
        user_only: is_set(iter::once(root).chain(&metadata), "disable-model-invocation"),
    }
}

fn requirements(root: &Node, levels: &[&Node]) -> Requirements {
    let declared = maps(values(levels.iter().copied(), &["requires"]));
    let of_kind = |key| distinct(values(&declared, &[key]).flat_map(list));
    let mut os = distinct(values(levels.iter().copied().chain(&declared), &["os"]).flat_map(list));
    // `platforms` also names agents and web sites, which cannot be checked.
    let platforms: Vec<_> = root.all("platforms").flat_map(list).collect();
    for systems in [platforms, std::mem::take(&mut os)] {
        if systems.iter().any(|word| systems_named(word).is_some()) {
            os = distinct(os.into_iter().chain(systems));
        }
    }
    Requirements {
        bins: of_kind("bins"),
        any_bins: of_kind("any-bins"),
        env: of_kind("env"),
        os,
        waived: false,
    }
}

fn values<'a>(
    maps: impl IntoIterator<Item = &'a Node>,
    keys: &[&str],
) -> impl Iterator<Item = &'a Node> {
    let entries = maps.into_iter().flat_map(Node::entries);
    entries.filter(|(key, _)| keys.iter().any(|k| same_key(key, k))).map(|(_, value)| value)
}

fn is_set<'a>(maps: impl IntoIterator<Item = &'a Node>, key: &str) -> bool {
    let is_true = |text: &str| ["true", "yes", "on", "1"].contains(&&*text.trim().to_lowercase());
    values(maps, &[key]).last().and_then(Node::text).is_some_and(is_true)
}

/// The mappings among `nodes`, be they written as such, as JSON in a string, or as a list of them.
pub(super) fn maps<'a>(nodes: impl Iterator<Item = &'a Node>) -> Vec<Node> {
    let mut found = Vec::new();
    for node in nodes {
        match node {
            Node::Map(_) => found.push(node.clone()),
            Node::List(items) => found.extend(maps(items.iter())),
            Node::Text(text) if text.trim_start().starts_with('{') => found.push(from_json(text)),
            _ => {}
        }
    }
    found
}

/// Reads JSON that may lack its last braces. Of worse JSON, the requirements are picked out.
fn from_json(text: &str) -> Node {
    static LISTS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\b(bins|anyBins|env|os)["'”]?\s*:\s*(\[[^\]}]*|"[^"]*")"#)
            .expect("the pattern is a constant")
    });
    let closed = |braces| yaml::parse(&format!("{text}{}", "}".repeat(braces))).ok();
    (0..4).find_map(closed).unwrap_or_else(|| {
        let declared = text.split("\"install\"").next().unwrap_or(text);
        let lists = LISTS.captures_iter(declared);
        let mut found: Vec<_> = lists.map(|c| (c[1].to_owned(), Node::Text(c[2].into()))).collect();
        found.push(("requires".to_owned(), Node::Map(found.clone())));
        Node::Map(found)
    })
}

/// A scalar, or the scalars of a list. An item such as `{name: TOKEN}` stands for its name.
fn texts(node: &Node) -> Vec<String> {
    let item = |node: &Node| {
        let is_optional = is_set([node], "optional");
        let name = node.all("name").next().filter(|_| !is_optional);
        name.unwrap_or(node).text().map(|text| text.trim().to_owned())
    };
    match node {
        Node::List(items) => items.iter().filter_map(item).collect(),
        scalar => item(scalar).into_iter().collect(),
    }
}

/// Names, as a list or as one comma-separated text.
fn list(node: &Node) -> Vec<String> {
    let is_wrapping = |c: char| c.is_whitespace() || "[]\"'`“”‘’".contains(c);
    let texts = texts(node);
    let names = texts.iter().flat_map(|text| text.split([',', '\n']));
    names.map(|name| name.trim_matches(is_wrapping).to_owned()).collect()
}

/// A list of names or of `{name: …}`, or one text with spaces or commas between the names.
fn argument_names(node: &Node) -> Vec<String> {
    let items = match node {
        Node::List(items) => items.as_slice(),
        scalar => std::slice::from_ref(scalar),
    };
    let texts = items.iter().filter_map(|item| item.all("name").next().unwrap_or(item).text());
    let names = texts.flat_map(|text| text.split(|c: char| c.is_whitespace() || ",[]".contains(c)));
    names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

fn prose(node: &Node) -> String {
    texts(node).join(" ")
}

fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    items.filter(|item| !item.is_empty() && seen.insert(item.clone())).collect()
}

/// The first line of prose, outside headings, code, comments, tables and images. A body that has
/// nothing but headings is described by the first of them.
fn first_prose(body: &str) -> String {
    let mut closer: Option<&str> = None;
    let mut lines = body.lines().map(str::trim).peekable();
    while let Some(line) = lines.next() {
        if let Some(end) = closer {
            closer = closer.filter(|_| !line.contains(end));
            continue;
        }
        let is_underlined = lines.peek().is_some_and(|next| {
            next.len() >= 2 && (next.bytes().all(|b| b == b'=') || next.bytes().all(|b| b == b'-'))
        });
        let is_tag = line.starts_with('<') && line.ends_with('>');
        let is_markup = ["#", "|", "![", "[![", "<!--"].iter().any(|mark| line.starts_with(mark));
        if let Some(fence) = ["```", "~~~"].into_iter().find(|fence| line.starts_with(fence)) {
            closer = Some(fence);
        } else if line.starts_with("<!--") && !line.contains("-->") {
            closer = Some("-->");
        } else if !is_markup && !is_tag && !is_underlined && line.contains(char::is_alphanumeric) {
            return text::shorten(line.trim_start_matches(['>', ' ']), MAX_INFERRED_CHARS).into();
        }
    }
    let heading = body.lines().find(|line| line.starts_with('#')).unwrap_or_default();
    text::shorten(heading.trim_start_matches('#').trim(), MAX_INFERRED_CHARS).into()
}
