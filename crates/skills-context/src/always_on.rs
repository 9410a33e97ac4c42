//! The bodies that belong in every prompt.

use std::cmp::Reverse;

use skills_core::{Catalog, Entry};

use crate::section::{self, Room, wrap};

const TAG: &str = "always_on_skills";
const OPENING: &str = include_str!("text/always_on.md");

/// The section that holds always-on skills whole.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AlwaysOn<'a> {
    /// The section, or nothing if no body is in it.
    pub text: String,
    /// The skills whose bodies it holds.
    pub included: Vec<&'a Entry>,
    /// The always-on skills that did not fit. Half a procedure misleads, so none is cut.
    pub left_out: Vec<&'a Entry>,
}

impl<'a> AlwaysOn<'a> {
    /// As many bodies as fit in `budget` tokens: pinned ones first, then from the highest layer.
    pub fn render(catalog: &'a Catalog, budget: usize) -> Self {
        let mut entries: Vec<_> = catalog.offered().filter(|entry| entry.meta().always).collect();
        entries.sort_by_key(|entry| Reverse((entry.notes.pinned, entry.layer)));

        let mut room = Room(budget);
        let has_frame = room.take(&wrap(TAG, OPENING));
        let mut bodies = OPENING.to_owned();
        let (included, left_out): (Vec<_>, _) = entries.into_iter().partition(|entry| {
            let body = section::body(entry, None);
            let fits = has_frame && room.take(&body);
            bodies.extend(fits.then_some(body));
            fits
        });
        let text = if included.is_empty() { String::new() } else { wrap(TAG, &bodies) };
        Self { text, included, left_out }
    }
}
