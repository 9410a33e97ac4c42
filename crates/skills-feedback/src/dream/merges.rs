//! Finds the pairs of skills that overlap enough to become one.

use std::{cmp::Reverse, collections::HashSet};

use skills_core::{
    Authorship, Entry,
    overlap::{OVERLAP, Space},
};

use super::{
    Pass,
    candidate::{Candidate, FeedbackBySkill, body_chars, root},
    families,
};
use crate::{Feedback, summary::MAX_SKILL_BYTES};

/// Those that can be merged come first, and of those the most alike.
pub(super) fn candidates(
    writable: &[&Entry],
    space: &Space,
    by_skill: &FeedbackBySkill,
) -> Vec<Candidate> {
    let mut found = Vec::new();
    let mut named = HashSet::new();
    for (a, b, likeness) in space.pairs(OVERLAP) {
        // Of a hundred copies of one skill, each needs naming once, and not in every pair.
        let is_new = !(named.contains(&a) && named.contains(&b));
        named.extend([a, b]);
        if is_new && !are_apart_on_purpose(writable[a], writable[b]) {
            found.push(candidate([writable[a], writable[b]], likeness, by_skill));
        }
    }
    found.sort_by_key(|found| found.obstacle.is_some());
    found
}

fn are_apart_on_purpose(a: &Entry, b: &Entry) -> bool {
    let is_same_place = a.layer == b.layer && a.scope == b.scope && a.key().owner == b.key().owner;
    let is_same_kind = a.is_anti_pattern() == b.is_anti_pattern();
    // A parent is like its children by design.
    !is_same_place || !is_same_kind || is_parent_of(a, b) || is_parent_of(b, a)
}

fn is_parent_of(parent: &Entry, child: &Entry) -> bool {
    families::is_parent(parent) && parent.meta().see_also.iter().any(|name| child.name() == &**name)
}

fn candidate(mut pair: [&Entry; 2], likeness: f32, by_skill: &FeedbackBySkill) -> Candidate {
    // The one that stays comes first: a person's, else the more used, else the shorter name.
    pair.sort_by_key(|entry| {
        let is_persons = entry.notes.authorship == Authorship::Person;
        (Reverse(is_persons), Reverse(entry.notes.usage.uses), entry.name().len())
    });
    let mut obstacle = merge_obstacle(pair[0], pair[1]);
    if obstacle.is_some() && merge_obstacle(pair[1], pair[0]).is_none() {
        pair.reverse();
        obstacle = None;
    }
    let reason = format!("their words are {:.0}% alike", likeness * 100.);
    let found = Candidate::new(Pass::Merge, &pair, reason);
    Candidate { obstacle, ..found.with_evidence(&complaints(pair, by_skill)) }
}

/// The complaints about either skill, oldest first and each once.
fn complaints<'a>(pair: [&Entry; 2], by_skill: &FeedbackBySkill<'a>) -> Vec<&'a Feedback> {
    let mut complaints: Vec<&Feedback> = Vec::new();
    for entry in pair {
        if let Some(feedback) = by_skill.get(&entry.key()) {
            complaints.extend(feedback);
        }
    }
    complaints.retain(|feedback| feedback.is_complaint());
    complaints.sort_by_key(|feedback| feedback.id);
    complaints.dedup_by_key(|feedback| feedback.id);
    complaints
}

/// What would be lost besides text, if `gone` were merged into `kept`.
fn merge_obstacle(kept: &Entry, gone: &Entry) -> Option<&'static str> {
    let ours = kept.meta();
    let theirs = gone.meta();
    if gone.notes.pinned {
        Some("a merge would archive a pinned skill")
    } else if root(kept) != root(gone) {
        Some("they are in different folders")
    } else if (ours.always, ours.user_only) != (theirs.always, theirs.user_only) {
        Some("they differ in `always` or `disable-model-invocation`")
    } else if ours.requires != theirs.requires && theirs.requires != Default::default() {
        Some("a merge would lose the requirements of one")
    } else if !gone.resources().is_empty() {
        Some("a merge would lose the bundled files of one")
    } else {
        (body_chars(kept) + body_chars(gone) > MAX_SKILL_BYTES).then_some("they are over 200 kB")
    }
}
