//! Where a skill is kept, and whether that place can be written.

use std::path::{Component, Path};

use skills_core::{Digest, Entry, Layer, SkillKey, layout};

use super::Drafter;
use crate::{
    WriteTo,
    error::{Result, refuse},
    folder,
    record::{Key, Value},
    snapshot::is_stored,
    tree::{Node, join},
};

/// A writable skill as it is now.
pub(super) struct Kept {
    pub(super) key: SkillKey,
    pub(super) place: Place,
    /// A folder or a lone file. `None` for a skill that is yet to be made.
    pub(super) node: Option<Node>,
}

pub(super) enum Place {
    Folder { path: String },
    Store { category: Option<String> },
}

/// How much of a skill in the folder a step covers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Markdown,
    Whole,
}

impl Kept {
    pub(super) fn source(&self) -> Option<Vec<u8>> {
        self.node.as_ref()?.source()
    }

    pub(super) fn digest(&self) -> Option<Digest> {
        self.source().map(Digest::of)
    }
}

impl Drafter {
    /// Reads an existing skill from its place, and refuses if that is read-only.
    pub(super) fn open(&mut self, entry: &Entry, extent: Extent) -> Result<Kept> {
        let (key, label) = (entry.key(), entry.label());
        if is_stored(entry) {
            return Ok(self.stored(key, None));
        }
        if entry.layer == Layer::Linked {
            refuse!(
                "{label} is linked, so it is read-only. Change it in its repository, or unlink it."
            );
        }
        let Some(file) = entry.path() else {
            refuse!(
                "{label} is a {} skill, so it is read-only. Write one of another name.",
                entry.layer
            );
        };
        let root = folder::locate(&self.config)?;
        // Other agents' folders often hold symlinks to the write folder's skills.
        let real = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        let inside = (file.strip_prefix(&self.config.folder).or(file.strip_prefix(&root)))
            .or(real.strip_prefix(&root));
        let Some(mut path) = inside.ok().and_then(slashed) else {
            refuse!(
                "{label} is read-only: {} is outside the write folder, {}.",
                file.display(),
                root.display()
            );
        };
        let mut node = folder::read(&root, &path)?;
        if matches!(node, Some(Node::Symlink(_))) {
            refuse!("{} is a symlink, and nothing is written through one.", file.display());
        }
        if extent == Extent::Whole {
            match path.rsplit_once('/') {
                Some((above, _)) => path = above.to_owned(),
                None if layout::is_skill_file(&path) => {
                    refuse!(
                        "{label} is the write folder itself. Name the folder above it instead."
                    );
                }
                None => {}
            }
            node = folder::read(&root, &path)?;
        }
        self.draft.plan.folder = root;
        Ok(Kept { key, place: Place::Folder { path }, node })
    }

    /// The skill under this key in the store, or the place for one in `category`.
    pub(super) fn stored(&self, key: SkillKey, category: Option<String>) -> Kept {
        let (category, node) = match self.snapshot.records.get(&Key::skill(key.clone())) {
            Some(Value::Skill { category, files }) => (category.clone(), Some(Node::clone(files))),
            _ => (category, None),
        };
        Kept { key, place: Place::Store { category }, node }
    }

    /// The key that a new shared skill gets.
    pub(super) fn new_key(&self, name: skills_core::SkillName) -> SkillKey {
        match self.config.write_to {
            WriteTo::Folder => SkillKey::new(self.config.folder_scope.clone(), name),
            WriteTo::Database => SkillKey::new(self.config.home.clone(), name),
        }
    }

    /// The empty place for a new shared skill.
    pub(super) fn vacancy(&mut self, key: SkillKey, category: Option<String>) -> Result<Kept> {
        if self.config.write_to == WriteTo::Database {
            return Ok(Kept { key, place: Place::Store { category }, node: None });
        }
        let root = folder::locate(&self.config)?;
        let path = join(&category.unwrap_or_default(), &key.name);
        let full = root.join(&path);
        let mut above = full.ancestors().skip(1).take_while(|above| above.starts_with(&root));
        if let Some(skill) = above.find(|above| folder::is_skill(above)) {
            refuse!(
                "{} is a skill, so it cannot hold another. Pick another place.",
                skill.display()
            );
        }
        if full.symlink_metadata().is_ok() || folder::read(&root, &path)?.is_some() {
            folder::check_name_is_free(&root, &key.name)?;
            refuse!("{} is in the way. Pick another name.", full.display());
        }
        self.draft.plan.folder = root;
        Ok(Kept { key, place: Place::Folder { path }, node: None })
    }

    /// Plans to put `node` in the skill's place, and to note who wrote it.
    pub(super) fn put(&mut self, kept: Kept, node: Option<Node>) {
        if kept.node == node {
            return;
        }
        let is_authored = self.origin != skills_core::Origin::Person;
        let digest = node.as_ref().and_then(Node::source).filter(|_| is_authored).map(Digest::of);
        self.set(Key::written(kept.key.clone()), digest.map(Value::Digest));
        match kept.place {
            Place::Folder { path } => self.draft.plan.replace(path, kept.node, node),
            Place::Store { category } => {
                let value = node.map(|node| Value::Skill { category, files: node.into() });
                self.set(Key::skill(kept.key), value);
            }
        }
    }
}

/// A relative path with `/` between its steps, if it goes only downward.
pub(super) fn slashed(path: &Path) -> Option<String> {
    let steps = path.components().map(|step| match step {
        Component::Normal(name) => name.to_str(),
        _ => None,
    });
    Some(steps.collect::<Option<Vec<_>>>()?.join("/"))
}
