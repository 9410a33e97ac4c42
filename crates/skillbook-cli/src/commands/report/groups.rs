//! Keeps the report's lists in step with the library, where pairs of skills would outgrow it.

use std::collections::HashMap;

use serde::Serialize;
use skillbook::skills_feedback::Overlap;
use skills_core::{Problem, SkillName};

/// How many problems of one code are shown. `check` shows all.
const MAX_PER_CODE: usize = 25;

/// Skills that each overlap with another of them.
#[derive(Serialize)]
pub(super) struct Cluster {
    skills: Vec<SkillName>,
    /// That of its most alike pair.
    likeness: f32,
}

/// Names each skill once: ten copies of one are one row, and not 45. Most alike first, as given.
pub(super) fn clusters(overlaps: Vec<Overlap>) -> Vec<Cluster> {
    let mut clusters: Vec<Cluster> = Vec::new();
    let mut cluster_of = HashMap::new();
    for Overlap { skills, likeness, .. } in overlaps {
        let known = skills.iter().find_map(|skill| cluster_of.get(skill).copied());
        let index = known.unwrap_or_else(|| {
            clusters.push(Cluster { skills: Vec::new(), likeness });
            clusters.len() - 1
        });
        for skill in skills {
            cluster_of.entry(skill.clone()).or_insert_with(|| {
                clusters[index].skills.push(skill);
                index
            });
        }
    }
    clusters
}

/// The first few problems of each code, in their order.
pub(super) fn samples(mut problems: Vec<Problem>) -> Vec<Problem> {
    let mut seen = HashMap::<_, usize>::new();
    problems.retain(|problem| {
        let count = seen.entry(problem.code.clone()).or_default();
        *count += 1;
        *count <= MAX_PER_CODE
    });
    problems
}
