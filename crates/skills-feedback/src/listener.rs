//! Decides what is remembered of a conversation.

use jiff::Timestamp;
use skills_core::{
    Scope, SessionKey, SkillKey, Speaker, StoreError,
    overlap::{term, words},
    text,
};

use crate::{
    Exchange, Feedback, FeedbackStore, Kind, Prompt, Redacted, is_correction, terms::Terms,
};

/// Older skills of a long session are unlikely to be what feedback is about.
pub(crate) const MAX_SKILLS_IN_PLAY: usize = 5;
/// The share of a message's terms that a kept prompt must have to be blamed for its recall.
const BLAMED_SHARE: f32 = 0.5;

/// A person's verdict on the latest answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thumb {
    /// It was good.
    Up,
    /// It was bad.
    Down,
}

/// A thumb that was recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rated {
    /// The record.
    pub feedback: Feedback,
    /// For the model. After a thumbs up, add it to the conversation. After a thumbs down, send it
    /// as the next message, with every tool on offer.
    pub context: String,
    /// How many kept prompts a thumbs down took away.
    pub dropped_prompts: usize,
}

/// Follows one session at one moment, and writes what is worth keeping to a store.
#[derive(Clone, Copy)]
pub struct Listener<'a> {
    store: &'a dyn FeedbackStore,
    session: &'a SessionKey,
    now: Timestamp,
    keeps_prompts: bool,
}

impl<'a> Listener<'a> {
    /// A listener that keeps prompts.
    pub fn new(store: &'a dyn FeedbackStore, session: &'a SessionKey, now: Timestamp) -> Self {
        Self { store, session, now, keeps_prompts: true }
    }

    /// With `false`, no message or answer is stored but corrections and the notes of thumbs.
    pub fn keep_prompts(self, keeps_prompts: bool) -> Self {
        Self { keeps_prompts, ..self }
    }

    /// A message arrived. A correction is recorded against the skills that were `in_play` before
    /// it, latest first, and returned. Any other message starts a new exchange.
    pub async fn message(
        &self,
        speaker: &Speaker,
        message: &str,
        in_play: &[SkillKey],
    ) -> Result<Option<Feedback>, StoreError> {
        if is_correction(message) {
            let correction = self.record(Kind::Correction, speaker, message, in_play).await?;
            if let Some(mut exchange) = self.exchange().await? {
                exchange.is_corrected = true;
                self.store.set_exchange(self.session, &exchange, self.now).await?;
            }
            return Ok(Some(correction));
        }
        if self.keeps_prompts {
            let mut exchange = Exchange::new(speaker.clone(), Redacted::new(message));
            exchange.excerpt =
                Some(Redacted::excerpt(message)).filter(|it| *it != exchange.message);
            self.store.set_exchange(self.session, &exchange, self.now).await?;
        }
        Ok(None)
    }

    /// The agent answered the latest message.
    pub async fn answer(&self, answer: &str) -> Result<(), StoreError> {
        let Some(mut exchange) = self.exchange().await? else { return Ok(()) };
        exchange.answer = Redacted::new(answer);
        self.store.set_exchange(self.session, &exchange, self.now).await
    }

    /// Recall found these skills for the latest message, and the model or the person chose them.
    pub async fn recalled(&self, skills: &[SkillKey]) -> Result<(), StoreError> {
        self.keep(skills, false).await
    }

    /// These skills were loaded though recall had missed them, so the latest message is to find
    /// them from now on. A member's message does not, since everyone shares the index.
    pub async fn missed(&self, skills: &[SkillKey]) -> Result<(), StoreError> {
        self.keep(skills, true).await
    }

    /// Records a thumb on the latest exchange. A thumbs down also takes away the prompts that led
    /// to it: its own message, and those like it, which recall had learned.
    pub async fn rate(
        &self,
        speaker: &Speaker,
        thumb: Thumb,
        note: &str,
        in_play: &[SkillKey],
    ) -> Result<Rated, StoreError> {
        let kind = if thumb == Thumb::Up { Kind::Up } else { Kind::Down };
        let feedback = self.record(kind, speaker, note, in_play).await?;
        let dropped_prompts = if thumb == Thumb::Down { self.unlearn(&feedback).await? } else { 0 };
        Ok(Rated { context: context(&feedback), feedback, dropped_prompts })
    }

    async fn exchange(&self) -> Result<Option<Exchange>, StoreError> {
        if self.keeps_prompts { self.store.exchange(self.session).await } else { Ok(None) }
    }

    async fn record(
        &self,
        kind: Kind,
        speaker: &Speaker,
        text: &str,
        in_play: &[SkillKey],
    ) -> Result<Feedback, StoreError> {
        let mut feedback = Feedback::new(kind, self.session.clone(), speaker.clone(), self.now);
        feedback.text = Redacted::new(text);
        // Only lessons need the excerpt, and a record lasts much longer than the latest exchange.
        let exchange = self.exchange().await?;
        feedback.exchange = exchange.map(|exchange| Exchange { excerpt: None, ..exchange });
        feedback.skills = in_play.iter().take(MAX_SKILLS_IN_PLAY).cloned().collect();
        feedback.id = self.store.record(&feedback).await?;
        Ok(feedback)
    }

    async fn keep(&self, skills: &[SkillKey], were_missed: bool) -> Result<(), StoreError> {
        if skills.is_empty() {
            return Ok(());
        }
        let Some(Exchange { speaker, message, .. }) = self.exchange().await? else { return Ok(()) };
        // "Yes, go ahead" can come before any load, and a bare `/name` says nothing either.
        if telling_words(&message).nth(1).is_none() {
            return Ok(());
        }
        let prompt = |skill: &SkillKey| Prompt {
            teaches: were_missed && speaker.may_write(),
            ..Prompt::new(skill.clone(), message.clone(), self.session.clone(), speaker.id.clone())
        };
        self.store.keep_prompts(&skills.iter().map(prompt).collect::<Vec<_>>()).await
    }

    async fn unlearn(&self, down: &Feedback) -> Result<usize, StoreError> {
        let Some(Exchange { message, .. }) = &down.exchange else { return Ok(0) };
        let asked = Terms::of(message);
        let mut scopes = vec![self.session.scope.clone(), Scope::USER];
        scopes.extend(down.skills.iter().map(|skill| skill.scope.clone()));
        let mut blamed = self.store.prompts(&scopes).await?;
        blamed.retain(|kept| {
            let is_own = kept.session == *self.session && kept.text == *message;
            (down.speaker.may_write() || kept.speaker == down.speaker.id)
                && (is_own || (kept.teaches && is_alike(&asked, &kept.text)))
        });
        self.store.drop_prompts(&blamed).await?;
        Ok(blamed.len())
    }
}

/// The terms of a message, without the skills that it calls by name.
pub(crate) fn telling_words(message: &str) -> impl Iterator<Item = String> {
    let said = message.split_whitespace().filter(|word| !word.starts_with(['/', '$']));
    said.flat_map(words).filter_map(term)
}

/// Whether a kept text has enough of a message's terms to be blamed for what that recalled.
pub(crate) fn is_alike(asked: &Terms, kept: &str) -> bool {
    let terms = Terms::of(kept);
    asked.shared(&terms) > 1 && asked.share_in(&terms) >= BLAMED_SHARE
}

fn context(feedback: &Feedback) -> String {
    let mut parts = vec![match feedback.kind {
        Kind::Up => include_str!("text/up.md").to_owned(),
        _ => include_str!("text/down.md").to_owned(),
    }];
    if feedback.is_complaint() && feedback.speaker.may_write() {
        parts.push(include_str!("text/down-write.md").to_owned());
    }
    if !feedback.skills.is_empty() {
        let names: Vec<_> = feedback.skills.iter().map(SkillKey::to_string).collect();
        parts.push(format!("Skills in play: {}\n", names.join(", ")));
    }
    if !feedback.text.is_empty() {
        parts.push(format!("Their note: {}\n", feedback.text));
    }
    format!("<feedback>\n{}</feedback>", text::defuse(&parts.concat()))
}
