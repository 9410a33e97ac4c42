//! The tools for links, groups and agents.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{reply, tool};
use crate::Action;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Named {
    /// Its exact name.
    pub(super) name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Folder {
    /// The repository's folder name.
    repo: String,
    /// A folder in it, or "." for all of it.
    path: String,
}

tool!(Link, "skill_link", Adds, |writer, context, it: Folder| {
    reply(writer.perform(context, Self::NAME, Action::Link { repo: it.repo, path: it.path }).await)
});

tool!(Unlink, "skill_unlink", Destroys, |writer, context, it: Named| {
    reply(writer.perform(context, Self::NAME, Action::Unlink { name: it.name }).await)
});

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Group {
    /// Lowercase letters, digits and hyphens.
    name: String,
    /// What the group is for, in up to 200 characters.
    description: String,
    /// The names of all its skills.
    skills: Vec<String>,
}

tool!(SetGroup, "skill_group_set", Destroys, |writer, context, it: Group| {
    let action = Action::SetGroup { name: it.name, description: it.description, skills: it.skills };
    reply(writer.perform(context, Self::NAME, action).await)
});

tool!(DeleteGroup, "skill_group_delete", Destroys, |writer, context, it: Named| {
    reply(writer.perform(context, Self::NAME, Action::DeleteGroup { name: it.name }).await)
});

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewAgent {
    /// Lowercase letters, digits and hyphens.
    name: String,
    /// The skills that it carries and so is offered. One unknown name refuses the call.
    skills: Option<Vec<String>>,
}

tool!(CreateAgent, "agent_create", Adds, |writer, context, it: NewAgent| {
    let action = Action::CreateAgent { name: it.name, skills: it.skills.unwrap_or_default() };
    reply(writer.perform(context, Self::NAME, action).await)
});

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BareAgent {
    /// Lowercase letters, digits and hyphens.
    name: String,
}

tool!(CreateBareAgent, "agent_create", Adds, |writer, context, it: BareAgent| {
    let action = Action::CreateAgent { name: it.name, skills: Vec::new() };
    reply(writer.perform(context, Self::NAME, action).await)
});

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Carrying {
    /// The agent's name.
    agent: String,
    /// Skills to start carrying.
    add: Option<Vec<String>>,
    /// Skills to stop carrying.
    remove: Option<Vec<String>>,
}

tool!(Carry, "agent_skills", Destroys, |writer, context, it: Carrying| {
    let add = it.add.unwrap_or_default();
    let remove = it.remove.unwrap_or_default();
    reply(writer.perform(context, Self::NAME, Action::Carry { agent: it.agent, add, remove }).await)
});
