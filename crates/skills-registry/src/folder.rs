//! Reads and changes a folder of skills, never through a symlink. Everything here blocks.

use std::{
    fs, io,
    path::{self, Path, PathBuf},
};

use skills_core::{Digest, SkillName, layout};
use walkdir::WalkDir;

use crate::{
    Config, Error,
    error::{At, Result, refuse},
    plan::{Plan, Step},
    tree::{Node, Take, sync_folder},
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
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Err(error), Some(parent), Some(name))
            if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() =>
        {
            Ok(resolve(parent)?.join(name))
        }
        (real, ..) => real.at(&path),
    }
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
    let path = root.join(place);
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

/// Why a plan's files are not at their new versions.
pub(crate) struct Failure {
    pub(crate) cause: Error,
    /// Every file is as it was, or as someone else left it. If not, the change must stay pending.
    pub(crate) is_rolled_back: bool,
}

/// Brings every file of the plan to its new version, or else back to its old one.
pub(crate) fn apply(plan: &Plan) -> Result<(), Failure> {
    advance_all(plan).map_err(|cause| Failure { cause, is_rolled_back: roll_back(plan) })
}

/// Goes on from wherever an earlier try stopped. Only a file that matches neither version rolls
/// the change back: what this process cannot write, a later one may.
pub(crate) fn resume(plan: &Plan) -> Result<(), Failure> {
    if plan.folder.try_exists().is_ok_and(|exists| !exists) {
        let cause = Error::Refused(format!("{} is gone.", plan.folder.display()));
        return Err(Failure { cause, is_rolled_back: true });
    }
    advance_all(plan).map_err(|cause| {
        let is_rolled_back = matches!(cause, Error::Refused(_)) && roll_back(plan);
        Failure { cause, is_rolled_back }
    })
}

fn advance_all(plan: &Plan) -> Result<()> {
    let stage = stage(plan);
    let done = advance(&plan.folder, &stage, plan.files.clone());
    let _ = fs::remove_dir_all(&stage);
    done
}

/// Tells whether every file that the plan changed has its old version back.
fn roll_back(plan: &Plan) -> bool {
    let stage = stage(plan);
    let mut is_whole = true;
    for step in plan.files.iter().rev() {
        // A file that someone edited meanwhile is refused here too, and stays as they left it.
        let undone = advance(&plan.folder, &stage, vec![step.clone().inverse()]);
        is_whole &= matches!(undone, Ok(()) | Err(Error::Refused(_)));
    }
    let _ = fs::remove_dir_all(&stage);
    is_whole
}

/// Named for the plan, so that a later try finds and clears what a killed one left.
fn stage(plan: &Plan) -> PathBuf {
    let places: Vec<_> = plan.files.iter().map(|step| step.place.as_str()).collect();
    plan.folder.join(format!(".skillbook-{}", Digest::of(places.join("\n"))))
}

fn advance(root: &Path, stage: &Path, steps: Vec<Step<String, Node>>) -> Result<()> {
    let mut due = Vec::new();
    for step in steps {
        let found = read(root, &step.place)?;
        if found == step.after {
            prune(root, &step);
        } else if found == step.before || (found.is_none() && takes_two_renames(&step)) {
            due.push(Step { before: found, ..step });
        } else {
            refuse!("{} has changed since.", root.join(&step.place).display());
        }
    }
    if due.is_empty() {
        return Ok(());
    }
    // Creations first and removals last: a reader in between finds too much, never too little.
    due.sort_by_key(|step| (step.after.is_none(), step.before.is_some()));

    let _ = fs::remove_dir_all(stage);
    fs::create_dir(stage).at(root)?;
    let staged = |side: &str, number: usize| stage.join(format!("{side}-{number}"));
    for (number, step) in due.iter().enumerate() {
        step.after.iter().try_for_each(|node| node.write(&staged("new", number)))?;
        tracing::trace!(place = step.place, "staged");
    }
    for (number, step) in due.iter().enumerate() {
        let path = root.join(&step.place);
        let parent = path.parent().unwrap_or(root);
        if step.after.is_none() || takes_two_renames(step) {
            fs::rename(&path, staged("old", number)).at(&path)?;
            tracing::trace!(place = step.place, "moved away");
        }
        if step.after.is_some() {
            fs::create_dir_all(parent).at(parent)?;
            fs::rename(staged("new", number), &path).at(&path)?;
            tracing::trace!(place = step.place, "moved into place");
        }
        sync_folder(parent);
        prune(root, step);
    }
    Ok(())
}

/// A rename cannot put a file in a folder's place, or a folder in a file's.
fn takes_two_renames(step: &Step<String, Node>) -> bool {
    let sides = step.before.as_ref().zip(step.after.as_ref());
    sides.is_some_and(|sides| matches!(sides, (Node::Folder { .. }, _) | (_, Node::Folder { .. })))
}

/// Removes the folders that a removed skill or file leaves empty.
fn prune(root: &Path, step: &Step<String, Node>) {
    if step.after.is_none() {
        let path = root.join(&step.place);
        for above in path.ancestors().skip(1).take_while(|above| *above != root) {
            let _ = fs::remove_dir(above);
        }
    }
}
