//! The skills that are in the folder already.

use std::{
    fs,
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use skills_core::{SkillName, layout};
use walkdir::WalkDir;

use crate::{
    error::{Result, refuse},
    files::Files,
    package::Package,
    tree,
};

/// The names that are taken in a folder of skills.
pub(crate) struct Folder {
    root: PathBuf,
    /// Skills and categories, each with its name.
    taken: Vec<(String, PathBuf)>,
}

/// One skill, as it is on the disk.
pub(crate) struct Installed {
    /// Its `/`-separated path in the folder, since its owner may have filed it under a category.
    pub(crate) folder: String,
    pub(crate) files: Files,
}

impl Folder {
    pub(crate) fn scan(root: &Path) -> Self {
        let mut taken = Vec::new();
        let mut walk = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let name = entry.file_name().to_string_lossy();
            let path = entry.path();
            if path.is_dir() || path.is_symlink() && path.extension().is_none() {
                taken.push((name.to_string(), path.to_owned()));
            } else if let Some(flat) = layout::flat_skill_name(&name).filter(|_| entry.depth() == 1)
            {
                taken.push((flat.to_owned(), path.to_owned()));
            }
            if entry.file_type().is_dir() && (layout::is_skipped_folder(&name) || is_skill(path)) {
                walk.skip_current_dir();
            }
        }
        Self { root: root.to_owned(), taken }
    }

    pub(crate) fn has(&self, name: &SkillName) -> bool {
        self.find(name).is_some()
    }

    /// Refuses if the name is that of something which cannot be updated.
    pub(crate) fn read(&self, name: &SkillName) -> Result<Option<Installed>> {
        let Some(path) = self.find(name) else { return Ok(None) };
        if path.is_symlink() {
            refuse!(
                "{} is a symlink, and nothing is written through one. Remove it.",
                path.display()
            );
        }
        if !is_skill(path) {
            refuse!("{} has its name, and is no skill's folder. Rename that.", path.display());
        }
        let inside = path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy();
        Ok(Some(Installed {
            folder: inside.replace(MAIN_SEPARATOR, "/"),
            files: Package::read_installed(&tree::folder::open(path)?)?,
        }))
    }

    fn find(&self, name: &SkillName) -> Option<&Path> {
        let namesakes = self.taken.iter().filter(|(taken, _)| name.is_like(taken));
        let paths = namesakes.map(|(_, path)| path.as_path());
        paths.min_by_key(|path| (!is_skill(path), path.components().count()))
    }
}

fn is_skill(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| layout::is_skill_file(&entry.file_name().to_string_lossy()))
}
