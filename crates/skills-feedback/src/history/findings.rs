//! What a reading of past conversations found. However much is read, this stays small.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use skills_core::{Digest, SessionKey};

use super::{MAX_PAST_USES, PastUse};
use crate::{
    Feedback, Lesson,
    lesson::{MAX_LESSONS, surplus},
};

/// The most corrections that one reading keeps: the latest. Old ones must not crowd out thumbs.
pub const MAX_CORRECTIONS: usize = 500;
/// How many turns are remembered, to know their copies. A copy that is missed is kept once anyway.
const MAX_REMEMBERED: usize = 400_000;
/// How far the lessons may grow past their limit, so that they need not be sorted for each one.
const SPARE_LESSONS: usize = 1000;

/// What a [`Study`](super::Study) of past conversations found. Its texts are redacted.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Findings {
    /// How many messages a person typed.
    pub messages: u64,
    /// How often each skill was used, by its name.
    pub uses: BTreeMap<String, u64>,
    /// How many of those uses Skillbook had counted when they happened.
    pub already_counted: u64,
    /// How many loads were of a skill that is not in the library.
    pub unknown_loads: u64,
    sessions: HashSet<Digest>,
    turns: HashSet<Digest>,
    past_uses: BTreeMap<(Timestamp, Digest), PastUse>,
    corrections: BTreeMap<(Timestamp, Digest), Feedback>,
    lessons: Vec<(Timestamp, Lesson)>,
}

impl Findings {
    /// How many conversations those messages are from.
    pub fn sessions(&self) -> usize {
        self.sessions.len()
    }

    /// The uses that only the transcripts know of, oldest first.
    pub fn past_uses(&self) -> impl ExactSizeIterator<Item = &PastUse> {
        self.past_uses.values()
    }

    /// The corrections, oldest first, each with the id of its turn.
    pub fn corrections(&self) -> impl ExactSizeIterator<Item = (Digest, &Feedback)> {
        self.corrections.iter().map(|((_, turn), correction)| (*turn, correction))
    }

    /// The lessons, oldest first. Each message has one.
    pub fn lessons(&self) -> Vec<&Lesson> {
        let worth_keeping = self.lessons_worth_keeping().into_iter();
        worth_keeping.map(|position| &self.lessons[position].1).collect()
    }

    /// Whether this turn is met for the first time.
    pub(super) fn meet(&mut self, turn: Digest) -> bool {
        if self.turns.len() >= MAX_REMEMBERED {
            self.turns.clear();
        }
        self.turns.insert(turn)
    }

    pub(super) fn add_message(&mut self, session: &SessionKey) {
        self.messages += 1;
        self.sessions.insert(Digest::of(&session.id));
    }

    pub(super) fn add_use(&mut self, found: PastUse) {
        self.past_uses.insert((found.at, found.id), found);
        if self.past_uses.len() > MAX_PAST_USES {
            self.past_uses.pop_first();
        }
    }

    /// Whether a correction of this time would be kept, which spares the search for older ones.
    pub(super) fn has_room_for_correction(&self, at: Timestamp) -> bool {
        let oldest = self.corrections.first_key_value();
        self.corrections.len() < MAX_CORRECTIONS || oldest.is_some_and(|((then, _), _)| at > *then)
    }

    pub(super) fn add_correction(&mut self, turn: Digest, correction: Feedback) {
        self.corrections.insert((correction.at, turn), correction);
        if self.corrections.len() > MAX_CORRECTIONS {
            self.corrections.pop_first();
        }
    }

    pub(super) fn add_lesson(&mut self, at: Timestamp, lesson: Lesson) {
        self.lessons.push((at, lesson));
        if self.lessons.len() >= MAX_LESSONS + SPARE_LESSONS {
            let kept: HashSet<usize> = self.lessons_worth_keeping().into_iter().collect();
            let all = std::mem::take(&mut self.lessons).into_iter().enumerate();
            let all = all.filter(|(position, _)| kept.contains(position));
            self.lessons = all.map(|(_, lesson)| lesson).collect();
        }
    }

    /// The positions of those that a store would be left with, oldest first.
    fn lessons_worth_keeping(&self) -> Vec<usize> {
        let lesson = |position: &usize| &self.lessons[*position].1;
        let mut positions: Vec<usize> = (0..self.lessons.len()).collect();
        positions.sort_by_key(|position| self.lessons[*position].0);

        // Of the lessons of one message, the latest holds.
        let mut messages = HashSet::new();
        positions.reverse();
        positions.retain(|position| messages.insert(lesson(position).key()));
        positions.reverse();

        let labels = positions.iter().map(lesson).map(|it| (&it.scope, &it.skills[..]));
        let too_many: HashSet<usize> = surplus(labels).into_iter().collect();
        let ranked = positions.into_iter().enumerate();
        ranked.filter(|(rank, _)| !too_many.contains(rank)).map(|(_, position)| position).collect()
    }
}
