//! One model's place in a cache that is laid out as Hugging Face's own clients do it.
//!
//! `refs/main` names a commit, `snapshots/COMMIT` holds its files, and `.no_exist/COMMIT` marks
//! those that it lacks. A snapshot may link to its files or, as here and on Windows, hold them.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use super::pinned::Pinned;
use crate::embeddings::{
    EmbeddingError,
    folder::{CONFIG, OPTIONAL, TOKENIZER, WEIGHTS},
};

/// The revision that a hub serves if it is asked for none.
pub(super) const MAIN: &str = "main";

pub(super) struct Repository<'a> {
    cache: &'a Path,
    /// `OWNER/MODEL`.
    pub(super) name: &'a str,
    /// The commit that was named, or that the model is pinned to.
    pub(super) commit: Option<&'a str>,
    pub(super) pinned: Option<&'static Pinned>,
    has_named_commit: bool,
}

impl<'a> Repository<'a> {
    /// `given` is `OWNER/MODEL` or `OWNER/MODEL@COMMIT`.
    pub(super) fn new(cache: &'a Path, given: &'a str) -> Result<Self, EmbeddingError> {
        let (name, named_commit) = match given.split_once('@') {
            Some((name, commit)) => (name, Some(commit)),
            None => (given, None),
        };
        let is_name = name.split_once('/').is_some_and(|(a, b)| is_plain(a) && is_plain(b));
        if !is_name || !named_commit.is_none_or(is_commit) {
            return Err(EmbeddingError::Name(given.to_owned()));
        }
        let pinned = Pinned::of(name).filter(|pin| named_commit.is_none_or(|c| c == pin.commit));
        let commit = named_commit.or(pinned.map(|pinned| pinned.commit));
        Ok(Self { cache, name, commit, pinned, has_named_commit: named_commit.is_some() })
    }

    /// The folder that holds all of the model, if there is one.
    pub(super) fn complete(&self) -> Option<PathBuf> {
        // Where release 0.1.0 kept a download, which appeared only when it was whole.
        let earlier = self.cache.join(self.name.replace('/', "--"));
        if !self.has_named_commit && earlier.is_dir() {
            return Some(earlier);
        }
        let revision = self.revision()?;
        let mut files = [CONFIG, TOKENIZER, WEIGHTS].into_iter().chain(OPTIONAL);
        files.all(|file| self.knows(&revision, file)).then(|| self.snapshot(&revision))
    }

    /// The revision that is meant, if that can be told without asking the hub.
    pub(super) fn revision(&self) -> Option<String> {
        if let Some(commit) = self.commit {
            return Some(commit.to_owned());
        }
        let noted = fs::read_to_string(self.main_ref()).ok()?;
        Some(noted.trim().to_owned()).filter(|noted| is_commit(noted) || noted == MAIN)
    }

    /// Whether the file is here, or is known not to exist. Another client may have fetched only
    /// some, and a model without its settings would give other vectors.
    fn knows(&self, revision: &str, file: &str) -> bool {
        let found = fs::metadata(self.snapshot(revision).join(file));
        match self.pinned.and_then(|pinned| pinned.file(file)) {
            Some((size, _)) => found.is_ok_and(|found| found.len() == size),
            None if found.is_ok() => true,
            None => OPTIONAL.contains(&file) && self.absence_mark(revision, file).exists(),
        }
    }

    pub(super) fn snapshot(&self, revision: &str) -> PathBuf {
        self.folder().join("snapshots").join(revision)
    }

    /// Where files wait until the model is whole. A later run goes on with them.
    pub(super) fn staging(&self, revision: &str) -> PathBuf {
        self.folder().join(format!(".incomplete-{revision}"))
    }

    pub(super) fn absence_mark(&self, revision: &str, file: &str) -> PathBuf {
        self.folder().join(".no_exist").join(revision).join(file)
    }

    pub(super) fn main_ref(&self) -> PathBuf {
        self.folder().join("refs").join(MAIN)
    }

    /// Waits until no other process downloads this model, and keeps them out until it is dropped.
    pub(super) fn lock(&self) -> io::Result<File> {
        let folder = self.cache.join(".locks").join(self.folder_name());
        fs::create_dir_all(&folder)?;
        let file = File::create(folder.join("skillbook.lock"))?;
        // Some network drives have no locks. Two downloads at once then fail their checks.
        let _ = file.lock();
        Ok(file)
    }

    /// Removes the model's folder if nothing is in it, since other clients would call it corrupt.
    pub(super) fn remove_if_empty(&self) {
        let _ = fs::remove_dir(self.folder());
    }

    fn folder(&self) -> PathBuf {
        self.cache.join(self.folder_name())
    }

    fn folder_name(&self) -> String {
        format!("models--{}", self.name.replace('/', "--"))
    }
}

pub(super) fn is_commit(text: &str) -> bool {
    text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_plain(part: &str) -> bool {
    part.starts_with(|c: char| c.is_ascii_alphanumeric())
        && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}
