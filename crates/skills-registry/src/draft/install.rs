//! Drafts that write skills from elsewhere, file by file, together with their lock file.

use std::{collections::HashSet, path::Path};

use skills_core::{ResourcePath, Skill, SkillKey, SkillName, platform::Platform};

use super::{
    Drafter,
    place::{Place, WritableSkill},
    rules,
};
use crate::{
    Error, FileEdit, Install,
    error::{Result, refuse},
    folder,
    install::LockEdit,
    tree::{Node, Take},
};

impl Drafter {
    pub(super) fn install(&mut self, install: Install) -> Result<()> {
        let root = folder::locate(&self.config)?;
        self.enter(root.clone())?;
        for name in &install.deletions {
            self.delete(&self.find(name)?, None)?;
        }
        for (place, edits) in install.skills {
            self.install_skill(&root, &place, edits)?;
        }
        match install.lock {
            Some(lock) => self.write_lock(&root, lock),
            None => Ok(()),
        }
    }

    fn install_skill(&mut self, root: &Path, place: &str, edits: Vec<FileEdit>) -> Result<()> {
        check_stays_inside(place)?;
        let name = rules::findable(SkillName::new(place.rsplit('/').next().unwrap_or(place))?)?;
        let key = SkillKey::new(self.config.folder_scope.clone(), name);
        if edits.is_empty() {
            self.does("lock", &key);
            return Ok(());
        }
        let path = root.join(place);
        let old = read_edited(root, place, &edits)?;
        let mut new = old.clone().unwrap_or_else(|| Node::folder([]));
        if !new.is_folder() {
            refuse!("{} is no folder, and is in the way. Move it away.", path.display());
        }
        edit(&mut new, edits, &path)?;

        if old.is_none() {
            folder::check_is_no_skill(root)?;
            let Some(source) = new.source() else { refuse!("{key} has no SKILL.md.") };
            Skill::parse(key.name.clone(), &source)?;
            self.draft.plan.arrivals.push(key.clone());
        }
        self.does(if old.is_none() { "add" } else { "update" }, &key);
        let place = Place::Folder { path: place.to_owned() };
        let kept = WritableSkill { key, place, node: old };
        rules::check_new_paths(Platform::CURRENT, &kept, &new)?;
        self.put(kept, Some(new));
        Ok(())
    }

    fn write_lock(&mut self, root: &Path, lock: LockEdit) -> Result<()> {
        let place = folder::place_of(root, &lock.path)?;
        let old = folder::read(root, &place)?;
        if matches!(old, Some(Node::Symlink(_) | Node::Folder { .. })) {
            refuse!("{} is no regular file. Replace it by one.", lock.path.display());
        }
        if old.as_ref().and_then(Node::source) != lock.before {
            return Err(changed_meanwhile(&lock.path));
        }
        let new = old.clone().unwrap_or_else(|| Node::file("")).with_source(lock.after);
        self.draft.plan.replace(place, old, Some(new));
        Ok(())
    }
}

/// Reads the files that are edited. Whatever else was put in the folder may be too large to read.
fn read_edited(root: &Path, place: &str, edits: &[FileEdit]) -> Result<Option<Node>> {
    let mut wanted = HashSet::new();
    for FileEdit { path, .. } in edits {
        check_stays_inside(path)?;
        wanted.insert(path.as_str());
        wanted.extend(folders_above(path));
    }
    let mut take = |path: &str| if wanted.contains(path) { Take::Whole } else { Take::Name };
    folder::read_some(root, place, &mut take)
}

/// Applies the edits to a skill's `folder`, which lies at `path`.
fn edit(folder: &mut Node, mut edits: Vec<FileEdit>, path: &Path) -> Result<()> {
    // Removals first, since a file may take the place of a folder, or a folder that of a file.
    edits.sort_by_key(|edit| edit.after.is_some());
    for edit in edits {
        let old = folder.get(&edit.path).cloned();
        let is_as_seen = match &old {
            Some(file @ Node::File { .. }) => file.source() == edit.before,
            Some(_) => refuse!("{} is in the way. Move it away.", path.join(&edit.path).display()),
            None => edit.before.is_none(),
        };
        if !is_as_seen {
            return Err(changed_meanwhile(&path.join(&edit.path)));
        }
        for above in folders_above(&edit.path) {
            if folder.get(above).is_some_and(|node| !node.is_folder()) {
                refuse!("{} is no folder. Move it away.", path.join(above).display());
            }
        }
        let new = edit.after.map(|bytes| match old {
            // This keeps its other permissions.
            Some(old) if old.is_executable() == edit.is_executable => old.with_source(bytes),
            _ if edit.is_executable => Node::script(bytes),
            _ => Node::file(bytes),
        });
        folder.set(&edit.path, new);
    }
    Ok(())
}

fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

fn check_stays_inside(path: &str) -> Result<()> {
    if !ResourcePath::new(path).is_ok_and(|plain| plain.as_str() == path) {
        refuse!("{path:?} is no plain path inside a skill's folder, so nothing was written.");
    }
    Ok(())
}

fn changed_meanwhile(path: &Path) -> Error {
    let path = path.display();
    Error::Refused(format!("{path} has just changed, so nothing was written. Try again."))
}
