//! What a host with a prompt and an index of its own still lacks when a conversation opens.

use skills_context::{AlwaysOn, Delivery};
use skills_core::{
    Catalog, Entry,
    journal::{Event, SessionLog},
};

use crate::{Result, Session, catalog::Loaded, error::blocking};

impl Session {
    /// The always-on skills that the conversation does not hold, in at most `budget` tokens.
    ///
    /// Each comes whole, or else as a pointer, and then a later turn may bring its body. That
    /// counts as no use.
    pub async fn always_on(
        &self,
        budget: usize,
        delivery: impl Fn(&Entry) -> Delivery + Send + 'static,
    ) -> Result<String> {
        if !self.book.config().addons.skills {
            return Ok(String::new());
        }
        let Loaded { catalog, has_state } = self.book.load_catalog().await;
        let log = if has_state { self.book.in_time(self.log()).await.ok() } else { None };
        let is_recordable = log.is_some();
        let log = log.unwrap_or_default();
        let (text, events) = blocking(move || opening(&catalog, &log, budget, delivery)).await?;
        if is_recordable && !events.is_empty() {
            // Unrecorded, they only come again when the conversation is resumed.
            let append = self.journal().append(&self.key, None, &events, self.book.now());
            let _ = self.book.in_time(append).await;
        }
        Ok(text)
    }

    /// Whether the conversation has had neither a message nor its always-on skills, since it began
    /// or was last compacted. `false` while the state cannot be reached.
    #[doc(hidden)]
    pub async fn is_unopened(&self) -> bool {
        let Ok(log) = self.book.in_time(self.log()).await else { return false };
        let mut since = log.events.iter().rev().take_while(|event| **event != Event::Compacted);
        !since.any(|event| matches!(event, Event::Turn | Event::AlwaysOn { .. }))
    }
}

/// The text, and the events that record it. This blocks.
fn opening(
    catalog: &Catalog,
    log: &SessionLog,
    budget: usize,
    delivery: impl Fn(&Entry) -> Delivery,
) -> (String, Vec<Event>) {
    // Release 0.1.0 recorded these bodies as pointers, and in no other way.
    let opened_with = log.always_on().unwrap_or_else(|| log.given(None));
    let recalled = log.given_whole(None);
    let is_held = |entry: &&Entry| opened_with.contains(entry) || recalled.contains(entry);
    let always_on = catalog.offered().filter(|entry| entry.meta().always);
    let (held, new): (Vec<&Entry>, Vec<&Entry>) = always_on.partition(is_held);
    if new.is_empty() {
        return (String::new(), Vec::new());
    }

    let new: Catalog = new.into_iter().cloned().collect();
    let section = AlwaysOn::with_pointers(&new, budget, delivery);
    let whole = held.iter().chain(&section.included);
    let bodies = whole.map(|entry| (entry.name().clone(), entry.digest())).collect();
    let mut events = vec![Event::AlwaysOn { bodies, is_in_prompt: false }];
    // For that release, which may share the state.
    for entry in &section.included {
        events.push(Event::Pointed { skill: entry.key(), digest: entry.digest() });
    }
    (section.text, events)
}
