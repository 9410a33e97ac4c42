//! The bodies that belong in every prompt.

use std::cmp::Reverse;

use skills_core::{Catalog, Entry, text::tokens};

use crate::{
    Delivery,
    injection::pointer,
    section::{self, Room, wrap},
};

const TAG: &str = "always_on_skills";
const OPENING: &str = include_str!("text/always_on.md");
const TOO_LONG: &str = include_str!("text/always_on_too_long.md");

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

    /// Like [`render`](Self::render), where no index follows: those left out get a pointer.
    pub fn with_pointers(
        catalog: &'a Catalog,
        budget: usize,
        delivery: impl Fn(&Entry) -> Delivery,
    ) -> Self {
        let whole = Self::render(catalog, budget);
        if whole.left_out.is_empty() {
            return whole;
        }
        // Room for pointers costs bodies, which then need pointers too.
        let mut kept_back = 0;
        loop {
            let mut always = Self::render(catalog, budget.saturating_sub(kept_back));
            let mut room = Room(budget.saturating_sub(tokens(&always.text)));
            let has_frame = room.take(&wrap(TAG, TOO_LONG));
            let lines = always.left_out.iter().map(|e| pointer(e, &delivery(e).how_to_load));
            let lines: Vec<_> = lines.take_while(|line| has_frame && room.take(line)).collect();
            if lines.len() == always.left_out.len() || always.included.is_empty() {
                if !lines.is_empty() {
                    always.text += &wrap(TAG, &format!("{TOO_LONG}{}", lines.concat()));
                }
                return always;
            }
            kept_back += budget.div_ceil(8);
        }
    }
}
