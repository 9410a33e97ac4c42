//! A source as a list of files that can be read, be it a folder, an archive or a commit.

pub(crate) mod archive;
pub(crate) mod commit;
pub(crate) mod folder;

use std::collections::BTreeMap;

use crate::{
    error::Result,
    files::{join, split},
};

/// Folders that are no part of any skill, and are not even listed.
const UNLISTED: [&str; 3] = [".git", "node_modules", ".venv"];
/// How many symlinks one path may lead through.
const MAX_HOPS: usize = 16;
/// No system has a longer path for a symlink to hold.
const MAX_TARGET_BYTES: u64 = 4096;

pub(crate) struct Tree {
    /// By `/`-separated path. Folders have no item.
    items: BTreeMap<String, Item>,
    contents: Box<dyn Contents>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    pub(crate) kind: Kind,
    pub(crate) size: u64,
    /// What its [`Contents`] know it by.
    number: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Executable,
    Symlink,
    Submodule,
}

trait Contents {
    /// A file's bytes, or the path that a symlink holds.
    fn read(&self, item: Item) -> Result<Vec<u8>>;
}

impl Tree {
    fn new(mut items: BTreeMap<String, Item>, contents: impl Contents + 'static) -> Self {
        items.retain(|path, _| !path.split('/').any(is_unlisted));
        Self { items, contents: Box::new(contents) }
    }

    pub(crate) fn get(&self, path: &str) -> Option<Item> {
        self.items.get(path).copied()
    }

    pub(crate) fn read(&self, item: Item) -> Result<Vec<u8>> {
        self.contents.read(item)
    }

    /// All that is below a folder, by its path from there.
    pub(crate) fn below(&self, folder: &str) -> impl Iterator<Item = (&str, Item)> + use<'_> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from_there = self.items.range(prefix.clone()..);
        from_there.map_while(move |(path, item)| Some((path.strip_prefix(&prefix)?, *item)))
    }

    /// The path without its symlinks and `..`. There is none if it leaves the tree, or loops.
    pub(crate) fn resolve(&self, path: &str) -> Result<Option<String>> {
        let mut real = String::new();
        let mut ahead: Vec<String> = path.rsplit('/').map(str::to_owned).collect();
        let mut hops = 0;
        while let Some(step) = ahead.pop() {
            let next = match step.as_str() {
                "" | "." => continue,
                ".." if real.is_empty() => return Ok(None),
                ".." => split(&real).0.to_owned(),
                name => join(&real, name),
            };
            let Some(link) = self.get(&next).filter(|item| item.kind == Kind::Symlink) else {
                real = next;
                continue;
            };
            hops += 1;
            if hops > MAX_HOPS || link.size > MAX_TARGET_BYTES {
                return Ok(None);
            }
            let target = String::from_utf8_lossy(&self.read(link)?).into_owned();
            if target.starts_with(['/', '\\']) || target.contains(':') {
                return Ok(None);
            }
            ahead.extend(target.rsplit(['/', '\\']).map(str::to_owned));
        }
        Ok(Some(real))
    }
}

/// Some disks ignore letter case, and dots and spaces at a name's end.
fn is_unlisted(name: &str) -> bool {
    let name = name.trim_end_matches(['.', ' ']);
    UNLISTED.iter().any(|unlisted| name.eq_ignore_ascii_case(unlisted))
}
