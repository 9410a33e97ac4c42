//! Offers tools to the model, and runs its calls.

use std::sync::Arc;

use serde_json::Value;
use skills_core::{
    Catalog, Entry, Lookup, SkillKey, Speaker,
    journal::Event,
    tool::{Access, Context, Reply, Spec},
};

use crate::{
    Error, Result, Session, catalog::Loaded, feedback, maintenance, memory, registry,
    tools::ToolRun,
};

impl Session {
    /// The tools that `speaker` may call. [`Format`](skills_tools::Format) shapes them for a provider.
    pub fn tools(&self, speaker: &Speaker) -> Vec<Spec> {
        self.book.toolbox(&self.asker).specs(speaker)
    }

    /// Runs one of the model's calls. Its mistakes come back as a reply that is not `ok`.
    pub async fn call(&self, speaker: &Speaker, name: &str, arguments: Value) -> Result<Reply> {
        let toolbox = self.book.toolbox(&self.asker);
        if memory::tools(&self.book).iter().any(|tool| tool.spec().name == name) {
            // Memory knows nothing of skills, so it need not wait for them.
            let no_skills = Catalog::default();
            let context = Context::new(speaker, &no_skills, self.book.now());
            return toolbox.call(context, name, arguments).await.map_err(Error::Tool);
        }

        let Loaded { catalog, has_state } = self.book.load_catalog().await;
        let catalog = Arc::new(catalog);
        let mut call = ToolRun::new(&self.book, speaker, &catalog);
        if toolbox.name_of("load_skill") != Some(name) {
            // A load is the commonest call, and must not wait for an index that it has no use for.
            let snapshot = self.book.index(catalog.clone(), has_state).await?;
            call.ranker = Some(Arc::new(snapshot));
        } else if has_state && let Some(skill) = arguments["name"].as_str() {
            if let Some(refusal) = registry::refusal_if_archived(&self.book, &catalog, skill).await
            {
                return Ok(refusal);
            }
            call.called_by_person.extend(self.called_by_person(&catalog, skill).await);
        }
        let reply = call.run(&toolbox, name, arguments).await?;

        if has_state && let Some(entry) = &reply.loaded {
            // A use that goes uncounted is no reason to withhold the skill.
            tokio::select! {
                _ = self.loaded(entry) => {}
                () = maintenance::writer_is_stuck(&self.book) => {}
            }
        }
        let is_write = |spec: &Spec| spec.name == name && spec.access == Access::Writers;
        if reply.ok && reply.proposal.is_none() && toolbox.specs(speaker).iter().any(is_write) {
            self.after_change(&catalog).await;
        }
        Ok(reply)
    }

    /// Whether the model may read this skill and its files. If only a person can call it, they
    /// must have called this version of it in this conversation.
    pub async fn may_read(&self, entry: &Entry) -> bool {
        if !entry.meta().user_only {
            return true;
        }
        let Ok(log) = self.log().await else { return false };
        // Such a skill is never recalled, so only a call can have given it.
        let mut given = log.events.iter().filter_map(Event::given_skill);
        given.any(|(skill, digest)| *skill == entry.key() && digest == entry.digest())
    }

    /// The skill `name`, if only a person can call it and one has.
    async fn called_by_person(&self, catalog: &Catalog, name: &str) -> Option<SkillKey> {
        let Lookup::Found(entry) = catalog.find(name) else { return None };
        (entry.meta().user_only && self.may_read(entry).await).then(|| entry.key())
    }

    /// Follows up a change to the library, which was `before` until then.
    pub(crate) async fn after_change(&self, before: &Catalog) {
        // A new skill's age starts now, and not when somebody next lists it.
        self.book.catalog().await;
        feedback::summarize_new_skills(&self.book, before);
    }
}
