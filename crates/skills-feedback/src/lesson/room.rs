//! Chooses which lessons go when there are too many.

use std::collections::{BTreeMap, HashMap};

use skills_core::{Scope, SkillKey};

use super::MAX_LESSONS;

/// How many of a skill's lessons in a scope outlast that scope's others.
const SPARED_PER_SKILL: usize = 10;

/// The positions of the lessons that must go for [`MAX_LESSONS`] to be left. Give each lesson's
/// scope and skills, oldest first.
///
/// The scope that has the most gives up its oldest, so one project's flood spares the others.
/// Its latest few for each skill go last, so the flood also spares a skill that is rarely needed.
pub fn surplus<'a>(lessons: impl IntoIterator<Item = (&'a Scope, &'a [SkillKey])>) -> Vec<usize> {
    let mut scopes = BTreeMap::<_, Vec<_>>::new();
    let mut total = 0_usize;
    for (scope, skills) in lessons {
        scopes.entry(scope).or_default().push((total, skills));
        total += 1;
    }
    // Each scope's lessons are ranked from the most worth keeping. The worst ranks of all go.
    let mut ranked = Vec::new();
    for lessons in scopes.values() {
        for (rank, position) in by_worth(lessons).into_iter().enumerate() {
            ranked.push((std::cmp::Reverse(rank), position));
        }
    }
    ranked.sort_unstable();
    ranked.truncate(total.saturating_sub(MAX_LESSONS));
    ranked.into_iter().map(|(_, position)| position).collect()
}

/// The positions of one scope's lessons: the spared ones and then the rest, each newest first.
fn by_worth(lessons: &[(usize, &[SkillKey])]) -> Vec<usize> {
    let mut seen = HashMap::<&SkillKey, usize>::new();
    let mut spared = Vec::new();
    let mut rest = Vec::new();
    for (position, skills) in lessons.iter().rev() {
        let mut is_spared = false;
        for skill in *skills {
            let count = seen.entry(skill).or_default();
            *count += 1;
            is_spared |= *count <= SPARED_PER_SKILL;
        }
        if is_spared { spared.push(*position) } else { rest.push(*position) }
    }
    spared.extend(rest);
    spared
}
