//! Loads the catalog: the first step of every prompt, turn and tool call.

use skills_core::{Catalog, Entry, StoreError};

use crate::{Result, Skillbook, feedback, registry::Stored, state};

/// The skills as they were just loaded.
pub(crate) struct Loaded {
    pub(crate) catalog: Catalog,
    /// Whether the state answered. If it did not, the caller must not wait for it again.
    pub(crate) has_state: bool,
}

impl Skillbook {
    /// The skills as they are now, with their usage. Those never seen before count as seen now.
    ///
    /// Whatever fails, the state included, is among the catalog's problems.
    pub async fn catalog(&self) -> Catalog {
        let Loaded { catalog, has_state } = self.load_catalog().await;
        if !has_state {
            return catalog;
        }
        match self.with_usage(&catalog).await {
            Ok(catalog) => catalog,
            Err(error) => catalog.with_problems([state::unavailable(&error)]),
        }
    }

    /// The skills as they are now, without their usage, which recall does not need.
    pub(crate) async fn load_catalog(&self) -> Loaded {
        let mut has_state = true;
        let catalog = match self.load_with_state().await {
            Ok(catalog) => catalog,
            Err(error) => {
                // Skills in folders need no state, so the agent goes on with those.
                has_state = false;
                self.0.loader.load().await.with_problems([state::unavailable(&error)])
            }
        };
        Loaded { catalog: self.with_host_switches(catalog).await, has_state }
    }

    async fn load_with_state(&self) -> Result<Catalog> {
        // The registry has skills of its own, links to more folders, and a list of disabled ones.
        let stored = Stored::read(self).await?;
        let catalog = stored.add_to(self.0.loader.clone()).load().await;

        // Then each skill gets its notes: summary and kept prompts; pin, groups and carriers.
        let catalog = feedback::annotate(self, catalog).await?;
        Ok(stored.annotate(catalog))
    }

    async fn with_usage(&self, catalog: &Catalog) -> Result<Catalog, StoreError> {
        let journal = self.records().journal();
        let now = self.now();
        let mut usage = journal.usage(&self.0.scopes).await?;

        let keys = catalog.entries().iter().map(Entry::key);
        let never_seen: Vec<_> = keys.filter(|key| !usage.contains_key(key)).collect();
        if !never_seen.is_empty() {
            journal.sight(&never_seen, now).await?;
            for key in never_seen {
                usage.entry(key).or_default().first_seen = Some(now);
            }
        }

        let pushes = journal.pushes(&self.0.scopes).await?;
        let catalog = catalog.clone().annotated(|entry, notes| {
            let key = entry.key();
            notes.usage = usage.get(&key).copied().unwrap_or_default();
            notes.pushes = pushes.get(&key).copied().unwrap_or_default();
        });
        feedback::add_past_uses(self, catalog).await
    }
}
