//! Drafts that take a skill in whole, as a new one or over an earlier version.

use std::collections::{BTreeMap, HashSet};

use skills_core::{Digest, Entry, HiddenBy, Origin, SkillKey, SkillName};

use super::{
    Drafter,
    place::{Place, WritableSkill},
    skills::check_holds_no_skill,
};
use crate::{
    bundle::sift,
    error::Result,
    snapshot::is_stored,
    tree::{Node, join},
};

/// The files that earlier imports wrote, as [`Plan::written`](crate::plan::Plan::written) has them.
pub(crate) type Imported = HashSet<(String, Digest)>;

impl Drafter {
    pub(super) fn import(
        &mut self,
        name: &str,
        category: Option<String>,
        agent: Option<String>,
        mut node: Node,
    ) -> Result<()> {
        let name = match self.origin {
            Origin::Person => SkillName::new(name)?,
            _ => SkillName::portable(name)?,
        };
        let kept = if let Some(agent) = agent {
            let agent = SkillName::new(&agent)?.to_string();
            let key = match self.own(&agent, &name) {
                Some(entry) => entry.key(),
                None => SkillKey { scope: self.config.home.clone(), owner: Some(agent), name },
            };
            self.stored(key, None)
        } else {
            let Some(entry) = self.writable_namesake(&name) else {
                return self.create(name, category, node);
            };
            let kept = self.open_to_import(&entry, &node)?;
            check_holds_no_skill(&kept)?;
            kept
        };
        let Some(old) = &kept.node else {
            self.draft.plan.arrivals.push(kept.key.clone());
            return self.write("create", kept, node);
        };
        if let (Node::Folder { children: old, .. }, Node::Folder { children, .. }) =
            (old, &mut node)
        {
            // The new Markdown takes the old one's place, whatever the case of their names.
            let mut old = old.clone();
            old.retain(|name, _| !skills_core::layout::is_skill_file(name));
            self.keep_additions(&place_of(&kept), old, children);
        }
        self.write("update", kept, node)
    }

    /// The shared skill that an import of this name overwrites, listed or not. In any other folder
    /// it stays, since an import goes where new skills go.
    fn writable_namesake(&self, name: &SkillName) -> Option<Entry> {
        let hidden = self.catalog.hidden().iter().filter(|hidden| hidden.by != HiddenBy::Clash);
        let all = self.catalog.get(name).into_iter().chain(hidden.map(|hidden| &hidden.entry));
        let mut shared = all.filter(|entry| entry.name() == name && entry.key().owner.is_none());
        shared.find(|entry| is_stored(entry) || self.is_in_write_folder(entry)).cloned()
    }

    /// Adds to `new` what is only in `old`, unless an import put it there and it is unchanged.
    fn keep_additions(
        &self,
        place: &str,
        old: BTreeMap<String, Node>,
        new: &mut BTreeMap<String, Node>,
    ) {
        for (name, node) in old {
            let place = join(place, &name);
            match (node, new.get_mut(&name)) {
                (Node::Folder { children: old, .. }, Some(Node::Folder { children, .. })) => {
                    self.keep_additions(&place, old, children);
                }
                (_, Some(_)) => {}
                // Its absence from an import says nothing, since imports leave such files out.
                (node, None) if sift::by_name(&name, node.is_folder()).is_some() => {
                    new.insert(name, node);
                }
                (Node::Folder { children: old, mode }, None) => {
                    let was_empty = old.is_empty();
                    let mut children = BTreeMap::new();
                    self.keep_additions(&place, old, &mut children);
                    if was_empty || !children.is_empty() {
                        new.insert(name, Node::Folder { children, mode });
                    }
                }
                (file, None) => {
                    let digest = file.source().map(Digest::of);
                    if !digest.is_some_and(|digest| self.imported.contains(&(place, digest))) {
                        new.insert(name, file);
                    }
                }
            }
        }
    }
}

fn place_of(kept: &WritableSkill) -> String {
    match &kept.place {
        Place::Folder { path } => path.clone(),
        Place::Store { .. } => format!("database:{}", kept.key),
    }
}
