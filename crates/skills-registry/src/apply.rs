//! Carries out a plan's changes to files, all or nothing. Everything here blocks.

use std::{
    fs,
    path::{Path, PathBuf},
};

use skills_core::Digest;

use crate::{
    Error,
    error::{At, Result, refuse},
    folder,
    plan::{Plan, Step},
    tree::{Node, sync_folder},
};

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
        let found = folder::read(root, &step.place)?;
        if found == step.after {
            prune(root, &step);
        } else if found == step.before || (found.is_none() && takes_two_renames(&step)) {
            due.push(Step { before: found, ..step });
        } else {
            refuse!("{} has changed since.", folder::path_of(root, &step.place).display());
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
    // All is written before anything moves, so that a full disk changes nothing.
    for (number, step) in due.iter().enumerate() {
        if let Some(node) = &step.after {
            node.write(&staged("new", number), &folder::path_of(root, &step.place))?;
        }
        tracing::trace!(place = step.place, "staged");
    }
    for (number, step) in due.iter().enumerate() {
        let path = folder::path_of(root, &step.place);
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
    match (&step.before, &step.after) {
        (Some(before), Some(after)) => before.is_folder() || after.is_folder(),
        _ => false,
    }
}

/// Removes the folders that a removed skill or file leaves empty.
fn prune(root: &Path, step: &Step<String, Node>) {
    if step.after.is_none() {
        let path = folder::path_of(root, &step.place);
        let is_inside = |above: &&Path| *above != root && above.starts_with(root);
        for above in path.ancestors().skip(1).take_while(is_inside) {
            let _ = fs::remove_dir(above);
        }
    }
}
