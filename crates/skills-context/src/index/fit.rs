//! Decides which skills get how much of the budget.

use std::{cmp::Reverse, collections::HashMap};

use jiff::{SignedDuration, Timestamp};
use skills_core::{Entry, Layer, text::tokens};

use super::{
    IndexOptions,
    line::{self, Detail},
};
use crate::section::Room;

const RECENT: SignedDuration = SignedDuration::from_hours(30 * 24);

pub(super) struct Line<'a> {
    pub(super) entry: &'a Entry,
    pub(super) detail: Detail,
    pub(super) text: String,
}

/// Whether the skill keeps its summary before other skills get even their names.
fn is_favoured(entry: &Entry, now: Option<Timestamp>) -> bool {
    let is_recent = |used| now.is_none_or(|now| now.duration_since(used) <= RECENT);
    let is_chosen = entry.notes.pinned || entry.meta().always || entry.layer == Layer::Agent;
    entry.is_available() && (is_chosen || entry.notes.usage.last_used.is_some_and(is_recent))
}

/// Among skills never used, those of a small source go first: a project's five skills must not
/// drown in a collection of thousands.
pub(super) fn by_priority(mut entries: Vec<&Entry>, now: Option<Timestamp>) -> Vec<&Entry> {
    let mut sizes = HashMap::<_, usize>::new();
    for entry in &entries {
        *sizes.entry((entry.layer, entry.category())).or_default() += 1;
    }
    entries.sort_by_cached_key(|entry| {
        let notes = &entry.notes;
        let standing = (is_favoured(entry, now), entry.is_available(), notes.pinned);
        let size = sizes[&(entry.layer, entry.category())];
        (Reverse((standing, entry.meta().always, notes.usage.last_used)), size)
    });
    entries
}

/// Lines for as many of the first `entries` as fit, by rounds that each add some detail.
pub(super) fn lines<'a>(
    entries: &[&'a Entry],
    options: &IndexOptions,
    mut room: Room,
) -> Vec<Line<'a>> {
    let favoured = entries.iter().take_while(|entry| is_favoured(entry, options.now)).count();
    let rounds = [
        (0..favoured, Detail::Name),
        (0..favoured, Detail::Brief),
        (favoured..entries.len(), Detail::Name),
        (favoured..entries.len(), Detail::Brief),
        (0..entries.len(), Detail::Summary),
        (0..entries.len(), Detail::Full),
    ];
    let mut lines: Vec<Line<'_>> = Vec::new();
    for (positions, detail) in rounds {
        for position in positions {
            let entry = entries[position];
            let text = line::render(entry, detail, options);
            room.0 += lines.get(position).map_or(0, |line| tokens(&line.text));
            if !room.take(&text) {
                return lines;
            }
            let line = Line { entry, detail, text };
            match lines.get_mut(position) {
                Some(shorter) => *shorter = line,
                None => lines.push(line),
            }
        }
    }
    lines
}
