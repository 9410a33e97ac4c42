//! A file or a whole folder as a value, so that it can be compared, archived and put back.

mod symlink;

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use skills_core::layout;

use crate::error::{At, Result, refuse};

pub(crate) const MAX_BYTES: u64 = 64 << 20;
/// What an entry counts as at least, which bounds a folder of empty files too.
pub(crate) const ENTRY_BYTES: u64 = 4 << 10;
pub(crate) const MAX_DEPTH: usize = 32;

/// Its JSON form is a stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Node {
    File { content: Content, mode: Mode },
    Folder { children: BTreeMap<String, Node>, mode: Mode },
    Symlink(PathBuf),
}

/// A file's bytes, stored as text wherever they are text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Content {
    Text(String),
    Base64(String),
}

/// Unix permissions. They are put back, but two versions that differ only in them are the same.
#[derive(Clone, Copy, Debug, Default, Eq, Serialize, Deserialize)]
pub(crate) struct Mode(Option<u32>);

/// How much of an entry to read.
#[derive(Clone, Copy)]
pub(crate) enum Take {
    Whole,
    /// A folder as if it were empty.
    Name,
    Nothing,
}

impl PartialEq for Mode {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Content {
    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes)
            .map_or_else(|error| Self::Base64(BASE64_STANDARD.encode(error.as_bytes())), Self::Text)
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        match self {
            Self::Text(text) => text.clone().into_bytes(),
            Self::Base64(code) => BASE64_STANDARD.decode(code).unwrap_or_default(),
        }
    }
}

impl Node {
    pub(crate) fn file(bytes: impl Into<Vec<u8>>) -> Self {
        Self::File { content: Content::new(bytes.into()), mode: Mode::default() }
    }

    /// A file that can be run.
    pub(crate) fn script(bytes: impl Into<Vec<u8>>) -> Self {
        Self::File { content: Content::new(bytes.into()), mode: Mode(Some(0o755)) }
    }

    pub(crate) fn folder(children: impl IntoIterator<Item = (String, Self)>) -> Self {
        Self::Folder { children: children.into_iter().collect(), mode: Mode::default() }
    }

    pub(crate) fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    pub(crate) fn is_executable(&self) -> bool {
        matches!(self, Self::File { mode: Mode(Some(mode)), .. } if mode & 0o111 != 0)
    }

    /// What is at a `/`-separated path in this folder.
    pub(crate) fn get(&self, path: &str) -> Option<&Self> {
        path.split('/').try_fold(self, |node, name| match node {
            Self::Folder { children, .. } => children.get(name),
            _ => None,
        })
    }

    /// Puts or removes what is at a `/`-separated path in this folder. The folders above it come
    /// and go with it.
    pub(crate) fn set(&mut self, path: &str, node: Option<Self>) {
        let Self::Folder { children, .. } = self else { return };
        match (path.split_once('/'), node) {
            (None, Some(node)) => drop(children.insert(path.to_owned(), node)),
            (None, None) => drop(children.remove(path)),
            (Some((name, below)), node) => {
                let folder = children.entry(name.to_owned()).or_insert_with(|| Self::folder([]));
                folder.set(below, node);
                if matches!(folder, Self::Folder { children, .. } if children.is_empty()) {
                    children.remove(name);
                }
            }
        }
    }

    /// The bytes of this file, or of this folder's `SKILL.md`.
    pub(crate) fn source(&self) -> Option<Vec<u8>> {
        match self {
            Self::File { content, .. } => Some(content.bytes()),
            Self::Folder { children, .. } => {
                children.iter().find(|(name, _)| layout::is_skill_file(name))?.1.source()
            }
            Self::Symlink(_) => None,
        }
    }

    /// The same file, or the same folder with another `SKILL.md`.
    pub(crate) fn with_source(mut self, bytes: Vec<u8>) -> Self {
        match &mut self {
            Self::File { content, .. } => *content = Content::new(bytes),
            Self::Folder { children, .. } => {
                let name = children.keys().find(|name| layout::is_skill_file(name)).cloned();
                let name = name.unwrap_or_else(|| "SKILL.md".into());
                let file = children.remove(&name).unwrap_or_else(|| Self::file(""));
                children.insert(name, file.with_source(bytes));
            }
            Self::Symlink(_) => return Self::file(bytes),
        }
        self
    }

    /// Every file and symlink, by its `/`-separated path. A lone file has the empty path.
    pub(crate) fn leaves(&self) -> BTreeMap<String, &Self> {
        let Self::Folder { children, .. } = self else { return [(String::new(), self)].into() };
        let leaves = children.iter().flat_map(|(name, child)| {
            child.leaves().into_iter().map(move |(below, leaf)| (join(name, &below), leaf))
        });
        leaves.collect()
    }

    /// What is at `path`, following no symlink.
    pub(crate) fn read(path: &Path) -> Result<Option<Self>> {
        Self::read_some(path, &mut |_| Take::Whole)
    }

    /// The same, asking `take` about each entry, by its `/`-separated path below `path`.
    pub(crate) fn read_some(
        path: &Path,
        take: &mut dyn FnMut(&str) -> Take,
    ) -> Result<Option<Self>> {
        match fs::symlink_metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            _ => Self::read_within(path, "", take, &mut 0).map(Some),
        }
    }

    fn read_within(
        path: &Path,
        inside: &str,
        take: &mut dyn FnMut(&str) -> Take,
        size: &mut u64,
    ) -> Result<Self> {
        let metadata = fs::symlink_metadata(path).at(path)?;
        let place = path.display();
        let mode = Mode::of(&metadata);
        *size += metadata.len().max(ENTRY_BYTES);
        if *size > MAX_BYTES || inside.split('/').count() > MAX_DEPTH {
            refuse!(
                "{place} takes the skill past what history keeps (64 MiB, 32 folders deep). \
                 Move large files out of its folder."
            );
        }
        if metadata.is_symlink() {
            return Ok(Self::Symlink(fs::read_link(path).at(path)?));
        }
        if metadata.is_file() {
            return Ok(Self::File { content: Content::new(fs::read(path).at(path)?), mode });
        }
        if !metadata.is_dir() {
            refuse!("{place} is no regular file or folder, so it cannot be kept. Move it away.");
        }
        let mut children = BTreeMap::new();
        for entry in fs::read_dir(path).at(path)? {
            let entry = entry.at(path)?;
            let Ok(name) = entry.file_name().into_string() else {
                refuse!("The name of {} is not Unicode. Rename it.", entry.path().display());
            };
            let inside = join(inside, &name);
            let child = match take(&inside) {
                Take::Whole => Self::read_within(&entry.path(), &inside, take, size)?,
                Take::Name => Self::folder([]),
                Take::Nothing => continue,
            };
            children.insert(name, child);
        }
        Ok(Self::Folder { children, mode })
    }

    /// Makes this at `path`, where nothing is yet, and waits until the disk has it. From there it
    /// will be moved to `destination`.
    pub(crate) fn write(&self, path: &Path, destination: &Path) -> Result<()> {
        self.write_all_but_symlinks(path)?;
        for (inside, leaf) in self.leaves() {
            let Self::Symlink(target) = leaf else { continue };
            let link_in = |root: &Path| root.join(&inside).components().collect::<PathBuf>();
            // What it leads to has come with it, or else lies around the destination.
            let is_to_folder = [path, destination].into_iter().any(|root| {
                link_in(root).parent().is_some_and(|folder| folder.join(target).is_dir())
            });
            let link = link_in(path);
            symlink::create(target, &link, is_to_folder).at(&link_in(destination))?;
            sync_folder(link.parent().unwrap_or(path));
        }
        Ok(())
    }

    fn write_all_but_symlinks(&self, path: &Path) -> Result<()> {
        match self {
            Self::File { content, mode } => {
                let mut file = fs::File::create_new(path).at(path)?;
                mode.set(path, 0).at(path)?;
                file.write_all(&content.bytes()).and_then(|()| file.sync_all()).at(path)
            }
            Self::Folder { children, mode } => {
                // A folder that its owner cannot write could not be filled, or moved into place.
                fs::create_dir(path).and_then(|()| mode.set(path, 0o700)).at(path)?;
                for (name, child) in children {
                    child.write_all_but_symlinks(&path.join(name))?;
                }
                sync_folder(path);
                Ok(())
            }
            Self::Symlink(_) => Ok(()),
        }
    }
}

/// Joins two `/`-separated paths, of which either may be empty.
pub(crate) fn join(above: &str, below: &str) -> String {
    let slash = if above.is_empty() || below.is_empty() { "" } else { "/" };
    format!("{above}{slash}{below}")
}

/// Makes a folder's entries survive a power cut, on the systems that can.
pub(crate) fn sync_folder(path: &Path) {
    let _ = fs::File::open(path).and_then(|folder| folder.sync_all());
}

#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;

#[cfg(unix)]
impl Mode {
    fn of(metadata: &fs::Metadata) -> Self {
        Self(Some(metadata.permissions().mode() & 0o777))
    }

    fn set(self, path: &Path, also: u32) -> io::Result<()> {
        self.0.map_or(Ok(()), |mode| {
            fs::set_permissions(path, PermissionsExt::from_mode(mode | also))
        })
    }
}

#[cfg(not(unix))]
impl Mode {
    fn of(_: &fs::Metadata) -> Self {
        Self(None)
    }

    fn set(self, _: &Path, _: u32) -> io::Result<()> {
        Ok(())
    }
}
