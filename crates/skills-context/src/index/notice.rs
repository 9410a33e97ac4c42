//! Tells the model of the skills that the index has no room for.

use std::{cmp::Reverse, collections::BTreeMap};

use skills_core::{
    Entry,
    text::{counted, tokens},
};

use crate::{
    Verbs,
    section::{Room, inert_line},
};

const COUNTS_FRAME: &str = "By category: .\n";

/// How many are `omitted` and how to find them, then as many of the largest categories as
/// `for_counts` tokens allow.
pub(super) fn render(omitted: &[&Entry], verbs: &Verbs, for_counts: usize) -> String {
    if omitted.is_empty() {
        return String::new();
    }
    let how_many = counted(omitted.len(), "more skill");
    let mut notice = match &verbs.search {
        Some(search) => format!("Not listed: {how_many}. Find them with `{search}`.\n"),
        None => format!("Not listed: {how_many}. `{}` suggests near names.\n", verbs.load),
    };
    let mut room = Room(for_counts.saturating_sub(tokens(COUNTS_FRAME)));
    let counts: String = counts(omitted).take_while(|count| room.take(count)).collect();
    if let Some(counts) = counts.strip_suffix(", ") {
        notice += &format!("By category: {counts}.\n");
    }
    notice
}

pub(super) fn cost_of_counts(entries: &[&Entry]) -> usize {
    let cost: usize = counts(entries).map(|count| tokens(&count)).sum();
    if cost == 0 { 0 } else { cost + tokens(COUNTS_FRAME) }
}

fn counts(entries: &[&Entry]) -> impl Iterator<Item = String> {
    let mut sizes = BTreeMap::<_, usize>::new();
    for category in entries.iter().filter_map(|entry| entry.category()?.split('/').next()) {
        *sizes.entry(category).or_default() += 1;
    }
    let mut sizes: Vec<_> = sizes.into_iter().collect();
    sizes.sort_by_key(|(_, size)| Reverse(*size));
    sizes.into_iter().map(|(category, size)| format!("{} ({size}), ", inert_line(category)))
}
