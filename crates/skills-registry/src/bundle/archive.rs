//! Reads a skill from a ZIP archive, into memory: no name in it ever reaches the disk unchecked.

use std::{
    collections::HashSet,
    fmt::Display,
    fs::File,
    io::{BufReader, Read},
    path::Path,
};

use skills_core::{ResourcePath, layout, text};
use zip::ZipArchive;

use super::sift::BundleFilter;
use crate::{
    Error,
    error::{At, Result, refuse},
    tree::{ENTRY_BYTES, MAX_BYTES, MAX_DEPTH, Node},
};

const MAX_ENTRIES: usize = 100_000;

/// Whether a file is a ZIP archive, as a `.skill` file is. One named `.zip` is held to be.
pub(super) fn is_archive(path: &Path) -> bool {
    let mut start = [0; 4];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    let is_named = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
    is_named || (is_read && matches!(&start, b"PK\x03\x04" | b"PK\x05\x06"))
}

/// The skill's folder, and its name unless `SKILL.md` is at the archive's top. This blocks.
pub(super) fn read(path: &Path, filter: &mut BundleFilter) -> Result<(Node, Option<String>)> {
    let mut archive = Archive::open(path)?;
    let files = archive.files()?;
    let root = archive.skill_folder(&files)?;
    let mut folder = Node::folder([]);
    let mut seen = HashSet::new();
    for (index, name) in &files {
        let Some(inside) = name.strip_prefix(&root) else { continue };
        if !filter.admits(inside, false) {
            continue;
        }
        if inside.split('/').count() > MAX_DEPTH {
            refuse!("{} is over 32 folders deep. Pack it flatter.", archive.place(name));
        }
        // Some disks take names that differ only in case for one.
        let is_repeated = !seen.insert(inside.to_lowercase());
        let mut above = inside.match_indices('/').map(|(end, _)| folder.get(&inside[..end]));
        let is_below_file = above.any(|above| above.is_some_and(|node| !node.is_folder()));
        if is_repeated || is_below_file || folder.get(inside).is_some() {
            refuse!("{} clashes with another entry. Rename one of them.", archive.place(name));
        }
        folder.set(inside, Some(archive.unpack(*index, name)?));
    }
    let name = root.rsplit('/').nth(1).map(str::to_owned);
    Ok((folder, name))
}

struct Archive<'a> {
    path: &'a Path,
    zip: ZipArchive<BufReader<File>>,
    /// How many more bytes may be unpacked.
    budget: u64,
}

impl<'a> Archive<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        let file = File::open(path).at(path)?;
        if file.metadata().at(path)?.len() > MAX_BYTES {
            refuse!("{} is over the limit of 64 MiB. Pack fewer files.", path.display());
        }
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|cause| damaged(path, cause))?;
        if zip.len() > MAX_ENTRIES {
            refuse!("{} has over 100,000 entries. Pack fewer files.", path.display());
        }
        Ok(Self { path, zip, budget: MAX_BYTES })
    }

    /// The number and `/`-separated path of each entry that is no folder.
    fn files(&mut self) -> Result<Vec<(usize, String)>> {
        let mut files = Vec::new();
        for index in 0..self.zip.len() {
            let entry = self.zip.by_index_raw(index).map_err(|cause| damaged(self.path, cause))?;
            let name = entry.name().to_owned();
            drop(entry);
            if name.ends_with(['/', '\\']) {
                continue;
            }
            match ResourcePath::new(&name) {
                Ok(path) => files.push((index, path.as_str().to_owned())),
                Err(_) => refuse!(
                    "{} would lie outside the skill's folder, so nothing was imported.",
                    self.place(&name)
                ),
            }
        }
        Ok(files)
    }

    /// The folder of the topmost `SKILL.md`, which is empty or ends in a slash.
    fn skill_folder(&self, files: &[(usize, String)]) -> Result<String> {
        let mut folders = Vec::new();
        for (_, path) in files {
            let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            if layout::is_skill_file(name) {
                folders.push(folder);
            }
        }
        let place = self.path.display();
        let Some(top) = folders.iter().min_by_key(|folder| folder.len()) else {
            refuse!("{place} has no SKILL.md. Pack one skill's folder.");
        };
        if let Some(other) = folders.iter().find(|folder| !folder.starts_with(top)) {
            refuse!(
                "{place} holds several skills, such as {top:?} and {other:?}. Unpack it, and \
                 import each folder."
            );
        }
        Ok((*top).to_owned())
    }

    fn unpack(&mut self, index: usize, name: &str) -> Result<Node> {
        let place = self.place(name);
        let entry = self.zip.by_index(index).map_err(|cause| damaged(self.path, cause))?;
        if entry.is_symlink() {
            refuse!("{place} is a symlink. Pack a copy of its file instead.");
        }
        let is_executable = entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
        // The stated size refuses early. It may be false, so the reading is bounded as well.
        let mut size = entry.size().max(ENTRY_BYTES);
        let mut bytes = Vec::new();
        if size <= self.budget {
            let unpacked = entry.take(self.budget + 1).read_to_end(&mut bytes);
            size = size.max(unpacked.map_err(|cause| damaged(self.path, cause))? as u64);
        }
        if size > self.budget {
            refuse!("{place} takes the skill past 64 MiB unpacked. Pack fewer or smaller files.");
        }
        self.budget -= size;
        Ok(if is_executable { Node::script(bytes) } else { Node::file(bytes) })
    }

    fn place(&self, name: &str) -> String {
        format!("{:?} in {}", text::shorten(name, 200), self.path.display())
    }
}

fn damaged(path: &Path, cause: impl Display) -> Error {
    Error::Refused(format!(
        "{} cannot be read as a ZIP archive ({cause}). Unpack it, and import the folder.",
        path.display()
    ))
}
