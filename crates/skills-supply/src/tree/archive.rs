//! A ZIP archive as a [`Tree`]. It is read into memory, so no name in it reaches the disk unchecked.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    fmt::Display,
    fs::{self, File},
    io::{BufReader, Read},
    path::{Path, PathBuf},
};

use skills_core::{ResourceError, ResourcePath, text};
use zip::ZipArchive;

use super::{Contents, Item, Kind, Tree};
use crate::{
    Error,
    error::{At, Result, refuse},
    files::{folders_above, split},
};

const MAX_BYTES: u64 = 64 << 20;
const MAX_UNPACKED_BYTES: u64 = 256 << 20;
const MAX_ENTRIES: usize = 20_000;

type Zip = ZipArchive<BufReader<File>>;

struct Archive {
    path: PathBuf,
    zip: RefCell<Zip>,
}

/// Refuses, before it unpacks any file, an archive that passes a limit or leads out of itself.
pub(crate) fn open(path: &Path) -> Result<Tree> {
    let place = path.display();
    let metadata = fs::metadata(path).at(path)?;
    if !metadata.is_file() {
        refuse!("{place} is no folder or regular file. Name one of those.");
    }
    if metadata.len() > MAX_BYTES {
        refuse!("{place} is over the limit of 64 MiB. Unpack it, and add the folder.");
    }
    let file = BufReader::new(File::open(path).at(path)?);
    let mut zip = ZipArchive::new(file).map_err(|cause| damaged(path, cause))?;
    if zip.len() > MAX_ENTRIES {
        refuse!("{place} is over the limit of 20,000 entries. Unpack it, and add the folder.");
    }
    let items = list(&mut zip, path)?;
    let tree = Tree::new(items, Archive { path: path.to_owned(), zip: RefCell::new(zip) });
    for (name, item) in tree.below("") {
        if folders_above(name).any(|above| tree.get(above).is_some()) {
            refuse!("{} lies below a file or a symlink. Pack it anew.", entry_in(name, path));
        }
        if item.kind == Kind::Symlink && tree.resolve(name)?.is_none() {
            return Err(leaves(name, path));
        }
    }
    Ok(tree)
}

fn list(zip: &mut Zip, path: &Path) -> Result<BTreeMap<String, Item>> {
    let mut items = BTreeMap::new();
    let mut unpacked: u64 = 0;
    for number in 0..zip.len() {
        let entry = zip.by_index_raw(number).map_err(|cause| damaged(path, cause))?;
        // macOS writes names in UTF-8 without setting the flag that says so.
        let name = str::from_utf8(entry.name_raw()).unwrap_or(entry.name());
        let inside = match ResourcePath::new(name) {
            Ok(inside) => inside,
            Err(ResourceError::Outside(_)) => return Err(leaves(name, path)),
            Err(_) => continue,
        };
        if name.ends_with(['/', '\\']) || is_finders(inside.as_str()) {
            continue;
        }
        unpacked = unpacked.saturating_add(entry.size());
        if unpacked > MAX_UNPACKED_BYTES {
            let entry = entry_in(name, path);
            refuse!("{entry} takes it past the limit of 256 MiB unpacked. Pack fewer files.");
        }
        let kind = match entry.unix_mode() {
            _ if entry.is_symlink() => Kind::Symlink,
            Some(mode) if mode & 0o100 != 0 => Kind::Executable,
            _ => Kind::File,
        };
        let item = Item { kind, size: entry.size(), number };
        if items.insert(inside.as_str().to_owned(), item).is_some() {
            refuse!("{} is there twice. Pack it anew.", entry_in(name, path));
        }
    }
    Ok(items)
}

impl Contents for Archive {
    fn read(&self, item: Item) -> Result<Vec<u8>> {
        let mut zip = self.zip.borrow_mut();
        let entry = zip.by_index(item.number).map_err(|cause| damaged(&self.path, cause))?;
        let place = entry_in(entry.name(), &self.path);
        // The limits went by the stated size, which may be false.
        let mut bytes = Vec::new();
        let unpacked = entry.take(item.size + 1).read_to_end(&mut bytes);
        if unpacked.map_err(|cause| damaged(&self.path, cause))? as u64 != item.size {
            refuse!("{place} is not of the size that it states. Get the archive anew.");
        }
        Ok(bytes)
    }
}

/// Whether it is what macOS packs beside a file, to hold its attributes.
fn is_finders(path: &str) -> bool {
    path.starts_with("__MACOSX/") || split(path).1.starts_with("._")
}

fn entry_in(name: &str, archive: &Path) -> String {
    format!("{:?} in {}", text::shorten(name, 200), archive.display())
}

fn leaves(name: &str, archive: &Path) -> Error {
    let entry = entry_in(name, archive);
    Error::Refused(format!("{entry} leads outside the archive's folder, so nothing is added."))
}

fn damaged(path: &Path, cause: impl Display) -> Error {
    Error::Refused(format!(
        "{} cannot be read as a ZIP archive ({cause}). Unpack it and add the folder, or use \
         `skillbook import` for a lone Markdown file.",
        path.display()
    ))
}
