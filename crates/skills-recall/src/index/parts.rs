//! Matches the documents of segments to the entries of a catalog, and indexes what is left.

use std::{iter, sync::Arc};

use foldhash::HashMap;
use skills_core::{Catalog, Entry};

use crate::segment::{Damaged, Fingerprint, MAX_DOCUMENTS, Segment};

/// The base is rewritten when more than one skill in this many has changed since it was.
const OVERLAY_SHARE: usize = 32;

/// The place of a document that the catalog no longer has.
pub(super) const GONE: u32 = u32::MAX;

/// A segment as one catalog sees it.
#[derive(Debug)]
pub(super) struct Part {
    pub(super) segment: Arc<Segment>,
    /// Each document's position in the catalog.
    pub(super) places: Vec<u32>,
    /// How many of the places are [`GONE`].
    pub(super) gone: usize,
    /// Each document's number is its place, as after a build.
    pub(super) is_aligned: bool,
}

/// A base and perhaps an overlay, which between them hold each entry once. `segments` may be of
/// any catalog or age: a document serves only an entry with its fingerprint.
pub(super) fn cover(catalog: &Catalog, segments: impl Iterator<Item = Arc<Segment>>) -> Vec<Part> {
    let entries = &catalog.entries()[..catalog.entries().len().min(MAX_DOCUMENTS)];
    let mut wanted: HashMap<_, u32> =
        iter::zip(entries.iter().map(Fingerprint::of), 0..u32::MAX).collect();
    let parts = segments.map(|segment| {
        let places = segment.fingerprints.iter().map(|print| wanted.remove(print).unwrap_or(GONE));
        let places = places.collect();
        Part::new(segment, places)
    });
    let mut parts: Vec<_> = parts.filter(|part| part.live() > 0).collect();

    let mut missing: Vec<_> = wanted.into_values().collect();
    if !missing.is_empty() {
        missing.sort_unstable();
        let fresh: Vec<&Entry> = missing.iter().map(|place| &entries[*place as usize]).collect();
        parts.push(Part::new(Segment::build(&fresh).into(), missing));
    }
    compact(parts, entries.len()).unwrap_or_else(|Damaged| cover(catalog, iter::empty()))
}

/// Where an entry is indexed.
#[derive(Clone, Copy)]
pub(super) struct Document {
    /// 0 for the base, and 1 for the overlay.
    pub(super) part: usize,
    pub(super) number: usize,
}

/// The document of the entry at `position` in the catalog.
pub(super) fn locate(parts: &[Part], position: usize) -> Option<Document> {
    let place = u32::try_from(position).ok()?;
    for (part, Part { places, .. }) in parts.iter().enumerate() {
        // Most often nothing has moved since the build.
        if places.get(position) == Some(&place) {
            return Some(Document { part, number: position });
        }
        if let Some(number) = places.iter().position(|other| *other == place) {
            return Some(Document { part, number });
        }
    }
    None
}

fn compact(mut parts: Vec<Part>, entries: usize) -> Result<Vec<Part>, Damaged> {
    let Some(base) = parts.first() else { return Ok(parts) };
    let changed = base.gone.max(entries - base.live());
    let kept = if changed > entries / OVERLAY_SHARE {
        0
    } else if parts.len() > 2 {
        1
    } else {
        return Ok(parts);
    };
    let merged = parts.split_off(kept);
    let chosen: Vec<_> = (merged.iter())
        .map(|part| (&*part.segment, part.places.iter().map(|place| *place != GONE).collect()))
        .collect();
    let places = merged.iter().flat_map(|part| &part.places).filter(|place| **place != GONE);
    parts.push(Part::new(Segment::merge(&chosen)?.into(), places.copied().collect()));
    Ok(parts)
}

impl Part {
    fn new(segment: Arc<Segment>, places: Vec<u32>) -> Self {
        let gone = places.iter().filter(|place| **place == GONE).count();
        let is_aligned = iter::zip(&places, 0..).all(|(place, number)| *place == number);
        Self { segment, places, gone, is_aligned }
    }

    fn live(&self) -> usize {
        self.places.len() - self.gone
    }
}
