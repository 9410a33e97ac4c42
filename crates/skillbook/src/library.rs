//! The handle on the folders that skills are read from.

use std::{cmp::Reverse, path::Path};

use skills_core::{Catalog, Entry, HiddenBy, Layer};

use crate::{Result, Skillbook, Snapshot, catalog::Loaded};

/// The folders that a [`Skillbook`] reads and writes, and trials of the skills in them.
///
/// [`Skillbook::library`] gives it. The skills themselves are in [`Skillbook::catalog`].
#[derive(Clone, Copy, Debug)]
pub struct Library<'a> {
    pub(crate) book: &'a Skillbook,
}

impl Skillbook {
    /// The folders that it reads and writes, and trials of the skills in them.
    pub fn library(&self) -> Library<'_> {
        Library { book: self }
    }
}

impl<'a> Library<'a> {
    /// The folders that are searched for skills, each with its layer. They need not exist.
    pub fn folders(self) -> impl Iterator<Item = (&'a Path, Layer)> {
        self.book.0.sources.folders.iter().map(|source| (source.folder.path(), source.layer))
    }

    /// The folder that new skills are written to.
    pub fn write_folder(self) -> &'a Path {
        self.book.0.sources.write_to.folder.path()
    }

    /// The folder of the disposable files, such as the index. There is none for
    /// [`State::Memory`](crate::State::Memory).
    pub fn cache_dir(self) -> Option<&'a Path> {
        self.book.0.cache_dir.as_deref()
    }

    /// Tells when the skills in the folders change.
    #[cfg(feature = "watch")]
    pub async fn watch(self) -> std::io::Result<skills_loader::Watcher> {
        let sources = self.book.0.sources.folders.iter();
        let folders: Vec<_> = sources.map(|source| source.cached(self.cache_dir())).collect();
        skills_loader::Watcher::start(folders).await
    }

    /// Like [`Skillbook::snapshot`], as a colleague would see the project: without the skills of
    /// the user's own folders, and with those that they shadow.
    pub async fn project_snapshot(self) -> Result<Snapshot> {
        let Loaded { catalog, has_state } = self.book.load_catalog().await;
        self.book.index_apart(without_user_layer(&catalog), has_state).await
    }
}

fn without_user_layer(catalog: &Catalog) -> Catalog {
    let shadowed = catalog.hidden().iter().filter(|hidden| hidden.by == HiddenBy::Shadowing);
    let mut shadowed: Vec<&Entry> = shadowed.map(|hidden| &hidden.entry).collect();
    // Of several with one name, a catalog keeps the first.
    shadowed.sort_by_key(|entry| Reverse(entry.layer));
    let entries = catalog.entries().iter().chain(shadowed);
    entries.filter(|entry| entry.layer != Layer::User).cloned().collect()
}
