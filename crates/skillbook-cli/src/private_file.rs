//! A file of people's data: for its owner only, and never there in part.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// A draft that takes its name once it is [kept](Self::keep), and is removed if dropped.
pub(crate) struct PrivateFile {
    draft: NamedTempFile,
    path: PathBuf,
    may_replace: bool,
}

impl PrivateFile {
    pub(crate) fn create(path: &Path, may_replace: bool) -> Result<Self> {
        let name = path.display();
        if let Ok(existing) = path.symlink_metadata() {
            ensure!(existing.is_file(), "{name} is not a regular file; name one, or - for stdout");
            ensure!(may_replace, "{name} exists; name another file, or replace it with --force");
            ensure!(!is_database(path), "{name} is a database; name another file");
        }
        let folder =
            path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        ensure!(folder.is_dir(), "cannot write {name}: its folder does not exist");
        let draft = skillbook_hosts::draft::create(folder)
            .with_context(|| format!("cannot write {name}"))?;
        Ok(Self { draft, path: path.to_owned(), may_replace })
    }

    pub(crate) fn handle(&self) -> io::Result<File> {
        self.draft.as_file().try_clone()
    }

    pub(crate) fn keep(self) -> Result<()> {
        let Self { draft, path, may_replace } = self;
        draft.as_file().sync_all()?;
        let kept = if may_replace {
            skillbook_hosts::draft::put_in_place(draft, &path)
        } else {
            draft.persist_noclobber(&path).map(drop).map_err(io::Error::from)
        };
        kept.with_context(|| format!("cannot write {}", path.display()))
    }
}

/// An export must never take the place of the state that it came from.
fn is_database(path: &Path) -> bool {
    let mut start = [0; 16];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"SQLite format 3\0"
}
