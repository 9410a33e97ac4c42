//! Finds the skills that a message calls by name: `$name`, `/name`, or "use the name skill".

mod intent;
mod prose;
mod quotation;

use std::{cell::LazyCell, ops::Range};

use foldhash::HashMap;
use skills_core::{Catalog, Entry};

pub(crate) use self::intent::is_spoken_of;
use self::{
    intent::{Form, Intent},
    quotation::Quotations,
};
use crate::words::is_unspaced;

/// Each name may cost a pass over the catalog, and nobody calls more skills than this at once.
const MAX_NAMES: usize = 64;
/// Each time that a skill is named costs a reading of its clause.
const MAX_MENTIONS: usize = 256;

const MAX_NAME_BYTES: usize = 1024;

/// Folders at the top of a file system: `/tmp` is a path, whatever the skills are called.
const ROOT_FOLDERS: [&str; 17] = [
    "bin", "boot", "dev", "etc", "home", "lib", "media", "mnt", "opt", "proc", "root", "sbin",
    "srv", "sys", "tmp", "usr", "var",
];

/// One place where the writer's own words name a skill.
struct Mention<'c> {
    /// With its sigil, or with the word "skill".
    place: Range<usize>,
    form: Form,
    entry: &'c Entry,
}

/// The entries that `text` calls, available or not, each once and in order.
///
/// A name that is quoted, pasted or refused is no call.
pub(crate) fn mentioned<'c>(catalog: &'c Catalog, text: &str) -> Vec<&'c Entry> {
    with_intent(catalog, text, Intent::Call)
}

/// The entries that `text` forbids by name.
pub(crate) fn refused<'c>(catalog: &'c Catalog, text: &str) -> Vec<&'c Entry> {
    with_intent(catalog, text, Intent::Refusal)
}

/// Of a call and a refusal of one skill, the later holds.
fn with_intent<'c>(catalog: &'c Catalog, text: &str, wanted: Intent) -> Vec<&'c Entry> {
    let mut entries: Vec<&Entry> = Vec::new();
    let mut previous: Option<(usize, Intent)> = None;
    for Mention { place, form, entry } in named(catalog, text) {
        let intent = match previous {
            Some((end, intent)) if text.get(end..place.start).is_some_and(intent::joins_list) => {
                intent
            }
            _ => intent::between(&text[..place.start], form, &text[place.end..]),
        };
        previous = Some((place.end, intent));
        let is_same = |other: &&Entry| std::ptr::eq(*other, entry);
        if intent == wanted {
            if !entries.iter().any(is_same) {
                entries.push(entry);
            }
        } else if intent != Intent::Remark {
            entries.retain(|other| !is_same(other));
        }
    }
    entries
}

/// The mentions in `text`, in order.
fn named<'c>(catalog: &'c Catalog, text: &str) -> Vec<Mention<'c>> {
    // Most messages have no name, and are spared the search for quotations.
    let quotations = LazyCell::new(|| Quotations::of(text));
    let mut mentions = after_sigils(catalog, text, |at| quotations.contains(at));
    mentions.extend(prose::mentions(catalog, text, |at| quotations.contains(at)));
    mentions.sort_by_key(|mention| mention.place.start);
    mentions
}

fn after_sigils<'c>(
    catalog: &'c Catalog,
    text: &str,
    is_quoted: impl Fn(usize) -> bool,
) -> Vec<Mention<'c>> {
    let mut resolved = HashMap::default();
    let mut found = Vec::new();
    for (start, sigil) in text.match_indices(['$', '/']) {
        let Some(name) = name_at(text, start) else { continue };
        if is_quoted(start) || (resolved.len() == MAX_NAMES && !resolved.contains_key(name)) {
            continue;
        }
        if let Some(entry) = *resolved.entry(name).or_insert_with(|| resolve(catalog, name)) {
            let form = if sigil == "$" { Form::Dollar } else { Form::Slash };
            found.push(Mention { place: start..start + 1 + name.len(), form, entry });
        }
        if found.len() == MAX_MENTIONS {
            break;
        }
    }
    found
}

fn resolve<'c>(catalog: &'c Catalog, name: &str) -> Option<&'c Entry> {
    // A colon is inside `plugin:name`, and after the name in `/deploy:now`.
    let before_colon = || catalog.resolve(name.split_once(':')?.0);
    // A phone's keyboard makes `/Deploy` of it, but `$DEPLOY` is a variable.
    let uncapitalised = || {
        let is_variable = !name.contains(char::is_lowercase);
        if is_variable { None } else { catalog.get(&name.to_lowercase()) }
    };
    catalog.resolve(name).or_else(before_colon).or_else(uncapitalised)
}

fn name_at(text: &str, sigil: usize) -> Option<&str> {
    let before = &text[..sigil];
    let rest = &text[sigil + 1..];
    // Unspaced text with many slashes would otherwise be read to its end at each of them.
    let rest = &rest[..rest.floor_char_boundary(MAX_NAME_BYTES)];
    let opens = |c: char| c.is_whitespace() || "`([,，、。：（".contains(c) || is_unspaced(c);
    if !before.trim_end_matches('*').chars().next_back().is_none_or(opens) {
        return None;
    }
    // A name in Latin letters ends where Chinese or Japanese goes on without a space.
    let is_latin = rest.starts_with(|c: char| !is_unspaced(c));
    let is_inside =
        |c: char| (c.is_alphanumeric() || "-_./+#:".contains(c)) && !(is_latin && is_unspaced(c));
    let (name, after) = rest.split_at(rest.find(|c| !is_inside(c)).unwrap_or(rest.len()));
    // `**/deploy**` is emphasis, and `**/deploy` a glob.
    if before.ends_with('*') && !after.starts_with('*') {
        return None;
    }
    let name = name.trim_end_matches(['.', ':']);
    let is_path = if text[sigil..].starts_with('/') {
        let top = name.split(['/', ':']).next().unwrap_or(name);
        ROOT_FOLDERS.contains(&top) && !before.trim_end().is_empty()
    } else {
        after.starts_with(['=', '\\', '[', '('])
    };
    (!name.is_empty() && !is_path).then_some(name)
}
