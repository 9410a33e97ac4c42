//! Keeps the parts of an index in files, which other catalogs and processes may share.

use std::{
    io, iter,
    path::{Path, PathBuf},
    sync::Arc,
};

use skills_core::{Catalog, Entry};

use super::{
    lock::BuildLock,
    parts::{self, Coverage, GONE, Part},
};
use crate::segment::{MAX_DOCUMENTS, Segment};

/// How many parts one path can keep: a base and an overlay.
pub(super) const PARTS_PER_PATH: usize = 2;

/// The entries that are kept in one file.
struct Group<'a> {
    file: &'a Path,
    /// The listed ones come first.
    entries: Vec<&'a Entry>,
    /// The position in the catalog of each listed one.
    places: Vec<u32>,
}

/// Whichever of the base and the overlay at `path` can be read.
pub(super) fn open(path: &Path) -> Vec<Arc<Segment>> {
    names(path).iter().filter_map(|file| Segment::open(file)).map(Arc::new).collect()
}

pub(super) fn save(parts: &[Part], path: &Path) -> io::Result<()> {
    iter::zip(parts, names(path)).try_for_each(|(part, file)| part.segment.save(&file))
}

fn names(path: &Path) -> [PathBuf; PARTS_PER_PATH] {
    [path.to_owned(), path.with_added_extension("overlay")]
}

/// Parts that hold each listed entry once, with each file brought up to date.
pub(super) fn cover<'f>(
    catalog: &Catalog,
    earlier: &[Part],
    file_of: impl Fn(&Entry) -> &'f Path,
) -> Vec<Part> {
    let mut parts = Vec::new();
    for group in groups(catalog, file_of) {
        for part in group.keep(earlier) {
            parts.push(group.placed_in_catalog(part));
        }
    }
    parts
}

fn groups<'a, 'f: 'a>(
    catalog: &'a Catalog,
    file_of: impl Fn(&Entry) -> &'f Path,
) -> Vec<Group<'a>> {
    let mut groups: Vec<Group> = Vec::new();
    for (entry, place) in iter::zip(parts::listed(catalog), 0..GONE) {
        let file = file_of(entry);
        match groups.iter_mut().find(|group| group.is_in(file)) {
            Some(group) => {
                group.entries.push(entry);
                group.places.push(place);
            }
            None => groups.push(Group { file, entries: vec![entry], places: vec![place] }),
        }
    }
    // What this catalog hides, another lists. Were it dropped, the two would undo each other's file.
    for hidden in catalog.hidden() {
        let file = file_of(&hidden.entry);
        if let Some(group) = groups.iter_mut().find(|group| group.is_in(file))
            && group.entries.len() < MAX_DOCUMENTS
        {
            group.entries.push(&hidden.entry);
        }
    }
    groups
}

impl Group<'_> {
    /// Compares bytes, since paths compare by component and this is asked for every skill.
    fn is_in(&self, file: &Path) -> bool {
        self.file.as_os_str() == file.as_os_str()
    }

    /// The group's base and overlay, which are then in its file.
    fn keep(&self, earlier: &[Part]) -> Vec<Part> {
        let own = earlier.iter().filter(|part| part.file.as_deref() == Some(self.file));
        let mut segments: Vec<_> = own.map(|part| Arc::clone(&part.segment)).collect();
        if segments.is_empty() {
            segments = open(self.file);
        }
        let mut coverage = Coverage::new(&self.entries, segments);

        let mut lock = None;
        if coverage.needs_new_base() {
            lock = BuildLock::acquire(&self.file.with_added_extension("lock"));
            // Whoever had the lock before may have done the work.
            let stored = Coverage::new(&self.entries, open(self.file));
            if stored.missing() < coverage.missing() {
                coverage = stored;
            }
        }
        let parts = coverage.into_compact_parts();
        // A file that cannot be written costs only time.
        let _ = save(&parts, self.file);
        drop(lock);
        parts
    }

    /// Turns positions in the group into positions in the catalog.
    fn placed_in_catalog(&self, part: Part) -> Part {
        let mut places = part.places;
        for place in &mut places {
            *place = self.places.get(*place as usize).copied().unwrap_or(GONE);
        }
        Part { file: Some(self.file.into()), ..Part::new(part.segment, places) }
    }
}
