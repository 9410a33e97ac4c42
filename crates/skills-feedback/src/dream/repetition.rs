//! Finds what a person has asked for in several sessions, with no skill to cover it.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use skills_core::{Digest, text::counted};

use super::{
    Pass,
    candidate::{Candidate, MAX_EVIDENCE},
};
use crate::{Lesson, store::Mark, terms::Terms};

const MIN_SESSIONS: usize = 3;
/// Fewer terms spell out no procedure: "run the tests again" teaches an agent nothing.
const MIN_TERMS: usize = 6;
/// The share of the longer message's terms that the shorter must have too.
const MIN_SHARE: f32 = 0.5;

/// A new skill for each request that recurs, the most frequent first.
pub(super) fn candidates(
    lessons: &[Lesson],
    repeats: &HashMap<Digest, usize>,
    marks: &HashMap<Digest, Mark>,
) -> Vec<Candidate> {
    // A message that led to a skill has one, and an example comes from no session.
    let uncovered = lessons.iter().filter(|it| it.skills.is_empty() && it.session.is_some());
    let is_answered = |lesson: &&Lesson| marks.get(&topic(lesson)) == Some(&Mark::Settled);

    let mut recurring = Vec::new();
    for group in groups(uncovered) {
        let sessions = sessions(&group, repeats);
        if sessions >= MIN_SESSIONS && !group.iter().any(is_answered) {
            recurring.push((sessions, group));
        }
    }
    recurring.sort_by_key(|(sessions, _)| Reverse(*sessions));
    recurring.iter().map(|(sessions, group)| candidate(group, *sessions)).collect()
}

/// The topic that is settled once a message has gone into a draft.
pub(super) fn topic(lesson: &Lesson) -> Digest {
    Digest::of(format!("lesson {}", lesson.key()))
}

/// The last line of a drafted skill.
pub(super) fn source_line(messages: &[Lesson]) -> String {
    format!("Drafted from lessons {}.", ids(messages))
}

pub(super) fn ids(messages: &[Lesson]) -> String {
    messages.iter().map(Lesson::id).collect::<Vec<_>>().join(", ")
}

fn candidate(group: &[&Lesson], sessions: usize) -> Candidate {
    let reason = format!("a request with no skill, made in {}", counted(sessions, "session"));
    let mut candidate = Candidate::new(Pass::Repetition, &[], reason);
    candidate.lessons = group.iter().map(|lesson| topic(lesson)).collect();

    let mut seen = HashSet::new();
    let one_a_session = group.iter().filter(|lesson| seen.insert(&lesson.session));
    candidate.messages = one_a_session.take(MAX_EVIDENCE).copied().cloned().collect();
    candidate
}

/// At least so many sessions have one of its messages. Those of a repeat are only counted, and may
/// be the others' too, so the numbers cannot be added.
fn sessions(group: &[&Lesson], repeats: &HashMap<Digest, usize>) -> usize {
    let named = group.iter().map(|lesson| &lesson.session).collect::<HashSet<_>>().len();
    let counts = group.iter().filter_map(|lesson| repeats.get(&lesson.key()));
    counts.copied().fold(named, usize::max)
}

/// Each message joins the group whose first it is most like. Only the first stands for a group, or
/// it would drift from subject to subject.
fn groups<'a>(lessons: impl Iterator<Item = &'a Lesson>) -> Vec<Vec<&'a Lesson>> {
    let mut groups: Vec<Vec<&Lesson>> = Vec::new();
    let mut sizes_of_firsts = Vec::new();
    let mut groups_by_term: HashMap<String, Vec<usize>> = HashMap::new();
    for lesson in lessons {
        let terms = Terms::of(&lesson.text);
        if terms.len() < MIN_TERMS {
            continue;
        }
        let mut shared = vec![0_u16; groups.len()];
        for &group in terms.iter().filter_map(|term| groups_by_term.get(term)).flatten() {
            shared[group] += 1;
        }
        let share = |group: usize| {
            f32::from(shared[group]) / terms.len().max(sizes_of_firsts[group]) as f32
        };
        let alike = (0..groups.len()).filter(|group| share(*group) >= MIN_SHARE);
        if let Some(nearest) = alike.max_by(|a, b| share(*a).total_cmp(&share(*b))) {
            groups[nearest].push(lesson);
            continue;
        }
        for term in terms.iter() {
            groups_by_term.entry(term.to_owned()).or_default().push(groups.len());
        }
        sizes_of_firsts.push(terms.len());
        groups.push(vec![lesson]);
    }
    groups
}
