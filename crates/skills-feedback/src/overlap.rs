//! The skills of a catalog that say the same.

use serde::Serialize;
use skills_core::{
    Catalog, SkillName,
    overlap::{OVERLAP, Space},
};

/// Two skills that seem to do the same job.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Overlap {
    /// Their names, in the catalog's order.
    pub skills: [SkillName; 2],
    /// How alike their words are, up to 1.
    pub likeness: f32,
}

/// The overlapping skills of a catalog, most alike first. This reads every body, so it blocks.
pub fn overlaps(catalog: &Catalog) -> Vec<Overlap> {
    let entries: Vec<_> = catalog.entries().iter().collect();
    let mut overlaps = Vec::new();
    for (a, b, likeness) in Space::new(&entries).pairs(OVERLAP) {
        let skills = [entries[a].name().clone(), entries[b].name().clone()];
        overlaps.push(Overlap { skills, likeness });
    }
    overlaps
}
