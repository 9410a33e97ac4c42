//! What a session's events say about its conversation.

use std::collections::BTreeSet;

use super::{Event, pushed_pointers};
use crate::{Digest, Given, SkillKey};

/// The events of one session, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionLog {
    /// How many events were ever appended, folded ones included.
    pub revision: u64,
    /// The events that are still kept.
    pub events: Vec<Event>,
}

impl SessionLog {
    /// The skills that the conversation will still hold when its next message arrives: those
    /// given since the last compaction and, for a sliding `window`, in its last so many turns.
    pub fn given(&self, window: Option<usize>) -> Given {
        given_by(self.held(window))
    }

    /// Like [`given`](Self::given), without the skills that were only pointed to.
    pub fn given_whole(&self, window: Option<usize>) -> Given {
        given_by(self.held(window).iter().filter(|event| event.whole_skill().is_some()))
    }

    /// The always-on skills whose bodies are in the prompt, or opened the conversation since its
    /// last compaction. `None` if that was never [recorded](Event::AlwaysOn).
    pub fn always_on(&self) -> Option<Given> {
        let mut is_recorded = false;
        let mut in_prompt = &[][..];
        let mut in_messages = Vec::new();
        for event in &self.events {
            is_recorded |= matches!(event, Event::AlwaysOn { .. });
            match event {
                Event::AlwaysOn { bodies, is_in_prompt: true } => in_prompt = bodies,
                Event::AlwaysOn { bodies, is_in_prompt: false } => in_messages.extend(bodies),
                Event::Compacted => in_messages.clear(),
                _ => {}
            }
        }
        let mut held = Given::default();
        for (name, digest) in in_prompt.iter().chain(in_messages) {
            held.insert(name.clone(), *digest);
        }
        is_recorded.then_some(held)
    }

    /// The latest [`Event::Turn`] and all that has followed it, or nothing before the first.
    pub fn latest_turn(&self) -> &[Event] {
        let start = self.events.iter().rposition(|event| *event == Event::Turn);
        &self.events[start.unwrap_or(self.events.len())..]
    }

    /// The skills that were injected or loaded since the last compaction, latest first.
    pub fn in_play(&self) -> Vec<&SkillKey> {
        let mut skills = Vec::new();
        for skill in self.since_compaction().iter().rev().filter_map(Event::whole_skill) {
            if !skills.contains(&skill) {
                skills.push(skill);
            }
        }
        skills
    }

    /// The skills that recall has pointed to, and that have not been loaded since.
    pub fn open_pointers(&self) -> BTreeSet<SkillKey> {
        let mut open = BTreeSet::new();
        for (position, event) in self.events.iter().enumerate() {
            if *event == Event::Turn {
                open.extend(pushed_pointers(&self.events[position..]));
            } else if let Some(skill) = event.used_skill() {
                open.remove(skill);
            }
        }
        open
    }

    /// The [open pointers](Self::open_pointers) that `events` follow with a load, in order.
    pub fn pointers_followed_by(&self, events: &[Event]) -> Vec<SkillKey> {
        let is_loaded = |skill: &SkillKey| events.iter().any(|it| it.used_skill() == Some(skill));
        self.open_pointers().into_iter().filter(is_loaded).collect()
    }

    /// The snapshot of the session's prompt, if it was given one.
    pub fn prompt(&self) -> Option<Digest> {
        self.prompted().map(|(prompt, _)| prompt)
    }

    /// The snapshot of the list of skills that the conversation knows of, if it has a prompt.
    pub fn roster(&self) -> Option<Digest> {
        let announced = self.since_compaction().iter().rev().find_map(|event| match event {
            Event::Announced { roster } | Event::Prompted { roster, .. } => Some(*roster),
            _ => None,
        });
        announced.or(self.prompted().map(|(_, roster)| roster))
    }

    fn prompted(&self) -> Option<(Digest, Digest)> {
        self.events.iter().rev().find_map(|event| match event {
            Event::Prompted { prompt, roster } => Some((*prompt, *roster)),
            _ => None,
        })
    }

    /// The events whose text the conversation will still hold when its next message arrives.
    fn held(&self, window: Option<usize>) -> &[Event] {
        let events = self.since_compaction();
        let mut turns = events.iter().enumerate().rev().filter(|(_, event)| **event == Event::Turn);
        let start = window.and_then(|turns_kept| turns.nth(turns_kept.saturating_sub(1)));
        &events[start.map_or(0, |(position, _)| position)..]
    }

    fn since_compaction(&self) -> &[Event] {
        self.events.rsplit(|event| *event == Event::Compacted).next().unwrap_or_default()
    }
}

fn given_by<'a>(events: impl IntoIterator<Item = &'a Event>) -> Given {
    let mut given = Given::default();
    for (skill, digest) in events.into_iter().filter_map(Event::given_skill) {
        given.insert(skill.name.clone(), digest);
    }
    given
}
