//! Drafts that put skills on lists: groups, carry lists, pins and disabled names.

use skills_core::{Layer, Scope, SkillName, text};

use super::Drafter;
use crate::{
    DEFAULT_AGENT,
    error::{Result, refuse},
    record::{Fact, Key, Value},
    snapshot::ALWAYS_CARRIED,
};

const MAX_DESCRIPTION_CHARS: usize = 200;

impl Drafter {
    pub(super) fn pin(&mut self, name: &str, pinned: bool) -> Result<()> {
        let skill = self.find(name)?.key();
        self.does(if pinned { "pin" } else { "unpin" }, &skill);
        self.set(Key::pinned(skill), pinned.then_some(Value::Set));
        Ok(())
    }

    pub(super) fn disable(&mut self, name: &str, scope: &Scope) -> Result<()> {
        if !self.config.scopes().contains(scope) {
            refuse!("The scope {scope} is not visible from here.");
        }
        let name = self.find(name)?.name().clone();
        self.does("disable", &name);
        self.set(Fact::Disabled(name).within(scope), Some(Value::Set));
        Ok(())
    }

    pub(super) fn enable(&mut self, name: &str, only: Option<&Scope>) -> Result<()> {
        // A name can outlive its skill on the list.
        let is_listed = self.snapshot.disabled().any(|(listed, _)| listed == name);
        let name = if is_listed { SkillName::new(name)? } else { self.find(name)?.name().clone() };
        for scope in self.config.scopes().iter().filter(|scope| only.is_none_or(|o| o == *scope)) {
            self.set(Fact::Disabled(name.clone()).within(scope), None);
        }
        self.does("enable", name);
        Ok(())
    }

    pub(super) fn set_group(&mut self, name: &str, about: &str, skills: &[String]) -> Result<()> {
        SkillName::portable(name)?;
        let about = text::one_line(about);
        let length = about.chars().count();
        if !(1..=MAX_DESCRIPTION_CHARS).contains(&length) {
            refuse!("The description has {length} characters. Give 1 to {MAX_DESCRIPTION_CHARS}.");
        }
        let old = self.snapshot.groups().get(name).cloned();
        let scope = old.as_ref().map_or(&self.config.home, |group| &group.scope);
        let group = Fact::Group(name.to_owned()).within(scope);
        let kept = self.add_items(&group, skills)?;
        for skill in old.into_iter().flat_map(|group| group.skills).filter(|s| !kept.contains(s)) {
            self.set_item(&group, skill, None);
        }
        self.set(group, Some(Value::Description(about)));
        self.draft.phrases.push(format!("set group {name}"));
        Ok(())
    }

    pub(super) fn delete_group(&mut self, name: &str) -> Result<()> {
        let Some(group) = self.snapshot.groups().get(name) else {
            refuse!("{}", unknown("group", name, self.snapshot.groups().keys()));
        };
        self.set(Fact::Group(name.to_owned()).within(&group.scope), None);
        self.draft.phrases.push(format!("delete group {name}"));
        Ok(())
    }

    pub(super) fn create_agent(&mut self, name: &str, skills: &[String]) -> Result<()> {
        SkillName::portable(name)?;
        if name == DEFAULT_AGENT || self.snapshot.agents().contains_key(name) {
            refuse!("An agent named {name} already exists. Pick another name.");
        }
        let agent = Fact::Agent(name.to_owned()).within(&self.config.home);
        self.set(agent.clone(), Some(Value::Set));
        self.add_items(&agent, skills)?;
        self.draft.phrases.push(format!("create agent {name}"));
        Ok(())
    }

    pub(super) fn carry(&mut self, name: &str, add: &[String], remove: &[String]) -> Result<()> {
        let (agent, carried) = self.agent(name)?;
        if add.is_empty() && remove.is_empty() {
            refuse!("Name a skill to add or to remove.");
        }
        let added = self.add_items(&agent, add)?;
        for name in remove {
            if name == ALWAYS_CARRIED {
                refuse!("Every agent carries {ALWAYS_CARRIED}, and it cannot be removed.");
            }
            // A name can outlive its skill on the list.
            let skill = match carried.iter().find(|skill| *skill == name.as_str()) {
                Some(skill) => skill.clone(),
                None => self.find(name)?.name().clone(),
            };
            if added.contains(&skill) {
                refuse!("{skill} is both added and removed. Name it once.");
            }
            self.set_item(&agent, skill, None);
        }
        self.draft.phrases.push(format!("change what {name} carries"));
        Ok(())
    }

    pub(super) fn remove_agent(&mut self, name: &str) -> Result<()> {
        self.set(self.agent(name)?.0, None);
        self.draft.phrases.push(format!("remove agent {name}"));
        Ok(())
    }

    fn agent(&self, name: &str) -> Result<(Key, Vec<SkillName>)> {
        let Some(agent) = self.snapshot.agents().get(name) else {
            refuse!("{}", unknown("agent", name, self.snapshot.agents().keys()));
        };
        Ok((Fact::Agent(name.to_owned()).within(&agent.scope), agent.skills.clone()))
    }

    /// Puts the skills on a list, and gives their names. One unknown name refuses them all.
    fn add_items(&mut self, list: &Key, names: &[String]) -> Result<Vec<SkillName>> {
        let is_agent = matches!(list.fact, Fact::Agent(_));
        let mut added = Vec::new();
        for name in names.iter().filter(|name| !is_agent || *name != ALWAYS_CARRIED) {
            let entry = self.find(name)?;
            if entry.layer == Layer::Agent {
                refuse!("{} is one agent's own skill, so it cannot be shared.", entry.label());
            }
            if !added.contains(entry.name()) {
                self.set_item(list, entry.name().clone(), Some(Value::From(entry.scope.clone())));
                added.push(entry.name().clone());
            }
        }
        Ok(added)
    }

    fn set_item(&mut self, list: &Key, skill: SkillName, value: Option<Value>) {
        if let Some(item) = list.item(skill) {
            self.set(item, value);
        }
    }
}

fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a String>) -> String {
    let known = known.map(String::as_str).collect::<Vec<_>>().join(", ");
    let known = if known.is_empty() { "none".into() } else { text::shorten(&known, 400) };
    format!("No {kind} {:?}. Existing: {known}.", text::shorten(name, 80))
}
