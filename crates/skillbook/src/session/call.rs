//! Offers tools to the model, and runs its calls.

use std::sync::Arc;

use serde_json::Value;
use skills_core::{
    Speaker,
    tool::{Access, Context, Reply, Spec},
};

use crate::{Error, Result, Session, Snapshot, library::Loaded};

impl Session {
    /// The tools that `speaker` may call. [`Format`](skills_tools::Format) shapes them for a provider.
    pub fn tools(&self, speaker: &Speaker) -> Vec<Spec> {
        self.book.toolbox(self.asker.clone()).specs(speaker)
    }

    /// Runs one of the model's calls. Its mistakes come back as a reply that is not `ok`.
    pub async fn call(&self, speaker: &Speaker, name: &str, arguments: Value) -> Result<Reply> {
        let toolbox = self.book.toolbox(self.asker.clone());
        #[cfg(feature = "memory")]
        if self.book.memory_tools().iter().any(|tool| tool.spec().name == name) {
            // Memory knows nothing of skills, so it need not wait for them.
            let no_skills = skills_core::Catalog::default();
            let context = Context::new(speaker, &no_skills, self.book.now());
            return toolbox.call(context, name, arguments).await.map_err(Error::Tool);
        }
        let Loaded { catalog, has_state } = self.book.load().await;
        let catalog = Arc::new(catalog);
        // The commonest call must not wait for an index that it has no use for.
        let snapshot = match toolbox.name_of("load_skill") {
            Some(load) if load == name => None,
            _ => Some(self.book.index(catalog.clone()).await?),
        };

        let mut context = Context::new(speaker, &catalog, self.book.now());
        context.agent = self.book.agent();
        context.ranker = snapshot.as_ref().map(Snapshot::ranker);
        let reply = toolbox.call(context, name, arguments).await.map_err(Error::Tool)?;

        if let Some(entry) = reply.loaded.as_ref().filter(|_| has_state) {
            // A use that goes uncounted is no reason to withhold the skill.
            let _ = self.loaded(entry).await;
        }
        let is_write = |spec: &Spec| spec.name == name && spec.access == Access::Writers;
        if reply.ok && reply.proposal.is_none() && toolbox.specs(speaker).iter().any(is_write) {
            // A new skill's age starts now, and not when somebody next lists it.
            self.book.catalog().await;
            #[cfg(feature = "feedback")]
            self.book.summarize_since(&catalog);
        }
        Ok(reply)
    }

    /// Gives the person's answer to the [proposal](Reply::proposal) that a call left, for a host
    /// that can only ask once the call has ended. The reply takes the place of that call's.
    #[cfg(feature = "registry")]
    pub async fn answer(
        &self,
        speaker: &Speaker,
        proposal: i64,
        decision: skills_registry::Decision,
    ) -> Result<Reply> {
        let before = self.book.load().await.catalog;
        let call = self.book.request(speaker, &before);
        let reply =
            self.book.registry().answer(call, proposal, decision).await.map_err(Error::Tool)?;
        if reply.ok && reply.proposal.is_none() {
            self.book.catalog().await;
            #[cfg(feature = "feedback")]
            self.book.summarize_since(&Arc::new(before));
        }
        Ok(reply)
    }
}
