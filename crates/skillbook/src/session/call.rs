//! Offers tools to the model, and runs its calls.

use std::sync::Arc;

use serde_json::Value;
use skills_core::{
    Entry, Lookup, Speaker,
    journal::Event,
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
        let is_load = toolbox.name_of("load_skill") == Some(name);
        // The commonest call must not wait for an index that it has no use for.
        let snapshot =
            if is_load { None } else { Some(self.book.index(catalog.clone(), has_state).await?) };

        let mut called = Vec::new();
        if let Some(skill) = arguments["name"].as_str().filter(|_| is_load && has_state) {
            #[cfg(feature = "registry")]
            if let Some(reply) = self.archived(&catalog, skill).await {
                return Ok(reply);
            }
            if let Lookup::Found(entry) = catalog.find(skill)
                && entry.meta().user_only
                && self.may_read(entry).await
            {
                called.push(entry.key());
            }
        }

        let mut context = Context::new(speaker, &catalog, self.book.now());
        context.agent = self.book.agent();
        context.called = &called;
        context.max_reply_bytes =
            self.book.0.host.max_reply_bytes.unwrap_or(context.max_reply_bytes);
        context.ranker = snapshot.as_ref().map(Snapshot::ranker);
        let reply = toolbox.call(context, name, arguments).await.map_err(Error::Tool)?;

        if let Some(entry) = reply.loaded.as_ref().filter(|_| has_state) {
            // A use that goes uncounted is no reason to withhold the skill.
            tokio::select! {
                _ = self.loaded(entry) => {}
                () = self.book.writer_is_stuck() => {}
            }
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

    /// Whether the model may read this skill and its files. If only a person can call it, they
    /// must have called this version of it in this conversation.
    pub async fn may_read(&self, entry: &Entry) -> bool {
        if !entry.meta().user_only {
            return true;
        }
        let Ok(log) = self.book.journal().session(&self.key).await else { return false };
        // Such a skill is never recalled, so only a call can have given it.
        let mut given = log.events.iter().filter_map(Event::given_skill);
        given.any(|(skill, digest)| *skill == entry.key() && digest == entry.digest())
    }

    /// The refusal for a skill that the library once had. It comes before any guess at a typo,
    /// since a neighbour must not answer for it.
    #[cfg(feature = "registry")]
    async fn archived(&self, catalog: &skills_core::Catalog, name: &str) -> Option<Reply> {
        let name = name.trim().trim_start_matches(['$', '/']);
        if catalog.resolve(name).is_some() || matches!(catalog.find(name), Lookup::Disabled(_)) {
            return None;
        }
        let is_name = |skill: &&String| {
            let bare = name.rsplit('/').next().unwrap_or(name);
            skill.eq_ignore_ascii_case(name) || skill.eq_ignore_ascii_case(bare)
        };
        let history = self.book.registry().history(None).await.ok()?;
        let (change, skill) = history
            .iter()
            .find_map(|change| Some((change, change.skills.iter().find(is_name)?)))?;
        if catalog.resolve(skill).is_some() {
            return None;
        }
        Some(Reply::refused(format!(
            "The skill {skill:?} was archived or removed. Its last change, number {}, was {:?}. \
            Go on without it, or ask the user to restore it.",
            change.id, change.summary
        )))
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
