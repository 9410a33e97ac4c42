//! Wires in feedback, what recall learns from use, summaries and the dream.

mod dream;
mod lesson_index;
mod session;
mod timer;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use skills_core::{Catalog, Entry, Speaker};
use skills_feedback::{
    Feedback, FeedbackStore,
    store::{Forget, Forgotten},
    summarize,
};
use tokio::task::JoinHandle;

pub(crate) use self::lesson_index::LessonIndex;
pub use self::{dream::DreamOptions, timer::DreamTimer};
use crate::{Error, Result, Skillbook, error::blocking};

/// The `[feedback]` table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FeedbackSettings {
    /// Keep each session's latest message, and the messages that led to a skill's use.
    pub keep_prompts: bool,
}

impl Default for FeedbackSettings {
    fn default() -> Self {
        Self { keep_prompts: true }
    }
}

/// The `[dream]` table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct DreamSettings {
    /// How long after one dream a timer starts the next. With 0, it starts none.
    pub interval_seconds: u32,
    /// How long nothing must have happened for the agent to count as idle.
    pub idle_seconds: u32,
    /// The most model calls in one dream.
    pub max_calls: usize,
    /// How long a skill goes unused before it is pruned.
    pub prune_after_days: u32,
}

impl Default for DreamSettings {
    fn default() -> Self {
        Self { interval_seconds: 4 * 3600, idle_seconds: 600, max_calls: 20, prune_after_days: 180 }
    }
}

impl Skillbook {
    /// The thumbs and corrections of this scope's sessions, oldest first. A member sees their own.
    pub async fn feedback(&self, speaker: &Speaker) -> Result<Vec<Feedback>> {
        let mut all = self.feedback_store().list(std::slice::from_ref(self.scope())).await?;
        if !speaker.may_write() {
            all.retain(|feedback| feedback.speaker.id == speaker.id);
            for feedback in &mut all {
                feedback.exchange.take_if(|exchange| exchange.speaker.id != speaker.id);
            }
        }
        Ok(all)
    }

    /// Erases feedback, kept prompts, latest messages and the lessons that came of them. A member
    /// may erase only their own.
    pub async fn forget(&self, speaker: &Speaker, what: &Forget) -> Result<Forgotten> {
        let is_own = match what {
            Forget::Speaker(id) => *id == speaker.id,
            Forget::One(_, id) => self.feedback(speaker).await?.iter().any(|own| own.id == *id),
            _ => false,
        };
        if !is_own {
            only_writers(speaker, "erase what others said")?;
        }
        Ok(self.erase_words(what).await?.0)
    }

    /// Where feedback is kept.
    pub(crate) fn feedback_store(&self) -> &dyn FeedbackStore {
        &*self.0.stores.feedback
    }

    /// Has the model summarize the skills that were saved since the catalog `before`, in the
    /// background. A tool call does this by itself; call it after an approval.
    ///
    /// Nothing needs to wait for the task. What it fails to write, the next dream fills in.
    pub fn summarize_since(&self, before: &Catalog) -> JoinHandle<()> {
        let book = self.clone();
        let known: HashSet<_> = before.entries().iter().map(|entry| entry.digest()).collect();
        tokio::spawn(async move {
            let Ok(Some(model)) = book.model() else { return };
            let catalog = book.load().await.catalog;
            let saved = blocking(move || {
                let is_new = |e: &&Entry| !known.contains(&e.digest()) && e.notes.summary.is_none();
                let read = |entry: &&Entry| !entry.text().is_empty();
                catalog.offered().filter(is_new).filter(read).cloned().collect::<Vec<_>>()
            });
            // Linking a repository saves hundreds at once.
            for skill in saved.await.unwrap_or_default().iter().take(book.config().dream.max_calls)
            {
                let Ok(summary) = summarize(&*model, skill).await else { continue };
                let _ = book
                    .feedback_store()
                    .keep_summary(&skill.key(), skill.digest(), &summary)
                    .await;
            }
        })
    }

    /// The catalog with its kept prompts and summaries.
    pub(crate) async fn with_learned(&self, catalog: Catalog) -> Result<Catalog> {
        let mut learned = self.feedback_store().learned(self.scopes()).await?;
        if !self.config().feedback.keep_prompts {
            learned.prompts.clear();
        }
        Ok(catalog.annotated(|entry, notes| learned.annotate(entry, notes)))
    }
}

pub(crate) fn only_writers(speaker: &Speaker, deed: &str) -> Result<()> {
    let refusal =
        format!("Only an owner or admin may {deed}, and the speaker is a {}.", speaker.role);
    if speaker.may_write() {
        Ok(())
    } else {
        Err(Error::Registry(skills_registry::Error::Refused(refusal)))
    }
}
