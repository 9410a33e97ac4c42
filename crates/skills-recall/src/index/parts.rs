//! Matches the documents of segments to the entries of a catalog, and indexes what is left.

use std::{iter, path::Path, sync::Arc};

use foldhash::{HashMap, HashMapExt};
use skills_core::{Catalog, Entry};

use crate::segment::{Damaged, Fingerprint, MAX_DOCUMENTS, Segment};

/// The base is rewritten when more than one skill in this many has changed since it was.
const OVERLAY_SHARE: usize = 32;

/// The place of a document that the catalog does not list.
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
    /// In an index that is split among files, the one that it is the base or the overlay of.
    pub(super) file: Option<Arc<Path>>,
}

/// Which of some entries have a document already. Its places are positions among those entries.
pub(super) struct Coverage<'a> {
    entries: &'a [&'a Entry],
    parts: Vec<Part>,
    missing: Vec<u32>,
    /// How many of the entries differ in their fingerprints.
    distinct: usize,
}

/// The listed entries, as far as a segment can number them.
pub(super) fn listed(catalog: &Catalog) -> impl Iterator<Item = &Entry> {
    catalog.entries().iter().take(MAX_DOCUMENTS)
}

/// A base and perhaps an overlay, which between them hold each listed entry once.
pub(super) fn cover(catalog: &Catalog, segments: Vec<Arc<Segment>>) -> Vec<Part> {
    let entries: Vec<&Entry> = listed(catalog).collect();
    Coverage::new(&entries, segments).into_compact_parts()
}

/// Like [`cover`], in any number of parts: no segment is merged with another.
pub(super) fn cover_loosely(catalog: &Catalog, segments: Vec<Arc<Segment>>) -> Vec<Part> {
    let entries: Vec<&Entry> = listed(catalog).collect();
    Coverage::new(&entries, segments).into_parts()
}

impl<'a> Coverage<'a> {
    /// `segments` may be of any catalog or age: a document serves only an entry with its
    /// fingerprint. Of several entries with one fingerprint, it serves the first.
    pub(super) fn new(entries: &'a [&'a Entry], segments: Vec<Arc<Segment>>) -> Self {
        let mut wanted = HashMap::with_capacity(entries.len());
        for (entry, place) in iter::zip(entries, 0..GONE) {
            wanted.entry(Fingerprint::of(entry)).or_insert(place);
        }
        let distinct = wanted.len();

        let mut parts = Vec::new();
        for segment in segments {
            let prints = segment.fingerprints.iter();
            let places = prints.map(|print| wanted.remove(print).unwrap_or(GONE)).collect();
            parts.push(Part::new(segment, places));
        }
        parts.retain(|part| part.live() > 0);

        let mut missing: Vec<u32> = wanted.into_values().collect();
        missing.sort_unstable();
        Self { entries, parts, missing, distinct }
    }

    /// How many entries are still to be read.
    pub(super) fn missing(&self) -> usize {
        self.missing.len()
    }

    /// Whether more is missing than an overlay takes.
    pub(super) fn needs_new_base(&self) -> bool {
        self.missing() > self.distinct / OVERLAY_SHARE
    }

    /// Indexes what is missing, and leaves a base and perhaps an overlay.
    pub(super) fn into_compact_parts(self) -> Vec<Part> {
        let Self { entries, distinct, .. } = self;
        match compact(self.into_parts(), distinct) {
            Ok(parts) => parts,
            Err(Damaged) => Self::new(entries, Vec::new()).into_parts(),
        }
    }

    fn into_parts(self) -> Vec<Part> {
        let Self { entries, mut parts, missing, .. } = self;
        if !missing.is_empty() {
            let fresh: Vec<&Entry> = missing.iter().map(|place| entries[*place as usize]).collect();
            parts.push(Part::new(Segment::build(&fresh).into(), missing));
        }
        parts
    }
}

/// Where an entry is indexed.
#[derive(Clone, Copy)]
pub(super) struct Document {
    /// The position of its part.
    pub(super) part: usize,
    pub(super) number: usize,
}

/// The document of the entry at `position` in the catalog.
pub(super) fn locate(parts: &[Part], position: usize) -> Option<Document> {
    let place = u32::try_from(position).ok()?;
    // Places are in order after a build. Where edits have upset that, this search may miss.
    for (part, Part { places, .. }) in parts.iter().enumerate() {
        if let Ok(number) = places.binary_search(&place) {
            return Some(Document { part, number });
        }
    }
    for (part, Part { places, .. }) in parts.iter().enumerate() {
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
    pub(super) fn new(segment: Arc<Segment>, places: Vec<u32>) -> Self {
        let gone = places.iter().filter(|place| **place == GONE).count();
        let is_aligned = iter::zip(&places, 0..).all(|(place, number)| *place == number);
        Self { segment, places, gone, is_aligned, file: None }
    }

    fn live(&self) -> usize {
        self.places.len() - self.gone
    }
}
