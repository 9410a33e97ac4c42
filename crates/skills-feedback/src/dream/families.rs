//! Finds clusters of related skills that have no parent.

use std::{
    collections::{BTreeMap, HashSet},
    ops::RangeInclusive,
};

use skills_core::{
    Catalog, Entry, Layer,
    overlap::{OVERLAP, Space},
};

use super::{Pass, candidate::Candidate};

/// Fewer need no parent, and more do not fit in one request.
const SIZE: RangeInclusive<usize> = 3..=8;
/// The likeness that makes two skills related by their words alone.
const RELATED: f32 = 0.35;
/// The mean likeness that is enough where the author named or filed skills together.
const COHESIVE: f32 = 0.1;

/// Whether a skill links to enough others to be their parent.
pub(super) fn is_parent(entry: &Entry) -> bool {
    entry.meta().see_also.len() >= *SIZE.start()
}

pub(super) fn candidates(catalog: &Catalog, writable: &[&Entry], space: &Space) -> Vec<Candidate> {
    let parents = catalog.entries().iter().filter(|entry| is_parent(entry));
    let children: HashSet<_> =
        parents.flat_map(|entry| &entry.meta().see_also).map(String::as_str).collect();
    let is_orphan = |at: &usize| {
        let entry = writable[*at];
        !children.contains(entry.name().as_str())
            && !is_parent(entry)
            && entry.is_offered()
            && !entry.is_anti_pattern()
            && entry.layer != Layer::Agent
    };

    let mut clusters: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for at in (0..writable.len()).filter(is_orphan) {
        let name = writable[at].name();
        let category = writable[at].category();
        let stems = name.match_indices(['-', '_', '.']).take(2).map(|(end, _)| &name[..=end]);
        let ties = stems.map(|stem| format!("are named {stem}*"));
        for tie in ties.chain(category.map(|category| format!("are in the category {category}"))) {
            clusters.entry(tie).or_default().push(at);
        }
    }
    for (a, b, _) in space.pairs(RELATED).iter().filter(|(a, b, _)| is_orphan(a) && is_orphan(b)) {
        for (centre, other) in [(*a, *b), (*b, *a)] {
            let tie = format!("are close to {}", writable[centre].name());
            clusters.entry(tie).or_insert_with(|| vec![centre]).push(other);
        }
    }

    let mut ranked: Vec<_> = (clusters.into_iter())
        .filter(|(_, members)| SIZE.contains(&members.len()))
        .map(|(tie, members)| (cohesion(&members, space), tie, members))
        // Skills that all say the same want a merge instead.
        .filter(|(cohesion, ..)| (COHESIVE..OVERLAP).contains(cohesion))
        .collect();
    ranked.sort_by(|a, b| b.2.len().cmp(&a.2.len()).then(b.0.total_cmp(&a.0)));
    let mut taken = HashSet::new();
    let mut found = Vec::new();
    for (_, tie, mut members) in ranked {
        if members.iter().all(|member| !taken.contains(member)) {
            members.sort_unstable();
            taken.extend(members.iter().copied());
            let skills: Vec<_> = members.iter().map(|at| writable[*at]).collect();
            found.push(Candidate::new(
                Pass::Parent,
                &skills,
                format!("{} skills {tie}", skills.len()),
            ));
        }
    }
    found
}

fn cohesion(members: &[usize], space: &Space) -> f32 {
    let pairs = members.iter().flat_map(|a| members.iter().map(move |b| (*a, *b)));
    let all: Vec<_> = pairs.filter(|(a, b)| a < b).map(|(a, b)| space.likeness(a, b)).collect();
    all.iter().sum::<f32>() / all.len() as f32
}
