//! A change as exact steps, each with its content before and after.
//!
//! A proposal, a history row and an undo are all one of these. Its JSON form is a stored format.

mod diff;
mod edits;

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    path::PathBuf,
};

use serde::{Deserialize, Serialize};
use skills_core::{Digest, Scope, SkillKey};

use crate::{
    error::{Result, refuse},
    folder,
    record::{Fact, Key, Records, Value},
    tree::{Node, join},
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// The one folder that `files` are in, with its symlinks resolved.
    pub(crate) folder: PathBuf,
    /// By `/`-separated path. That of a lock file may lead up out of the folder.
    pub(crate) files: Vec<Step<String, Node>>,
    pub(crate) records: Vec<Step<Key, Value>>,
    /// The skills that it adds.
    pub(crate) arrivals: Vec<SkillKey>,
    /// The skills that it removes, each with the one that takes its place on lists.
    pub(crate) departures: Vec<(SkillKey, Option<SkillKey>)>,
    /// The Markdown of each skill whose bundled files it changes. They must not outlive it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) needs: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Step<Place, Content> {
    pub(crate) place: Place,
    pub(crate) before: Option<Content>,
    pub(crate) after: Option<Content>,
}

impl<Place, Content> Step<Place, Content> {
    pub(crate) fn inverse(self) -> Self {
        Self { place: self.place, before: self.after, after: self.before }
    }
}

impl Plan {
    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty() && self.records.is_empty()
    }

    /// Adds the fewest steps that turn `before` into `after`, so that a folder is never missing.
    pub(crate) fn replace(&mut self, place: String, before: Option<Node>, after: Option<Node>) {
        match (before, after) {
            (Some(Node::Folder { children: mut old, .. }), Some(Node::Folder { children, .. })) => {
                for (name, new) in children {
                    self.replace(join(&place, &name), old.remove(&name), Some(new));
                }
                for (name, old) in old {
                    self.replace(join(&place, &name), Some(old), None);
                }
            }
            (before, after) if before == after => {}
            (before, after) => self.files.push(Step { place, before, after }),
        }
    }

    pub(crate) fn set(&mut self, records: &Records, place: Key, after: Option<Value>) {
        let before = records.get(&place).cloned();
        if before != after {
            self.records.push(Step { place, before, after });
        }
    }

    pub(crate) fn inverse(self) -> Self {
        Self {
            folder: self.folder,
            files: self.files.into_iter().rev().map(Step::inverse).collect(),
            records: self.records.into_iter().map(Step::inverse).collect(),
            arrivals: self.departures.into_iter().map(|(skill, _)| skill).collect(),
            departures: self.arrivals.into_iter().map(|skill| (skill, None)).collect(),
            needs: self.needs,
        }
    }

    /// The place and the digest of each file that it adds or alters.
    pub(crate) fn written(&self) -> Vec<(String, Digest)> {
        let files = self.written_files().into_iter();
        files.map(|(place, bytes)| (place, Digest::of(bytes))).collect()
    }

    /// The place and the new content of each file that it adds or alters.
    pub(crate) fn written_files(&self) -> Vec<(String, Vec<u8>)> {
        let mut trees = Vec::new();
        for Step { place, before, after } in &self.files {
            trees.push((place.clone(), before.as_ref(), after.as_ref()));
        }
        for Step { place, before, after } in &self.records {
            if let Fact::Skill { owner, name } = &place.fact {
                let label = join(owner.as_deref().unwrap_or_default(), name);
                trees.push((
                    format!("database:{label}"),
                    Value::files(before),
                    Value::files(after),
                ));
            }
        }
        let mut written = Vec::new();
        for (place, before, after) in trees {
            let old = before.map(Node::leaves).unwrap_or_default();
            for (path, file) in after.map(Node::leaves).unwrap_or_default() {
                if old.get(&path) != Some(&file) {
                    written.extend(file.source().map(|it| (join(&place, &path), it)));
                }
            }
        }
        written
    }

    /// Refuses if anything that it would overwrite is not as it was when it was drafted. Blocks.
    pub(crate) fn check(&self, records: &Records) -> Result<()> {
        let mut needed = self.needs.iter().map(|place| self.folder.join(place));
        if let Some(gone) = needed.find(|path| !path.is_file()) {
            refuse!("{} is gone.", gone.display());
        }
        for Step { place, before, .. } in &self.files {
            if folder::read(&self.folder, place)? != *before {
                refuse!("{} has changed since.", folder::path_of(&self.folder, place).display());
            }
        }
        for Step { place, before, .. } in &self.records {
            if place.is_content() && records.get(place) != before.as_ref() {
                refuse!("The {} has changed since.", place.fact);
            }
        }
        Ok(())
    }

    /// Refuses if a skill that it adds now has a namesake where skills are written. Blocks.
    pub(crate) fn check_arrivals(&self, records: &Records) -> Result<()> {
        for skill in self.arrivals.iter().filter(|skill| skill.owner.is_none()) {
            if records.contains_key(&Key::skill(skill.clone())) {
                refuse!("A skill named {skill} already exists. Update it, or pick another name.");
            }
            if !self.files.is_empty() {
                folder::check_name_is_free(&self.folder, &skill.name)?;
            }
        }
        Ok(())
    }

    /// Both checks, and that each list which it adds to still exists. Blocks.
    pub(crate) fn check_still_fits(&self, records: &Records) -> Result<()> {
        self.check(records)?;
        for (list, _) in self.records.iter().filter_map(|step| step.place.listing()) {
            if !records.contains_key(&list) && self.records.iter().all(|step| step.place != list) {
                refuse!("The {} is gone.", list.fact);
            }
        }
        self.check_arrivals(records)
    }

    /// Adds what follows from it for the lists as they are now, which can be long after drafting:
    /// a skill that goes leaves every list, and a list that goes takes its items along.
    pub(crate) fn settle(&mut self, records: &Records) {
        let steps = mem::take(&mut self.records).into_iter();
        let mut wanted: BTreeMap<_, _> = steps.map(|step| (step.place, step.after)).collect();
        for (skill, successor) in &self.departures {
            let is_pinned = records.contains_key(&Key::pinned(skill.clone()));
            wanted.insert(Key::pinned(skill.clone()), None);
            if let Some(successor) = successor.clone().filter(|_| is_pinned) {
                wanted.insert(Key::pinned(successor), Some(Value::Set));
            }
            let from = Value::From(skill.scope.clone());
            for (item, _) in records.iter().filter(|(_, v)| skill.owner.is_none() && **v == from) {
                let Some((list, _)) = item.listing().filter(|(_, name)| **name == skill.name)
                else {
                    continue;
                };
                wanted.insert(item.clone(), None);
                if let Some(SkillKey { scope, name, owner: None }) = successor.clone() {
                    wanted.extend(list.item(name).map(|item| (item, Some(Value::From(scope)))));
                }
            }
        }
        let is_gone =
            |list: &Key| wanted.get(list).map_or(!records.contains_key(list), Option::is_none);
        let is_orphan = |item: &&Key| item.listing().is_some_and(|(list, _)| is_gone(&list));
        let orphans: Vec<_> =
            records.keys().chain(wanted.keys()).filter(is_orphan).cloned().collect();
        wanted.extend(orphans.into_iter().map(|item| (item, None)));
        for (place, after) in wanted {
            self.set(records, place, after);
        }
    }

    /// The scope of its row in the log: a project's, if it touches one.
    pub(crate) fn scope(&self, folder_scope: &Scope) -> Scope {
        let steps =
            self.records.iter().filter(|step| !matches!(step.place.fact, Fact::Written { .. }));
        let mut scopes: BTreeSet<_> = steps.map(|step| &step.place.scope).collect();
        scopes.extend(self.files.first().map(|_| folder_scope));
        scopes.pop_last().unwrap_or(folder_scope).clone()
    }
}
