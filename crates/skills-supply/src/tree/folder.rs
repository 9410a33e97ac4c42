//! A folder on the disk as a [`Tree`]. Symlinks are listed, and not followed.

use std::{
    collections::BTreeMap,
    fs::{self, Metadata},
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use walkdir::WalkDir;

use super::{Contents, Item, Kind, Tree, is_unlisted};
use crate::{
    Error,
    error::{At, Result, refuse},
};

const MAX_ENTRIES: usize = 200_000;

struct Paths(Vec<PathBuf>);

pub(crate) fn open(root: &Path) -> Result<Tree> {
    let mut items = BTreeMap::new();
    let mut paths = Vec::new();
    let walk = WalkDir::new(root).min_depth(1).into_iter();
    let listed = walk.filter_entry(|entry| !is_unlisted(&entry.file_name().to_string_lossy()));
    for (count, entry) in listed.enumerate() {
        if count == MAX_ENTRIES {
            refuse!("{} holds over 200,000 files. Name a folder further down.", root.display());
        }
        let entry = entry.map_err(|cause| {
            Error::Refused(format!("{} cannot be read: {cause}.", root.display()))
        })?;
        let path = entry.path();
        let metadata = fs::symlink_metadata(path).at(path)?;
        let kind = match metadata.file_type() {
            found if found.is_symlink() => Kind::Symlink,
            found if found.is_file() && is_executable(&metadata) => Kind::Executable,
            found if found.is_file() => Kind::File,
            // To open a pipe or a device could block for ever.
            _ => continue,
        };
        let inside = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
        let item = Item { kind, size: metadata.len(), number: paths.len() };
        items.insert(inside.replace(MAIN_SEPARATOR, "/"), item);
        paths.push(path.to_owned());
    }
    Ok(Tree::new(items, Paths(paths)))
}

impl Contents for Paths {
    fn read(&self, item: Item) -> Result<Vec<u8>> {
        let path = &self.0[item.number];
        if item.kind == Kind::Symlink {
            return Ok(fs::read_link(path).at(path)?.into_os_string().into_encoded_bytes());
        }
        fs::read(path).at(path)
    }
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}
