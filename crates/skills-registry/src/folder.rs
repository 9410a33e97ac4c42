//! Reads and changes the write folder, never through a symlink. Everything here blocks.

use std::{
    fs, io,
    path::{self, Path, PathBuf},
};

use skills_core::{Digest, SkillName, layout};
use walkdir::WalkDir;

use crate::{
    Config,
    error::{At, Result, refuse},
    plan::{Plan, Step},
    tree::{Node, sync_folder},
};

/// Where the write folder really is, or will be once it is made.
pub(crate) fn locate(config: &Config) -> Result<PathBuf> {
    let real = resolve(&config.folder)?;
    let is_within = |bound: &PathBuf| resolve(bound).is_ok_and(|bound| real.starts_with(bound));
    if !config.folder_within.is_empty() && !config.folder_within.iter().any(is_within) {
        refuse!(
            "The write folder {} leads out of the project, to {}. Replace the symlink by a folder.",
            config.folder.display(),
            real.display()
        );
    }
    Ok(real)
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
    let path = root.join(place);
    for above in path.ancestors().skip(1).take_while(|above| above.starts_with(root)) {
        if above.is_symlink() {
            refuse!("{} is a symlink, and nothing is written through one.", above.display());
        }
        if above.is_file() {
            refuse!("{} is a file, so nothing can go below it.", above.display());
        }
    }
    Node::read(&path, &[])
}

pub(crate) fn is_skill(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| layout::is_skill_file(&entry.file_name().to_string_lossy()))
}

/// Looks at the disk and not at a catalog, which another process may have outdated.
pub(crate) fn check_name_is_free(root: &Path, name: &SkillName) -> Result<()> {
    let mut walk = WalkDir::new(root).min_depth(1).into_iter();
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        let (found, path) = (entry.file_name().to_string_lossy(), entry.path());
        let is_flat = entry.depth() == 1
            && layout::flat_skill_name(&found).is_some_and(|flat| flat.eq_ignore_ascii_case(name));
        if is_flat || (found.eq_ignore_ascii_case(name) && path.is_dir()) {
            let place = path.display();
            if is_flat || is_skill(path) {
                refuse!("A skill named {name} already exists, at {place}. Pick another name.");
            }
            refuse!("{name} is the name of the category folder {place}. Pick another name.");
        }
        if entry.file_type().is_dir() && (layout::is_skipped_folder(&found) || is_skill(path)) {
            walk.skip_current_dir();
        }
    }
    Ok(())
}

/// Brings every file of the plan to its new version, from wherever an earlier try stopped.
///
/// If that cannot be done, the files that were changed get their old version back.
pub(crate) fn apply(plan: &Plan) -> Result<()> {
    let root = &plan.folder;
    // Named for the plan, so that a later try finds and clears what a killed one left.
    let places: Vec<_> = plan.files.iter().map(|step| step.place.as_str()).collect();
    let stage = root.join(format!(".skillbook-{}", Digest::of(places.join("\n"))));
    let done = advance(root, &stage, plan.files.clone());
    if done.is_err() {
        for step in plan.files.iter().rev() {
            // A file that someone edited meanwhile is refused here too, and stays as they left it.
            let _ = advance(root, &stage, vec![step.clone().inverse()]);
        }
    }
    let _ = fs::remove_dir_all(&stage);
    done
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

/// Removes the category folders that a removed skill leaves empty.
fn prune(root: &Path, step: &Step<String, Node>) {
    if let (Some(folder @ Node::Folder { .. }), None) = (&step.before, &step.after)
        && folder.source().is_some()
    {
        let path = root.join(&step.place);
        for above in path.ancestors().skip(1).take_while(|above| *above != root) {
            let _ = fs::remove_dir(above);
        }
    }
}
