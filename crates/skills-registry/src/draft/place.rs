//! Where a skill is kept, and whether that place can be written.

use std::path::{Component, Path, PathBuf};

use skills_core::{Digest, Entry, Layer, SkillKey, layout};

use super::Drafter;
use crate::{
    WriteTo,
    bundle::sift,
    error::{Result, refuse},
    folder,
    record::{Key, Value},
    snapshot::is_stored,
    tree::{Node, Take, join},
};

/// A writable skill as it is now.
pub(super) struct WritableSkill {
    pub(super) key: SkillKey,
    pub(super) place: Place,
    /// A folder or a lone file. `None` for a skill that is yet to be made.
    pub(super) node: Option<Node>,
}

pub(super) enum Place {
    Folder { path: String },
    Store { category: Option<String> },
}

/// A skill's Markdown in a folder that can be written.
struct SkillFile {
    /// The folder, with its symlinks resolved.
    root: PathBuf,
    path: String,
    is_write_folder: bool,
}

/// How much of a skill in the folder a step covers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Markdown,
    Whole,
}

impl WritableSkill {
    pub(super) fn source(&self) -> Option<Vec<u8>> {
        self.node.as_ref()?.source()
    }

    pub(super) fn digest(&self) -> Option<Digest> {
        self.source().map(Digest::of)
    }
}

impl Drafter {
    /// Reads an existing skill from its place, and refuses if that is read-only.
    pub(super) fn open(&mut self, entry: &Entry, extent: Extent) -> Result<WritableSkill> {
        self.open_some(entry, extent, &mut |_| Take::Whole)
    }

    /// Reads as much of a skill as importing `new` over it can change.
    pub(super) fn open_to_import(&mut self, entry: &Entry, new: &Node) -> Result<WritableSkill> {
        let extent = if new.is_folder() { Extent::Whole } else { Extent::Markdown };
        // What was installed there since stays untouched, and may be too large to read.
        let mut take = |path: &str| {
            let name = path.rsplit('/').next().unwrap_or(path);
            let is_installed = sift::by_name(name, true).is_some() && new.get(path).is_none();
            if is_installed { Take::Name } else { Take::Whole }
        };
        self.open_some(entry, extent, &mut take)
    }

    fn open_some(
        &mut self,
        entry: &Entry,
        extent: Extent,
        take: &mut dyn FnMut(&str) -> Take,
    ) -> Result<WritableSkill> {
        if is_stored(entry) {
            return Ok(self.stored(entry.key(), None));
        }
        let SkillFile { root, mut path, is_write_folder } = self.site(entry)?;
        let mut node = read_markdown(&root, &path)?;
        if extent == Extent::Whole {
            match path.rsplit_once('/') {
                Some((above, _)) => path = above.to_owned(),
                None if layout::is_skill_file(&path) => refuse!(
                    "{} is the folder of skills itself. Name the folder above it instead.",
                    entry.label()
                ),
                None => {}
            }
            node = folder::read_some(&root, &path, take)?;
        }
        if !is_write_folder {
            let (label, folder) = (entry.label(), root.display());
            self.draft.warnings.push(format!("{label} is one of your own skills, in {folder}."));
            self.draft.folder_scope = Some(entry.scope.clone());
        }
        self.enter(root)?;
        Ok(WritableSkill { key: entry.key(), place: Place::Folder { path }, node })
    }

    pub(super) fn is_in_write_folder(&self, entry: &Entry) -> bool {
        let Ok(site) = self.site(entry) else { return false };
        site.is_write_folder && read_markdown(&site.root, &site.path).is_ok()
    }

    /// Where a skill's Markdown is, if that is a place to write.
    fn site(&self, entry: &Entry) -> Result<SkillFile> {
        let (label, layer) = (entry.label(), entry.layer);
        if layer == Layer::Linked {
            refuse!(
                "{label} is linked, so it is read-only. Change it in its repository, or unlink it."
            );
        }
        let Some(file) = entry.path() else {
            refuse!("{label} is a {layer} skill, so it is read-only. Write one of another name.");
        };
        // Other agents' folders often hold symlinks to the write folder's skills.
        let real = dunce::canonicalize(file).unwrap_or_else(|_| file.to_owned());
        let write_folder = folder::locate(&self.config);
        if let Ok(root) = &write_folder {
            let given = file.strip_prefix(&self.config.folder).or(file.strip_prefix(root));
            if let Some(path) = given.or(real.strip_prefix(root)).ok().and_then(slashed) {
                return Ok(SkillFile { root: root.clone(), path, is_write_folder: true });
            }
        }
        if matches!(layer, Layer::Project | Layer::User)
            && let Some(site) = self.other_site(&real).or_else(|| self.other_site(file))
        {
            return Ok(site);
        }
        refuse!(
            "{label} is read-only: {} is outside the write folder, {}, and the user's own folders.",
            file.display(),
            write_folder?.display()
        )
    }

    fn other_site(&self, file: &Path) -> Option<SkillFile> {
        for other in &self.config.other_folders {
            let Ok(root) = folder::locate_within(&other.path, &other.within) else { continue };
            let spelling = if file.starts_with(&root) { &root } else { &other.path };
            if folder::is_users(spelling, file) {
                let path = slashed(file.strip_prefix(spelling).ok()?)?;
                return Some(SkillFile { root, path, is_write_folder: false });
            }
        }
        None
    }

    /// Makes this the plan's folder. Its files are staged there, so a plan can have only one.
    pub(super) fn enter(&mut self, root: PathBuf) -> Result<()> {
        let earlier = &self.draft.plan.folder;
        if !earlier.as_os_str().is_empty() && *earlier != root {
            let (one, other) = (earlier.display(), root.display());
            refuse!("The change writes to both {one} and {other}. Split it in two.");
        }
        self.draft.plan.folder = root;
        Ok(())
    }

    /// The skill under this key in the store, or the place for one in `category`.
    pub(super) fn stored(&self, key: SkillKey, category: Option<String>) -> WritableSkill {
        let (category, node) = match self.snapshot.records.get(&Key::skill(key.clone())) {
            Some(Value::Skill { category, files }) => (category.clone(), Some(Node::clone(files))),
            _ => (category, None),
        };
        WritableSkill { key, place: Place::Store { category }, node }
    }

    /// The key that a new shared skill gets.
    pub(super) fn new_key(&self, name: skills_core::SkillName) -> SkillKey {
        match self.config.write_to {
            WriteTo::Folder => SkillKey::new(self.config.folder_scope.clone(), name),
            WriteTo::Database => SkillKey::new(self.config.home.clone(), name),
        }
    }

    /// The empty place for a new shared skill.
    pub(super) fn vacancy(
        &mut self,
        key: SkillKey,
        category: Option<String>,
    ) -> Result<WritableSkill> {
        if self.config.write_to == WriteTo::Database {
            return Ok(WritableSkill { key, place: Place::Store { category }, node: None });
        }
        let root = folder::locate(&self.config)?;
        let path = join(&category.unwrap_or_default(), &key.name);
        let full = root.join(&path);
        for above in full.ancestors().skip(1).take_while(|above| above.starts_with(&root)) {
            folder::check_is_no_skill(above)?;
        }
        if full.symlink_metadata().is_ok() || folder::read(&root, &path)?.is_some() {
            folder::check_name_is_free(&root, &key.name)?;
            refuse!("{} is in the way. Pick another name.", full.display());
        }
        self.enter(root)?;
        Ok(WritableSkill { key, place: Place::Folder { path }, node: None })
    }

    /// Plans to put `node` in the skill's place, and to note who wrote it.
    pub(super) fn put(&mut self, kept: WritableSkill, node: Option<Node>) {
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

fn read_markdown(root: &Path, path: &str) -> Result<Option<Node>> {
    let node = folder::read(root, path)?;
    if matches!(node, Some(Node::Symlink(_))) {
        refuse!("{} is a symlink, and nothing is written through one.", root.join(path).display());
    }
    Ok(node)
}

/// A relative path with `/` between its steps, if it goes only downward.
pub(super) fn slashed(path: &Path) -> Option<String> {
    let steps = path.components().map(|step| match step {
        Component::Normal(name) => name.to_str(),
        _ => None,
    });
    Some(steps.collect::<Option<Vec<_>>>()?.join("/"))
}
