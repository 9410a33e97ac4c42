//! Shows a plan as a unified diff.

use std::{collections::BTreeSet, fmt, time::Duration};

use similar::TextDiff;
use skills_core::{format, text};

use super::{Plan, Step};
use crate::{
    folder,
    record::{Fact, Value},
    tree::{Node, join},
};

/// After this long, a diff is still right but may not be the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

impl Plan {
    /// Every step with its place, safe to print.
    pub(crate) fn diff(&self) -> String {
        let mut diff = String::new();
        for Step { place, before, after } in &self.files {
            let place = folder::path_of(&self.folder, place).display().to_string();
            diff += &trees(&place, before.as_ref(), after.as_ref());
        }
        let (mut old, mut new) = (String::new(), String::new());
        for Step { place, before, after } in &self.records {
            match (&place.fact, after.as_ref().or(before.as_ref())) {
                (Fact::Written { .. }, _) => {}
                (Fact::Skill { owner, name }, Some(Value::Skill { category, .. })) => {
                    let above = owner.as_deref().or(category.as_deref()).unwrap_or_default();
                    let place = format!("database:{}", join(above, name));
                    diff += &trees(&place, Value::files(before), Value::files(after));
                }
                (fact, _) => {
                    old.extend(before.as_ref().map(|value| line(fact, value)));
                    new.extend(after.as_ref().map(|value| line(fact, value)));
                }
            }
        }
        diff += &unified("database", Some(old), Some(new));
        text::printable(&diff).into_owned()
    }
}

fn trees(place: &str, before: Option<&Node>, after: Option<&Node>) -> String {
    let [old, new] = [before, after].map(|node| node.map(Node::leaves).unwrap_or_default());
    let paths: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let changed = paths.into_iter().filter(|path| old.get(*path) != new.get(*path));
    let diffs = changed.map(|path| {
        let [old, new] = [&old, &new].map(|leaves| leaves.get(path).map(|leaf| shown(leaf)));
        unified(&join(place, path), old, new)
    });
    diffs.collect()
}

fn shown(leaf: &Node) -> String {
    if let Node::Symlink(target) = leaf {
        return format!("symlink to {}\n", target.display());
    }
    let bytes = leaf.source().unwrap_or_default();
    match format::decode(&bytes) {
        (text, true) if text.contains('\0') => format!("{} bytes of binary data\n", bytes.len()),
        (text, _) => text.into_owned(),
    }
}

fn unified(place: &str, old: Option<String>, new: Option<String>) -> String {
    let place = text::one_line(place);
    let [from, to] = [&old, &new].map(|side| if side.is_some() { &*place } else { "/dev/null" });
    let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(&old, &new);
    diff.unified_diff().header(from, to).to_string()
}

fn line(fact: &Fact, value: &Value) -> String {
    match value {
        Value::Description(description) => format!("{fact}: {description}\n"),
        Value::Except(names) if !names.is_empty() => {
            format!("{fact}, except {}\n", names.join(", "))
        }
        _ => format!("{fact}\n"),
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = |owner: &Option<String>, name| join(owner.as_deref().unwrap_or_default(), name);
        match self {
            Self::Skill { owner, name } => write!(f, "skill {}", label(owner, name)),
            Self::Written { owner, name } => write!(f, "author of {}", label(owner, name)),
            Self::Pinned { owner, name } => write!(f, "{} is pinned", label(owner, name)),
            Self::Disabled(name) => write!(f, "{name} is disabled"),
            Self::Link(path) => write!(f, "link to {path}"),
            Self::Group(name) => write!(f, "group {name}"),
            Self::Member { group, skill } => write!(f, "group {group} has {skill}"),
            Self::Agent(name) => write!(f, "agent {name}"),
            Self::Carried { agent, skill } => write!(f, "agent {agent} carries {skill}"),
        }
    }
}
