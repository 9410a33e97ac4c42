//! Reads a folder of skills, never through a symlink. Everything here blocks.

use std::{
    fs, io,
    path::{self, Path, PathBuf},
};

use skills_core::{SkillName, layout};
use walkdir::WalkDir;

use crate::{
    Config,
    error::{At, Result, refuse},
    tree::{Node, Take},
};

/// A folder where a host keeps the skills that came with it.
const HOSTS_OWN: &str = ".system";

/// Where the write folder really is, or will be once it is made.
pub(crate) fn locate(config: &Config) -> Result<PathBuf> {
    locate_within(&config.folder, &config.folder_within)
}

/// Where a folder really is. That must be inside one of the `bounds`, if there are any.
pub(crate) fn locate_within(folder: &Path, bounds: &[PathBuf]) -> Result<PathBuf> {
    let real = resolve(folder)?;
    let is_within = |bound: &PathBuf| resolve(bound).is_ok_and(|bound| real.starts_with(bound));
    if !bounds.is_empty() && !bounds.iter().any(is_within) {
        refuse!(
            "The folder {} leads out of the project, to {}. Replace the symlink by a folder.",
            folder.display(),
            real.display()
        );
    }
    Ok(real)
}

/// Whether a real path is one of the folders that this registry writes.
pub(crate) fn is_ours(config: &Config, real: &Path) -> bool {
    let others = config.other_folders.iter().map(|other| &other.path);
    others.chain([&config.folder]).any(|folder| resolve(folder).is_ok_and(|it| it == real))
}

/// Whether a file lies in one of the other folders, and is the user's rather than their host's.
pub(crate) fn is_users(folder: &Path, file: &Path) -> bool {
    file.strip_prefix(folder).is_ok_and(|inside| !inside.starts_with(HOSTS_OWN))
}

/// Resolves the symlinks in as much of a path as exists.
fn resolve(path: &Path) -> Result<PathBuf> {
    let path = path::absolute(path).at(path)?;
    match (dunce::canonicalize(&path), path.parent(), path.file_name()) {
        (Err(error), Some(parent), Some(name))
            if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() =>
        {
            Ok(resolve(parent)?.join(name))
        }
        (real, ..) => real.at(&path),
    }
}

/// Where a `/`-separated place is. Only a lock file's starts with `../`.
pub(crate) fn path_of(root: &Path, place: &str) -> PathBuf {
    // The root is a real path, but need not exist, so the system cannot be left to go up from it.
    match (place.strip_prefix("../"), root.parent()) {
        (Some(rest), Some(parent)) => path_of(parent, rest),
        _ => root.join(place),
    }
}

/// The place of a file in or near the folder. Being relative, it survives a move of the project.
pub(crate) fn place_of(root: &Path, file: &Path) -> Result<String> {
    let real = match (file.parent(), file.file_name()) {
        (Some(parent), Some(name)) => resolve(parent)?.join(name),
        _ => file.to_owned(),
    };
    for (steps_up, above) in root.ancestors().enumerate() {
        if let Some(below) = real.strip_prefix(above).ok().and_then(Path::to_str) {
            return Ok("../".repeat(steps_up) + &below.replace(path::MAIN_SEPARATOR, "/"));
        }
    }
    refuse!("{} cannot be reached from {}. Keep both on one drive.", file.display(), root.display())
}

/// What is at a `/`-separated place in the folder.
pub(crate) fn read(root: &Path, place: &str) -> Result<Option<Node>> {
    read_some(root, place, &mut |_| Take::Whole)
}

/// The same, as far as [`Node::read_some`] is told to.
pub(crate) fn read_some(
    root: &Path,
    place: &str,
    take: &mut dyn FnMut(&str) -> Take,
) -> Result<Option<Node>> {
    let path = path_of(root, place);
    for above in path.ancestors().skip(1).take_while(|above| above.starts_with(root)) {
        if above.is_symlink() {
            refuse!("{} is a symlink, and nothing is written through one.", above.display());
        }
        if above.is_file() {
            refuse!("{} is a file, so nothing can go below it.", above.display());
        }
    }
    Node::read_some(&path, take)
}

pub(crate) fn is_skill(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| layout::is_skill_file(&entry.file_name().to_string_lossy()))
}

/// Refuses a folder that is a skill, as the place for another.
pub(crate) fn check_is_no_skill(folder: &Path) -> Result<()> {
    if is_skill(folder) {
        refuse!("{} is a skill, so it cannot hold another. Pick another place.", folder.display());
    }
    Ok(())
}

/// Refuses the name of a skill or a category in the folder. It looks at the disk and not at a
/// catalog, which another process may have outdated.
pub(crate) fn check_name_is_free(root: &Path, name: &SkillName) -> Result<()> {
    check_has_no_skill(root, name)?;
    if let Some(category) = namesakes(root, name).first() {
        let place = category.display();
        refuse!("{name} is the name of the category folder {place}. Pick another name.");
    }
    Ok(())
}

pub(crate) fn check_has_no_skill(root: &Path, name: &SkillName) -> Result<()> {
    if let Some(path) = namesakes(root, name).iter().find(|path| !path.is_dir() || is_skill(path)) {
        refuse!("A skill named {name} already exists, at {}. Pick another name.", path.display());
    }
    Ok(())
}

/// The flat skills, skill folders and category folders of this name.
fn namesakes(root: &Path, name: &SkillName) -> Vec<PathBuf> {
    let mut namesakes = Vec::new();
    let mut walk = WalkDir::new(root).min_depth(1).into_iter();
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        let (found, path) = (entry.file_name().to_string_lossy(), entry.path());
        let is_flat = entry.depth() == 1
            && layout::flat_skill_name(&found).is_some_and(|it| name.is_like(it));
        if is_flat || (name.is_like(&found) && path.is_dir()) {
            namesakes.push(path.to_owned());
        }
        if entry.file_type().is_dir() && (layout::is_skipped_folder(&found) || is_skill(path)) {
            walk.skip_current_dir();
        }
    }
    namesakes
}
