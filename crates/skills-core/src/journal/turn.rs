//! What one turn was given.

use jiff::Timestamp;

use super::Event;
use crate::{SessionKey, SkillKey};

/// One turn of a session, as the journal remembers it. The message itself is not kept here.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TurnRecord {
    /// When its message arrived.
    pub at: Timestamp,
    /// Its conversation.
    pub session: SessionKey,
    /// What it was given, best first. Most turns get nothing.
    pub skills: Vec<GivenSkill>,
}

impl TurnRecord {
    /// The turn that `events` open with.
    pub fn new(session: SessionKey, at: Timestamp, events: &[Event]) -> Self {
        Self { at, session, skills: GivenSkill::in_turn(events) }
    }
}

/// A skill that came with a message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GivenSkill {
    /// The skill.
    pub skill: SkillKey,
    /// Its body came, and not only a pointer to it.
    pub is_whole: bool,
    /// The message called it by name, so it was not recall's choice.
    pub is_called: bool,
    /// Its chance in thousandths, if that was [recorded](Event::Weighed).
    pub per_mille: Option<u16>,
}

impl GivenSkill {
    /// The skills that the first turn among `events` was given.
    pub fn in_turn(events: &[Event]) -> Vec<Self> {
        let mut given: Vec<Self> = Vec::new();
        let mut loaded = Vec::new();
        let after_turn = events.iter().skip_while(|event| **event != Event::Turn).skip(1);
        for event in after_turn {
            match event {
                Event::Injected { skill, .. } | Event::Pointed { skill, .. } => given.push(Self {
                    skill: skill.clone(),
                    is_whole: matches!(event, Event::Injected { .. }),
                    is_called: loaded.contains(&skill),
                    per_mille: None,
                }),
                Event::Weighed { skill, per_mille } => {
                    if let Some(weighed) = given.iter_mut().rfind(|given| given.skill == *skill) {
                        weighed.per_mille = Some(*per_mille);
                    }
                }
                Event::Loaded { skill, .. } => loaded.push(skill),
                Event::Announced { .. }
                | Event::Called { .. }
                | Event::Kept { .. }
                | Event::Unknown => {}
                // What follows these is another turn's, or the always-on skills of a new start.
                Event::Turn
                | Event::Compacted
                | Event::Prompted { .. }
                | Event::AlwaysOn { .. } => break,
            }
        }
        given
    }
}

/// The skills that recall pushed in the first turn among `events`, whole or as pointers.
pub fn pushed_skills(events: &[Event]) -> Vec<SkillKey> {
    let given = GivenSkill::in_turn(events).into_iter();
    given.filter(|given| !given.is_called).map(|given| given.skill).collect()
}

/// Those of the [`pushed_skills`] that came as pointers.
pub fn pushed_pointers(events: &[Event]) -> Vec<SkillKey> {
    let given = GivenSkill::in_turn(events).into_iter();
    given.filter(|given| !given.is_called && !given.is_whole).map(|given| given.skill).collect()
}
