//! Reads a skill's folder for an import. Everything here blocks.

use std::{io, path::Path};

use super::sift::{self, BundleFilter, Omission};
use crate::{
    error::{At, Result, refuse},
    tree::{Node, Take},
};

/// The folder at `root`, which is a real path, without symlinks or what the filter leaves out.
pub(super) fn read(root: &Path, filter: &mut BundleFilter) -> Result<Node> {
    let mut take = |path: &str| {
        let full = root.join(path);
        let is_left_out = !filter.admits(path, full.is_dir())
            || hidden_nature(root, &full).is_some_and(|reason| filter.leave_out(path, reason));
        if is_left_out { Take::Nothing } else { Take::Whole }
    };
    let folder = Node::read_some(root, &mut take)?;
    let mut folder = folder.ok_or(io::ErrorKind::NotFound.into()).at(root)?;
    let leaves = folder.leaves().into_iter();
    let links: Vec<_> =
        leaves.filter(|(_, leaf)| matches!(leaf, Node::Symlink(_))).map(|(path, _)| path).collect();
    for link in links {
        folder.set(&link, Some(target(root, &root.join(&link))?));
    }
    Ok(folder)
}

/// Why to leave out what has a harmless name: a Python environment, or a symlink to `.env`.
fn hidden_nature(root: &Path, path: &Path) -> Option<Omission> {
    if path.join("pyvenv.cfg").is_file() {
        return Some(Omission::Dependencies);
    }
    if !path.is_symlink() {
        return None;
    }
    let real = dunce::canonicalize(path).ok()?;
    let mut inside = real.ancestors().take_while(|above| *above != root && above.starts_with(root));
    inside.find_map(|step| sift::by_name(step.file_name()?.to_str()?, step.is_dir()))
}

/// The file that a symlink leads to, which must be inside `root`.
fn target(root: &Path, link: &Path) -> Result<Node> {
    if let Ok(real) = dunce::canonicalize(link)
        && real.starts_with(root)
        && real.is_file()
        && let Some(file) = Node::read(&real)?
    {
        return Ok(file);
    }
    refuse!(
        "{} is a symlink that leads to no file inside the skill. Replace it by a copy.",
        link.display()
    )
}
