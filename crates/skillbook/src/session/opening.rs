//! What a host with a prompt and an index of its own still lacks when a conversation opens.

use skills_context::{AlwaysOn, Delivery};
use skills_core::{Catalog, Entry, journal::Event};

use crate::{Result, Session, error::blocking, library::Loaded};

impl Session {
    /// The always-on skills that the conversation does not hold, in at most `budget` tokens.
    ///
    /// Each comes whole, or else as a pointer. That counts as no use.
    pub async fn always_on(
        &self,
        budget: usize,
        delivery: impl Fn(&Entry) -> Delivery + Send + 'static,
    ) -> Result<String> {
        if !self.book.config().addons.skills {
            return Ok(String::new());
        }
        let Loaded { catalog, has_state } = self.book.load().await;
        let log = if has_state {
            self.book.in_time(self.book.journal().session(&self.key)).await.ok()
        } else {
            None
        };
        let given = log.as_ref().map(|log| log.given(None)).unwrap_or_default();
        let (text, events) = blocking(move || {
            let new = catalog.offered().filter(|e| e.meta().always && !given.contains(e));
            let new: Catalog = new.cloned().collect();
            let always = AlwaysOn::with_pointers(&new, budget, delivery);
            let event = |e: &&Entry| Event::Pointed { skill: e.key(), digest: e.digest() };
            (always.text, always.included.iter().map(event).collect::<Vec<_>>())
        })
        .await?;
        if log.is_some() && !events.is_empty() {
            // Unrecorded, they only come again when the conversation is resumed.
            let append = self.book.journal().append(&self.key, None, &events, self.book.now());
            let _ = self.book.in_time(append).await;
        }
        Ok(text)
    }
}
