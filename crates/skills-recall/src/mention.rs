//! Finds the skills that a message calls by name, as `$name` or `/name`.

use foldhash::HashSet;
use skills_core::{Catalog, Entry};

use crate::words::is_unspaced;

/// Each name may cost a pass over the catalog, and nobody calls more skills than this at once.
const MAX_NAMES: usize = 64;

/// Folders at the top of a file system: `/tmp` is a path, whatever the skills are called.
const ROOT_FOLDERS: [&str; 17] = [
    "bin", "boot", "dev", "etc", "home", "lib", "media", "mnt", "opt", "proc", "root", "sbin",
    "srv", "sys", "tmp", "usr", "var",
];

/// The entries that `text` mentions, available or not, each once and in order.
pub(crate) fn mentioned<'c>(catalog: &'c Catalog, text: &str) -> Vec<&'c Entry> {
    let mut seen = HashSet::default();
    let mut entries: Vec<&Entry> = Vec::new();
    let names = names(text).filter(|name| seen.insert(*name)).take(MAX_NAMES);
    // A colon is inside `plugin:name`, and after the name in `/deploy:now`.
    let resolve =
        |name: &str| catalog.resolve(name).or_else(|| catalog.resolve(name.split_once(':')?.0));
    for entry in names.filter_map(resolve) {
        if !entries.iter().any(|other| std::ptr::eq(*other, entry)) {
            entries.push(entry);
        }
    }
    entries
}

/// What follows each sigil outside code, where `$name` is a variable.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let prose = text.split("```").step_by(2).flat_map(str::lines);
    prose.flat_map(|line| line.split('`').enumerate()).flat_map(|(piece, text)| {
        let is_command = piece % 2 == 1 && text.contains(' ');
        let text = if is_command { "" } else { text };
        text.match_indices(['$', '/']).filter_map(move |(at, _)| name_at(text, at))
    })
}

fn name_at(text: &str, sigil: usize) -> Option<&str> {
    let (before, rest) = (&text[..sigil], &text[sigil + 1..]);
    let opens = |c: char| c.is_whitespace() || "([,，、。：（".contains(c) || is_unspaced(c);
    if !before.chars().next_back().is_none_or(opens) {
        return None;
    }
    // A name in Latin letters ends where Chinese or Japanese goes on without a space.
    let is_latin = rest.starts_with(|c: char| !is_unspaced(c));
    let is_inside =
        |c: char| (c.is_alphanumeric() || "-_./+#:".contains(c)) && !(is_latin && is_unspaced(c));
    let (name, after) = rest.split_at(rest.find(|c| !is_inside(c)).unwrap_or(rest.len()));
    let name = name.trim_end_matches(['.', ':']);
    let is_path = if text[sigil..].starts_with('/') {
        let top = name.split(['/', ':']).next().unwrap_or(name);
        ROOT_FOLDERS.contains(&top) && !before.trim().is_empty()
    } else {
        after.starts_with(['=', '\\', '[', '('])
    };
    (!name.is_empty() && !is_path).then_some(name)
}
