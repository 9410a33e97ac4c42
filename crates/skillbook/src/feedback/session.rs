//! What a conversation teaches.

use skills_core::{
    Entry, SkillKey, Speaker,
    journal::{Event, SessionLog},
};
use skills_feedback::{
    Listener, Rated, Thumb,
    lesson::{MAX_LOADS_THAT_TEACH, Teacher},
};
use skills_recall::Query;

use crate::{Result, Session, Snapshot, error::blocking};

impl Session {
    /// Records a thumb on the latest answer, with a note that may be empty. Give the model the
    /// [`context`](Rated::context) that comes back.
    pub async fn rate(&self, speaker: &Speaker, thumb: Thumb, note: &str) -> Result<Rated> {
        let log = self.log().await?;
        let rated = listener(self).rate(speaker, thumb, note, &in_play(&log)).await?;
        if let Some(teacher) = teacher(self) {
            teacher.rated(&rated.feedback, &log).await?;
        }
        Ok(rated)
    }

    /// Notes what the agent answered, so that feedback on it shows the dream what went wrong.
    pub async fn answered(&self, answer: &str) -> Result<()> {
        note_answer(self, answer).await
    }
}

pub(crate) async fn note_answer(session: &Session, answer: &str) -> Result<()> {
    Ok(listener(session).answer(answer).await?)
}

/// The latest message that was no correction, redacted and with its line breaks. During a turn,
/// that is the one before. There is none unless prompts are kept.
pub(crate) async fn previous_message(session: &Session) -> Result<Option<String>> {
    if !keeps_prompts(session) {
        return Ok(None);
    }
    let exchange = session.book.learning().store().exchange(&session.key).await?;
    Ok(exchange.map(|exchange| exchange.excerpt.unwrap_or(exchange.message).to_string()))
}

/// Learns from a turn. `log` is from before it, and `events` are its own.
pub(crate) async fn learn_from_turn(
    session: &Session,
    speaker: &Speaker,
    message: &str,
    snapshot: &Snapshot,
    log: &SessionLog,
    events: &[Event],
) -> Result<()> {
    let listener = listener(session);
    let correction = listener.message(speaker, message, &in_play(log)).await?;
    let used = used_skills(events);
    if used.is_empty() {
        return Ok(());
    }
    if let Some(teacher) = teacher(session) {
        teacher.used(&used).await?;
    }

    let snapshot = snapshot.clone();
    let message = message.to_owned();
    let limit = session.book.config().recall.limit;
    let unfound = blocking(move || called_though_missed(&snapshot, &message, limit)).await?;
    let (missed, found): (Vec<_>, Vec<_>) = used.into_iter().partition(|key| unfound.contains(key));
    listener.missed(&missed).await?;
    // What a correction recalled says nothing of the request that it corrects.
    if correction.is_none() {
        listener.recalled(&found).await?;
    }
    Ok(())
}

/// Learns from a load that is about to be recorded.
pub(crate) async fn learn_from_load(session: &Session, entry: &Entry) -> Result<()> {
    let log = session.log().await?;
    let this_turn = log.latest_turn();
    let mut used = used_skills(this_turn);
    if entry.meta().always || used.len() >= MAX_LOADS_THAT_TEACH {
        return Ok(());
    }
    let key = entry.key();
    if let Some(teacher) = teacher(session) {
        used.push(key.clone());
        used.sort();
        used.dedup();
        teacher.used(&used).await?;
    }
    if was_given(&key, this_turn) {
        listener(session).recalled(&[key]).await?;
    } else if !was_given(&key, &log.events) {
        listener(session).missed(&[key]).await?;
    }
    Ok(())
}

/// Lessons are made of the kept message, so there is no teacher unless prompts are kept.
fn teacher(session: &Session) -> Option<Teacher<'_>> {
    keeps_prompts(session).then(|| Teacher::new(session.book.learning().store(), &session.key))
}

fn listener(session: &Session) -> Listener<'_> {
    Listener::new(session.book.learning().store(), &session.key, session.book.now())
        .keep_prompts(keeps_prompts(session))
}

fn keeps_prompts(session: &Session) -> bool {
    session.book.config().feedback.keep_prompts
}

fn in_play(log: &SessionLog) -> Vec<SkillKey> {
    log.in_play().into_iter().cloned().collect()
}

fn used_skills(events: &[Event]) -> Vec<SkillKey> {
    events.iter().filter_map(Event::used_skill).cloned().collect()
}

fn was_given(key: &SkillKey, events: &[Event]) -> bool {
    events.iter().filter_map(Event::given_skill).any(|(skill, _)| skill == key)
}

/// The skills that a message calls by name, and that the rest of its words would not recall.
fn called_though_missed(snapshot: &Snapshot, message: &str, limit: usize) -> Vec<SkillKey> {
    let mut called = snapshot.index().mentions(message);
    if !called.is_empty() {
        let words = message.split_whitespace().filter(|word| !word.starts_with(['/', '$']));
        let without_calls = words.collect::<Vec<_>>().join(" ");
        let found = snapshot.recall(&Query::new(&without_calls).limit(limit));
        called.retain(|skill| found.iter().all(|hit| hit.name != skill.name));
    }
    let entries = called.iter().filter_map(|skill| snapshot.catalog().resolve(&skill.name));
    entries.map(Entry::key).collect()
}
