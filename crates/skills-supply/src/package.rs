//! One skill's files, as they are read from a source.

use std::collections::BTreeSet;

use skills_core::{ResourcePath, text};

use crate::{
    error::{Result, refuse},
    files::{File, Files, is_omitted_by_npm, join, split, within},
    tree::{Item, Kind, Tree},
    version::{self, LineEnds, Version},
};

// With these, a skill always fits in what history can keep.
const MAX_BYTES: u64 = 32 << 20;
const MAX_FILES: usize = 5_000;
const MAX_DEPTH: usize = 30;

/// What a tool left in the author's folder. Compiled Python would also run without being vetted.
const LEFTOVERS: [&str; 4] = ["__pycache__", "__pypackages__", ".DS_Store", "Thumbs.db"];
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

#[derive(Clone, Debug, Default)]
pub(crate) struct Package {
    /// With those that are hashed but not installed.
    files: Files,
    /// The files that are copies of what a symlink leads to.
    linked: BTreeSet<String>,
    /// What a person should know of the files that it lacks.
    pub(crate) notes: Vec<String>,
}

struct Reader<'a> {
    tree: &'a Tree,
    package: Package,
    /// The folders being read, from the skill's own to the latest that a symlink led to.
    entered: Vec<String>,
    count: usize,
    size: u64,
}

impl Package {
    pub(crate) fn of(files: Files) -> Self {
        Self { files, ..Self::default() }
    }

    /// Reads the skill in `folder`. A symlink that stays in the source becomes a copy.
    pub(crate) fn read(tree: &Tree, folder: &str) -> Result<Self> {
        let mut reader = Reader::new(tree);
        reader.read_folder(folder, "")?;
        Ok(reader.package)
    }

    /// Reads an installed skill: its regular files, of the kinds that are installed.
    pub(crate) fn read_installed(tree: &Tree) -> Result<Files> {
        let mut reader = Reader::new(tree);
        for (path, item) in tree.below("") {
            if item.kind != Kind::Symlink && is_installed(path) {
                reader.read_item(path, path, item)?;
            }
        }
        Ok(reader.package.files)
    }

    /// What the source had when `installed` was copied from it, supposing that nobody has edited
    /// the copy. That lacks some files, which are taken from this version.
    pub(crate) fn source_of(&self, installed: &Files) -> Self {
        let mut files = installed.clone();
        for (path, file) in &self.files {
            if !is_installed(path) || is_omitted_by_npm(path) {
                files.entry(path.clone()).or_insert_with(|| file.clone());
            }
        }
        Self { files, linked: self.linked.clone(), notes: Vec::new() }
    }

    /// The files to install.
    pub(crate) fn files(&self) -> Files {
        let mut files = self.files.clone();
        files.retain(|path, _| is_installed(path));
        files
    }

    pub(crate) fn version(&self) -> Version {
        self.version_with(LineEnds::AsTheyAre)
    }

    /// Whether this is the version that a lock names.
    pub(crate) fn is(&self, locked: &Version) -> bool {
        LineEnds::ALL.into_iter().map(|line_ends| self.version_with(line_ends)).any(|version| {
            // The npm program writes no hash of linked files.
            let links_agree =
                locked.linked_hash.is_none() || locked.linked_hash == version.linked_hash;
            version.hash == locked.hash && links_agree
        })
    }

    fn version_with(&self, line_ends: LineEnds) -> Version {
        let all = self.files.iter().map(|(path, file)| (path.as_str(), file.bytes.as_slice()));
        let (linked, own): (Vec<_>, Vec<_>) =
            all.partition(|(path, _)| self.linked.contains(*path));
        let linked_hash = (!linked.is_empty()).then(|| version::hash(linked, line_ends));
        Version { hash: version::hash(own, line_ends), linked_hash }
    }
}

impl<'a> Reader<'a> {
    fn new(tree: &'a Tree) -> Self {
        Self { tree, package: Package::default(), entered: Vec::new(), count: 0, size: 0 }
    }

    /// Reads the tree's `folder` into the skill's folder `to`.
    fn read_folder(&mut self, folder: &str, to: &str) -> Result<()> {
        self.entered.push(folder.to_owned());
        for (below, item) in self.tree.below(folder) {
            self.read_item(&join(folder, below), &join(to, below), item)?;
        }
        self.entered.pop();
        Ok(())
    }

    /// Reads the item at the tree's path `from` to the skill's `path`.
    fn read_item(&mut self, from: &str, path: &str, item: Item) -> Result<()> {
        self.admit(path, item)?;
        match item.kind {
            Kind::Submodule => self.note(path, "is a submodule, and is left out"),
            Kind::Symlink => self.follow(from, path)?,
            Kind::File | Kind::Executable => {
                let bytes = self.tree.read(item)?;
                if bytes.starts_with(LFS_POINTER) {
                    self.note(path, "is kept in Git LFS, and only its pointer is fetched");
                }
                if is_secret(path) {
                    self.note(path, "may hold its author's secrets, and is left out");
                }
                if self.entered.len() > 1 {
                    self.package.linked.insert(path.to_owned());
                }
                let is_executable = item.kind == Kind::Executable;
                self.package.files.insert(path.to_owned(), File { bytes, is_executable });
            }
        }
        Ok(())
    }

    fn follow(&mut self, link: &str, path: &str) -> Result<()> {
        let Some(target) = self.tree.resolve(link)? else {
            self.note(path, "is a symlink that leads out of the source, and is left out");
            return Ok(());
        };
        let holds = |place: &str| within(&target, place).is_some();
        if holds(link) || self.entered.iter().any(|folder| holds(folder)) {
            self.note(path, "is a symlink to a folder that holds it, and is left out");
        } else if is_secret(&target) {
            self.note(path, "is a symlink to a file of secrets, and is left out");
        } else if let Some(item) = self.tree.get(&target) {
            self.read_item(&target, path, item)?;
            if item.kind != Kind::Submodule {
                self.package.linked.insert(path.to_owned());
            }
        } else if self.tree.below(&target).next().is_some() {
            self.read_folder(&target, path)?;
        } else {
            self.note(path, "is a symlink to nothing, and is left out");
        }
        Ok(())
    }

    /// Holds an item to the limits, before it is read.
    fn admit(&mut self, path: &str, item: Item) -> Result<()> {
        self.count += 1;
        self.size = self.size.saturating_add(item.size);
        let name = text::shorten(path, 200);
        if !ResourcePath::new(path).is_ok_and(|plain| plain.as_str() == path) {
            refuse!("On some systems, {name:?} would lie outside the skill's folder. Rename it.");
        }
        if path.split('/').count() > MAX_DEPTH {
            refuse!("{name:?} is past the limit of {MAX_DEPTH} folders deep. Move it up.");
        }
        if self.count > MAX_FILES {
            refuse!("{name:?} takes the skill past the limit of 5,000 files. Remove some.");
        }
        if self.size > MAX_BYTES {
            refuse!("{name:?} takes the skill past the limit of 32 MiB. Remove large files.");
        }
        Ok(())
    }

    fn note(&mut self, path: &str, what: &str) {
        self.package.notes.push(format!("{path} {what}."));
    }
}

fn is_installed(path: &str) -> bool {
    !is_secret(path) && !path.split('/').any(|name| LEFTOVERS.contains(&name))
}

fn is_secret(path: &str) -> bool {
    matches!(split(path).1, ".env" | ".env.local")
}
