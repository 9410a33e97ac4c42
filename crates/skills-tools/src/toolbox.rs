//! A set of tools, offered and called by name.

use std::sync::Arc;

use serde_json::Value;
use skills_core::{
    BoxError, Speaker, Tool,
    text::shorten,
    tool::{Context, Reply, Spec},
};

use crate::{LoadSkill, Profile, SkillList, SkillSearch, compact};

/// The tools of one [`Profile`].
#[derive(Clone)]
pub struct Toolbox {
    tools: Vec<Offered>,
    /// The own names of the handlers that are offered as actions of `skill_change`.
    folded: Vec<String>,
}

#[derive(Clone)]
struct Offered {
    /// The name that the handler has for itself.
    own_name: String,
    spec: Spec,
    handler: Arc<dyn Tool>,
}

impl Toolbox {
    /// What `profile` takes of the reading tools and of `more`.
    pub fn new(profile: Profile, more: impl IntoIterator<Item = Arc<dyn Tool>>) -> Self {
        let reading: [Arc<dyn Tool>; 3] =
            [Arc::new(LoadSkill), Arc::new(SkillSearch), Arc::new(SkillList)];
        Self::of(profile, reading.into_iter().chain(more))
    }

    /// What `profile` takes of these tools alone, for an agent that has skills switched off.
    pub fn of(profile: Profile, tools: impl IntoIterator<Item = Arc<dyn Tool>>) -> Self {
        let mut tools: Vec<_> = tools.into_iter().collect();
        let mut folded = Vec::new();
        if profile == Profile::Compact {
            folded.extend(tools.iter().map(|handler| handler.spec().name));
            folded.retain(|name| compact::action_of(name).is_some());
            tools = compact::fold(tools);
        }

        let mut offered = Vec::new();
        for handler in tools {
            let mut spec = handler.spec();
            if profile == Profile::Compact {
                compact::shorten(&mut spec);
            }
            let Some(name) = profile.name_of(&spec).map(str::to_owned) else { continue };
            let own_name = std::mem::replace(&mut spec.name, name);
            offered.push(Offered { own_name, spec, handler });
        }
        Self { tools: offered, folded }
    }

    /// The tools that `speaker` may call.
    pub fn specs(&self, speaker: &Speaker) -> Vec<Spec> {
        let mut specs = Vec::new();
        for tool in self.tools.iter().filter(|tool| tool.spec.is_open_to(speaker)) {
            let mut spec = tool.spec.clone();
            spec.description = self.renamed(spec.description);
            specs.push(spec);
        }
        specs
    }

    /// The name that the handler called `own_name` is offered under, if it is.
    pub fn name_of(&self, own_name: &str) -> Option<&str> {
        match self.tools.iter().find(|tool| tool.own_name == own_name) {
            Some(tool) => Some(&tool.spec.name),
            None => self.action_of(own_name).map(|_| compact::CHANGE),
        }
    }

    /// Offers one more tool under its own name, whatever the profile. It replaces a tool that was
    /// offered under that name.
    #[must_use]
    pub fn with(mut self, handler: Arc<dyn Tool>) -> Self {
        let spec = handler.spec();
        self.tools.retain(|tool| tool.spec.name != spec.name);
        self.tools.push(Offered { own_name: spec.name.clone(), spec, handler });
        self
    }

    /// Calls a tool as a model would. An unknown or forbidden tool is a refusal, not an error.
    pub async fn call(
        &self,
        context: Context<'_>,
        name: &str,
        arguments: Value,
    ) -> Result<Reply, BoxError> {
        let Some(tool) = self.tools.iter().find(|tool| tool.spec.name == name) else {
            return Ok(self.unknown(context.speaker, name));
        };
        if !tool.spec.is_open_to(context.speaker) {
            let role = context.speaker.role;
            let refusal =
                format!("Only an owner or admin may call {name}; the speaker is a {role}.");
            return Ok(Reply::refused(refusal));
        }
        let mut reply = tool.handler.call(context, arguments).await?;
        if !reply.ok {
            reply.content = self.renamed(reply.content);
        }
        Ok(reply)
    }

    /// The action of `skill_change` that the handler called `own_name` is offered as, if it is.
    fn action_of(&self, own_name: &str) -> Option<&'static str> {
        compact::action_of(own_name).filter(|_| self.folded.iter().any(|name| name == own_name))
    }

    fn unknown(&self, speaker: &Speaker, name: &str) -> Reply {
        if let Some(action) = self.action_of(name).filter(|_| speaker.may_write()) {
            return Reply::refused(format!(
                "No tool {name:?}. Call {} with the same arguments, and the action {action:?}.",
                compact::CHANGE
            ));
        }
        let name = shorten(name, 80);
        let mut names: Vec<_> = self.specs(speaker).into_iter().map(|spec| spec.name).collect();
        names.sort_by_cached_key(|known| strsim::levenshtein(known, &name));
        let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        Reply::refused(format!("No tool {name:?}. The tools are: {known}."))
    }

    /// Handlers speak of one another by their own names.
    fn renamed(&self, mut text: String) -> String {
        for tool in self.tools.iter().filter(|tool| tool.own_name != tool.spec.name) {
            text = text.replace(&tool.own_name, &tool.spec.name);
        }
        text
    }
}
