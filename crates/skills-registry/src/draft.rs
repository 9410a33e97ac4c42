//! Checks a request against the rules, and turns it into a plan. Drafting blocks.

mod files;
mod import;
mod install;
mod links;
mod lists;
mod place;
pub(crate) mod rules;
mod skills;
mod warnings;
pub(crate) mod write_back;

use std::sync::Arc;

use skills_core::{Catalog, Edit, Entry, HiddenBy, Origin, Scope, tool::Reply};

pub(crate) use self::{
    files::{FileChange, Replacement},
    import::Imported,
    rules::{Versions, text_of},
    skills::check_name_is_unused,
};
use crate::{
    Action, Config, Error, Snapshot,
    error::Result,
    plan::Plan,
    record::{Key, Value},
};

pub(crate) enum Request {
    Edits(Vec<Edit>),
    /// New text for the very entry that was read, which its name alone may not lead to.
    Rewrite(Box<Entry>, String),
    /// A change to one file of a skill. With no path, that is its Markdown.
    File {
        name: String,
        path: Option<String>,
        change: FileChange,
    },
    Action(Action),
}

/// A plan, and what to say of it.
#[derive(Default)]
pub(crate) struct Draft {
    pub(crate) plan: Plan,
    /// What it does, such as `create deploy`.
    pub(crate) phrases: Vec<String>,
    /// The names of the skills that it concerns.
    pub(crate) skills: Vec<String>,
    /// Why it needs a yes even where consent is automatic.
    pub(crate) warnings: Vec<String>,
    /// The scope of the plan's folder, unless that is the write folder.
    pub(crate) folder_scope: Option<Scope>,
}

pub(crate) struct Drafter {
    pub(crate) config: Arc<Config>,
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) catalog: Catalog,
    pub(crate) origin: Origin,
    /// A person's import keeps its bytes. All other text is held to the rules.
    pub(crate) keeps_bytes: bool,
    /// Of the skill that the request imports, if it is an import.
    pub(crate) imported: Imported,
    pub(crate) draft: Draft,
}

impl Drafter {
    pub(crate) fn run(mut self, request: Request) -> Result<Draft> {
        match request {
            Request::Edits(edits) => self.edits(edits)?,
            Request::Rewrite(entry, text) => self.update(&entry, entry.digest(), text)?,
            Request::File { name, path, change } => {
                self.change_file(&name, path.as_deref(), change)?;
            }
            Request::Action(action) => self.action(action)?,
        }
        self.draft.plan.check_arrivals(&self.snapshot.records)?;
        Ok(self.draft)
    }

    fn action(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Import { name, category, agent, bundle } => {
                self.import(&name, category, agent, bundle.node)
            }
            Action::CreateWithTests { name, category, text, tests } => {
                self.create_with_tests(&name, category, text, tests)
            }
            Action::Install(install) => self.install(install),
            Action::Delete { name } => self.delete(&self.find(&name)?, None),
            Action::DeleteOwn { agent, name } => self.delete_own(&agent, &name),
            Action::Pin { name, pinned } => self.pin(&name, pinned),
            Action::Disable { name, scope } => self.disable(&name, &scope),
            Action::Enable { name, scope } => self.enable(&name, scope.as_ref()),
            Action::Link { repo, path } => self.link(&repo, &path),
            Action::Unlink { name } => self.unlink(&name),
            Action::SetGroup { name, description, skills } => {
                self.set_group(&name, &description, &skills)
            }
            Action::DeleteGroup { name } => self.delete_group(&name),
            Action::CreateAgent { name, skills } => self.create_agent(&name, &skills),
            Action::Carry { agent, add, remove } => self.carry(&agent, &add, &remove),
            Action::RemoveAgent { name } => self.remove_agent(&name),
            Action::DisableAll { names, scope } => {
                names.iter().try_for_each(|name| self.disable(name, &scope))
            }
            Action::EnableAll { names, scope } => {
                names.iter().try_for_each(|name| self.enable(name, scope.as_ref()))
            }
        }
    }

    fn find(&self, name: &str) -> Result<Entry> {
        find(&self.catalog, name, self.origin).cloned()
    }

    fn set(&mut self, key: Key, value: Option<Value>) {
        self.draft.plan.set(&self.snapshot.records, key, value);
    }

    /// Notes one thing that the draft does to a skill.
    fn does(&mut self, verb: &str, skill: impl ToString) {
        let skill = skill.to_string();
        let phrase = format!("{verb} {skill}");
        if !self.draft.phrases.contains(&phrase) {
            self.draft.phrases.push(phrase);
            self.draft.skills.push(skill);
        }
    }
}

/// The skill of exactly this name: a write never goes to a guess, or to an alias.
///
/// Only a person reaches a disabled skill, or one that is closed to models.
pub(crate) fn find<'a>(catalog: &'a Catalog, name: &str, origin: Origin) -> Result<&'a Entry> {
    let is_named = |entry: &&Entry| entry.name() == name || entry.qualified_name() == name;
    let disabled = catalog.hidden().iter().filter(|hidden| hidden.by == HiddenBy::Disabling);
    let found = catalog.resolve(name).filter(|entry| name.contains('/') || is_named(entry));
    let found = match origin {
        Origin::Person => found.or_else(|| disabled.map(|hidden| &hidden.entry).find(is_named)),
        _ => found.filter(|entry| !entry.meta().user_only),
    };
    found.ok_or_else(|| Error::Refused(Reply::unknown_skill(catalog, name).content))
}
