//! Wires in feedback, what recall learns from use, summaries and the dream.

mod dream;
mod history;
mod labelling;
mod learning;
mod lesson_index;
mod repeats;
mod session;
mod summaries;
mod teaching;
mod timer;

use std::{collections::BTreeMap, sync::Arc};

use jiff::{Timestamp, civil::Date};
use skills_core::{Catalog, Model, Scope, Speaker, StoreError};
use skills_feedback::{LessonStore, history::HistoryStore, store::Forget};

pub use self::{
    dream::DreamOptions,
    history::{Forgotten, History, Kept},
    learning::Learning,
    teaching::{Example, Taught, UnknownSkill},
    timer::DreamTimer,
};
pub(crate) use self::{
    lesson_index::LessonIndex,
    session::{learn_from_load, learn_from_turn, note_answer, previous_message},
};
use crate::{Builder, Erased, Error, Result, Skillbook, error::blocking};

impl Builder {
    /// Keeps feedback, kept prompts, summaries and lessons in this store, whatever the
    /// [state](Self::state) is.
    ///
    /// The functions of `skills_feedback::conformance` test an implementation.
    pub fn feedback_store(mut self, store: Arc<dyn LessonStore>) -> Self {
        self.stores.feedback = Some(store);
        self
    }

    /// Keeps the uses that were found in transcripts, and how far those were read, in this store.
    pub fn history_store(mut self, store: Arc<dyn HistoryStore>) -> Self {
        self.stores.history = Some(store);
        self
    }
}

/// Adds the uses that were found in transcripts to those that the journal has counted.
pub(crate) async fn add_past_uses(
    book: &Skillbook,
    catalog: Catalog,
) -> Result<Catalog, StoreError> {
    let past = book.0.stores.history.past_usage(&book.0.scopes).await?;
    if past.is_empty() {
        return Ok(catalog);
    }
    Ok(catalog.annotated(|entry, notes| {
        if let Some(usage) = past.get(&entry.key()) {
            usage.annotate(notes);
        }
    }))
}

pub(crate) async fn past_uses_by_day(
    book: &Skillbook,
    scopes: &[Scope],
) -> Result<BTreeMap<Date, u64>, StoreError> {
    book.0.stores.history.past_uses_by_day(scopes).await
}

/// Notes each skill's kept prompts and summary.
pub(crate) async fn annotate(book: &Skillbook, catalog: Catalog) -> Result<Catalog> {
    let mut learned = book.in_time(book.learning().store().learned(&book.0.scopes)).await?;
    if !book.config().feedback.keep_prompts {
        learned.prompts.clear();
    }
    Ok(catalog.annotated(|entry, notes| learned.annotate(entry, notes)))
}

/// Starts to summarize the skills that are not in `before`, and does not wait for that.
pub(crate) fn summarize_new_skills(book: &Skillbook, before: &Catalog) {
    book.learning().summarize_since(before);
}

pub(crate) async fn erase_speaker(book: &Skillbook, id: &str) -> Result<Erased> {
    let (words, lessons) = book.learning().erase(&Forget::Speaker(id.to_owned())).await?;
    Ok(Erased { feedback: words.feedback, prompts: words.prompts, lessons, ..Erased::default() })
}

/// Drops what is older than `cutoff`.
pub(crate) async fn fold(book: &Skillbook, cutoff: Timestamp) -> Result<(), StoreError> {
    book.learning().store().fold(cutoff).await
}

/// Making a model's client may read the system's certificates, which blocks.
async fn open_model(book: &Skillbook) -> Result<Option<Arc<dyn Model>>> {
    let book = book.clone();
    blocking(move || book.model()).await?
}

pub(crate) fn only_writers(speaker: &Speaker, deed: &str) -> Result<()> {
    if speaker.may_write() {
        return Ok(());
    }
    let role = speaker.role;
    let refusal = format!("Only an owner or admin may {deed}, and the speaker is a {role}.");
    Err(Error::Registry(skills_registry::Error::Refused(refusal)))
}
