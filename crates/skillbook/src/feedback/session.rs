//! What a conversation teaches.

use skills_core::{
    Entry, SkillKey, Speaker,
    journal::{Event, SessionLog},
};
use skills_feedback::{Listener, Rated, Thumb, lesson::Teacher};
use skills_recall::Query;

use crate::{Result, Session, Snapshot, error::blocking};

/// A model that loads more skills than this for one message is browsing.
const MAX_LOADS_THAT_TEACH: usize = 3;

impl Session {
    /// Records a thumb on the latest answer, with a note that may be empty. Give the model the
    /// [`context`](Rated::context) that comes back.
    pub async fn rate(&self, speaker: &Speaker, thumb: Thumb, note: &str) -> Result<Rated> {
        let log = self.book.journal().session(&self.key).await?;
        let rated = self.listener().rate(speaker, thumb, note, &in_play(&log)).await?;
        if let Some(teacher) = self.teacher() {
            teacher.rated(&rated.feedback, &log).await?;
        }
        Ok(rated)
    }

    /// Notes what the agent answered, so that feedback on it shows the dream what went wrong.
    pub async fn answered(&self, answer: &str) -> Result<()> {
        Ok(self.listener().answer(answer).await?)
    }

    /// The latest message that was no correction, redacted and with its line breaks. During a
    /// turn, that is the one before. There is none unless prompts are kept.
    pub(crate) async fn previous_message(&self) -> Result<Option<String>> {
        if !self.book.config().feedback.keep_prompts {
            return Ok(None);
        }
        let exchange = self.book.feedback_store().exchange(&self.key).await?;
        Ok(exchange.map(|exchange| exchange.excerpt.unwrap_or(exchange.message).to_string()))
    }

    /// Learns from a turn. `log` is from before it, and `events` are its own.
    pub(crate) async fn hear(
        &self,
        speaker: &Speaker,
        message: &str,
        snapshot: &Snapshot,
        log: &SessionLog,
        events: &[Event],
    ) -> Result<()> {
        let listener = self.listener();
        let is_correction = listener.message(speaker, message, &in_play(log)).await?.is_some();
        let used: Vec<_> = events.iter().filter_map(Event::used_skill).cloned().collect();
        if used.is_empty() {
            return Ok(());
        }
        if let Some(teacher) = self.teacher() {
            teacher.used(&used).await?;
        }
        let (snapshot, message) = (snapshot.clone(), message.to_owned());
        let limit = self.book.config().recall.limit;
        let missed = blocking(move || called_though_missed(&snapshot, &message, limit)).await?;
        let (missed, found): (Vec<_>, Vec<_>) =
            used.into_iter().partition(|key| missed.contains(key));
        listener.missed(&missed).await?;
        // What a correction recalled says nothing of the request that it corrects.
        if !is_correction {
            listener.recalled(&found).await?;
        }
        Ok(())
    }

    /// Learns from a load that is about to be recorded.
    pub(crate) async fn hear_load(&self, entry: &Entry) -> Result<()> {
        let (log, key) = (self.book.journal().session(&self.key).await?, entry.key());
        let gives = |event: &Event| event.given_skill().is_some_and(|(skill, _)| *skill == key);
        let this_turn = log.latest_turn();
        let mut used: Vec<_> = this_turn.iter().filter_map(Event::used_skill).cloned().collect();
        if entry.meta().always || used.len() >= MAX_LOADS_THAT_TEACH {
            return Ok(());
        }
        if let Some(teacher) = self.teacher() {
            used.push(key.clone());
            used.sort();
            used.dedup();
            teacher.used(&used).await?;
        }
        if this_turn.iter().any(gives) {
            self.listener().recalled(std::slice::from_ref(&key)).await?;
        } else if !log.events.iter().any(gives) {
            self.listener().missed(std::slice::from_ref(&key)).await?;
        }
        Ok(())
    }

    /// Lessons are made of the kept message, so there is no teacher unless prompts are kept.
    fn teacher(&self) -> Option<Teacher<'_>> {
        let keeps_prompts = self.book.config().feedback.keep_prompts;
        keeps_prompts.then(|| Teacher::new(self.book.lesson_store(), &self.key))
    }

    fn listener(&self) -> Listener<'_> {
        Listener::new(self.book.feedback_store(), &self.key, self.book.now())
            .keep_prompts(self.book.config().feedback.keep_prompts)
    }
}

fn in_play(log: &SessionLog) -> Vec<SkillKey> {
    log.in_play().into_iter().cloned().collect()
}

/// The skills that a message calls by name, and that the rest of its words would not recall.
fn called_though_missed(snapshot: &Snapshot, message: &str, limit: usize) -> Vec<SkillKey> {
    let mut called = snapshot.index().mentions(message);
    if !called.is_empty() {
        let words = message.split_whitespace().filter(|word| !word.starts_with(['/', '$']));
        let found = snapshot.recall(&Query::new(&words.collect::<Vec<_>>().join(" ")).limit(limit));
        called.retain(|skill| found.iter().all(|hit| hit.name != skill.name));
    }
    called
        .iter()
        .filter_map(|skill| snapshot.catalog().resolve(&skill.name))
        .map(Entry::key)
        .collect()
}
