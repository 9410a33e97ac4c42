//! Has the model summarize new skills, in the background.

use std::collections::HashSet;

use skills_core::{Catalog, Digest, Entry};
use skills_feedback::summarize;
use tokio::task::JoinHandle;

use super::{Learning, open_model};
use crate::{Skillbook, error::blocking};

impl Learning<'_> {
    /// Has the model summarize the skills that were saved since the catalog `before`, in the
    /// background. A tool call does this by itself; call it after an approval.
    ///
    /// Nothing needs to wait for the task. What it fails to write, the next dream fills in.
    pub fn summarize_since(self, before: &Catalog) -> JoinHandle<()> {
        let known = before.entries().iter().map(|entry| entry.digest()).collect();
        tokio::spawn(summarize_unknown(self.book.clone(), known))
    }
}

async fn summarize_unknown(book: Skillbook, known: HashSet<Digest>) {
    // A person's plan is not spent unannounced, so these are left to the dream.
    if book.model_command().is_some() {
        return;
    }
    let Ok(Some(model)) = open_model(&book).await else { return };
    let catalog = book.load_catalog().await.catalog;
    let skills = blocking(move || in_need_of_a_summary(&catalog, &known)).await.unwrap_or_default();
    let store = book.learning().store();
    // Linking a repository saves hundreds at once.
    for skill in skills.iter().take(book.config().dream.max_calls) {
        let Ok(summary) = summarize(&*model, skill).await else { continue };
        let _ = store.keep_summary(&skill.key(), skill.digest(), &summary).await;
    }
}

/// This blocks, since it reads each one's text.
fn in_need_of_a_summary(catalog: &Catalog, known: &HashSet<Digest>) -> Vec<Entry> {
    let mut skills = Vec::new();
    for entry in catalog.offered() {
        let is_new = !known.contains(&entry.digest()) && entry.notes.summary.is_none();
        if is_new && !entry.text().is_empty() {
            skills.push(entry.clone());
        }
    }
    skills
}
