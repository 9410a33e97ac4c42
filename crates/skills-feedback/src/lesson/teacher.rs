//! Decides what a conversation teaches.

use skills_core::{
    SessionKey, SkillKey, StoreError,
    journal::{Event, GivenSkill, SessionLog, pushed_skills},
};

use super::{Lesson, LessonStore, Origin};
use crate::{
    Exchange, Feedback, Kind,
    listener::{is_alike, telling_words},
    terms::Terms,
};

/// Makes lessons of one session's latest message, which a [`Listener`](crate::Listener) has kept.
///
/// What recall pushed teaches nothing by itself, and neither does a member.
#[derive(Clone, Copy)]
pub struct Teacher<'a> {
    store: &'a dyn LessonStore,
    session: &'a SessionKey,
}

impl<'a> Teacher<'a> {
    /// A teacher for this session.
    pub fn new(store: &'a dyn LessonStore, session: &'a SessionKey) -> Self {
        Self { store, session }
    }

    /// These are all the skills that have been loaded or called for the latest message.
    pub async fn used(&self, skills: &[SkillKey]) -> Result<(), StoreError> {
        let Some(exchange) = self.store.exchange(self.session).await? else { return Ok(()) };
        if skills.is_empty() {
            return Ok(());
        }
        self.keep(&exchange, self.lesson(&exchange, skills.to_vec(), Origin::Use)).await
    }

    /// A thumb was recorded on the latest turn of `log`.
    pub async fn rated(&self, thumb: &Feedback, log: &SessionLog) -> Result<(), StoreError> {
        let Some(exchange) = self.store.exchange(self.session).await? else { return Ok(()) };
        if !thumb.speaker.may_write() {
            return Ok(());
        }
        let mut lesson = self.lesson(&exchange, Vec::new(), Origin::Thumb);
        lesson.feedback = Some(thumb.id);
        let turn = log.latest_turn();
        let skills = skills_of(turn, &exchange);
        let teaches = match thumb.kind {
            Kind::Up => {
                lesson.skills = skills;
                // A skill from an earlier turn may be what made this answer good.
                !lesson.skills.is_empty() || !log.events.iter().any(|e| e.given_skill().is_some())
            }
            Kind::Down => {
                self.unlearn(&lesson, &skills).await?;
                !exchange.is_corrected && !pushed_skills(turn).is_empty()
            }
            Kind::Correction => false,
        };
        if teaches { self.keep(&exchange, lesson).await } else { Ok(()) }
    }

    fn lesson(&self, exchange: &Exchange, skills: Vec<SkillKey>, origin: Origin) -> Lesson {
        let text = exchange.excerpt.as_ref().unwrap_or(&exchange.message).clone();
        let speaker = exchange.speaker.id.clone();
        let mut lesson = Lesson::new(text, skills, self.session.scope.clone(), speaker, origin);
        lesson.session = Some(self.session.id.clone());
        lesson
    }

    async fn keep(&self, exchange: &Exchange, lesson: Lesson) -> Result<(), StoreError> {
        // "Yes, go ahead" can come before any skill, so it can only teach that it needs none.
        let is_telling = lesson.skills.is_empty() || telling_words(&lesson.text).next().is_some();
        if exchange.speaker.may_write() && is_telling {
            self.store.keep_lessons(&[lesson]).await?;
        }
        Ok(())
    }

    /// Drops what the message of `own` had taught, and the uses that led recall to `skills` for it.
    async fn unlearn(&self, own: &Lesson, skills: &[SkillKey]) -> Result<(), StoreError> {
        let own_key = own.key();
        let asked = Terms::of(&own.text);
        let mut blamed = Vec::new();
        for lesson in self.store.lessons().await? {
            // That a message needs nothing cannot have led to a wrong skill.
            if lesson.origin == Origin::Example || lesson.skills.is_empty() {
                continue;
            }
            let has_led_here = lesson.origin != Origin::Thumb
                && lesson.skills.iter().any(|skill| skills.contains(skill))
                && is_alike(&asked, &lesson.text);
            if has_led_here || lesson.key() == own_key {
                blamed.push(lesson.key());
            }
        }
        self.store.drop_lessons(&blamed).await
    }
}

/// The skills that a turn was given or loaded for the exchange's message, each once.
fn skills_of(turn: &[Event], exchange: &Exchange) -> Vec<SkillKey> {
    let mut skills = Vec::new();
    // What a correction recalled says nothing of the request that it corrects.
    if !exchange.is_corrected {
        skills.extend(GivenSkill::in_turn(turn).into_iter().map(|given| given.skill));
    }
    for loaded in turn.iter().filter_map(Event::used_skill) {
        if !skills.contains(loaded) {
            skills.push(loaded.clone());
        }
    }
    skills
}
