//! Finds the skills that nothing uses, by itself or through another skill.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use skills_core::{Authorship, Catalog, Entry, Layer, SkillKey, format, text::counted};

use super::{
    Options, Pass,
    candidate::{Candidate, body_chars},
};

/// The unused skills, with those that can be archived first, and of those the thinnest.
pub(super) fn candidates(
    catalog: &Catalog,
    writable: &[&Entry],
    now: Timestamp,
    options: &Options,
) -> Vec<Candidate> {
    let mut unused = HashMap::new();
    for entry in writable.iter().filter(|it| !options.changed_lately.contains(&*it.label())) {
        if let Some(idle) = idle_time(entry, now).filter(|idle| *idle >= options.prune_after) {
            let days = counted((idle.as_hours() / 24) as usize, "day");
            let found = Candidate::new(Pass::Prune, &[entry], format!("unused for {days}"));
            unused.insert(entry.key(), Candidate { obstacle: obstacle(entry), ..found });
        }
    }
    for name in options.instructions.iter().flat_map(|text| names_in(text)) {
        if let Some(named) = catalog.resolve(name) {
            unused.remove(&named.key());
        }
    }
    spare_linked(catalog, &mut unused);
    let mut unused: Vec<_> = writable.iter().filter_map(|it| unused.remove(&it.key())).collect();
    unused.sort_by_cached_key(|found| (found.obstacle, body_chars(&found.skills[0])));
    unused
}

/// How long a skill has gone unused, unless it is of a kind that is never pruned.
fn idle_time(entry: &Entry, now: Timestamp) -> Option<SignedDuration> {
    if entry.notes.pinned || entry.meta().always || !entry.notes.carriers.is_empty() {
        return None;
    }
    let usage = entry.notes.usage;
    // A body that recall gives is followed without a load, so it may be in use all the same.
    let last_seen = usage.last_used.max(entry.notes.pushes.last).max(usage.first_seen);
    Some(now.duration_since(last_seen?))
}

fn obstacle(entry: &Entry) -> Option<&'static str> {
    if entry.notes.authorship != Authorship::Agent {
        Some("a person wrote it, and some hosts do not tell of use")
    } else if !entry.resources().is_empty() {
        Some("it has bundled files, which may be a person's")
    } else {
        None
    }
}

/// Takes out each skill that one which stays leads to, in any number of steps.
fn spare_linked(catalog: &Catalog, unused: &mut HashMap<SkillKey, Candidate>) {
    let stays = |entry: &&Entry| unused.get(&entry.key()).is_none_or(|it| it.obstacle.is_some());
    // A built-in skill knows nothing of the user's, so a name in it is only an example.
    let own = catalog.entries().iter().filter(|entry| entry.layer != Layer::BuiltIn);
    let mut staying: Vec<_> = own.filter(stays).collect();
    while let Some(entry) = staying.pop().filter(|_| !unused.is_empty()) {
        let prose = prose_of(entry);
        let links = entry.meta().see_also.iter().map(String::as_str).chain(names_in(&prose));
        for linked in links.filter_map(|name| catalog.resolve(name)) {
            if linked.key() != entry.key() && unused.remove(&linked.key()).is_some() {
                staying.push(linked);
            }
        }
    }
}

/// A skill's body and its bundled Markdown, where a link can stand just as well.
fn prose_of(entry: &Entry) -> String {
    let mut prose = entry.exact_body().unwrap_or_default().to_string();
    for path in entry.resources().iter().filter(|path| path.to_lowercase().ends_with(".md")) {
        if let Ok(bytes) = entry.resource(path) {
            prose.push('\n');
            prose.push_str(&format::decode(&bytes).0);
        }
    }
    prose
}

/// The words of a body that may name a skill. A plain word counts only where it is marked, as in
/// `` `deploy` ``, `$deploy`, `/deploy` or `../deploy/SKILL.md`, or stands beside the word "skill".
fn names_in(body: &str) -> Vec<&str> {
    let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
    let mut names = Vec::new();
    let mut previous = "";
    let mut is_marked = false;
    for piece in body.split_inclusive(|c| !is_in_name(c)) {
        let word = piece.trim_end_matches(|c| !is_in_name(c)).trim_end_matches('.');
        if word.eq_ignore_ascii_case("skill") {
            names.push(previous);
        } else if is_marked || word.contains(['-', '_', '.']) || previous == "skill" {
            names.push(word);
        }
        is_marked = piece.ends_with(['`', '$', '/', '[', '"', '*']);
        previous = word;
    }
    names.retain(|name| !name.is_empty());
    names
}
