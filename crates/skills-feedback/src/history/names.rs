//! Tells which of today's skills a past load meant.

use std::{collections::HashMap, ffi::OsString, path::Path};

use skills_core::{Catalog, Entry, HiddenBy};

use super::Route;

/// A catalog, with its skills by the names of their folders.
pub(super) struct Names {
    catalog: Catalog,
    by_folder: HashMap<OsString, Vec<Entry>>,
}

impl Names {
    pub(super) fn new(catalog: Catalog) -> Self {
        let mut by_folder = HashMap::<_, Vec<_>>::new();
        for entry in catalog.entries().iter().chain(disabled(&catalog)) {
            if let Some(folder) = entry.path().and_then(folder_name) {
                by_folder.entry(folder).or_default().push(entry.clone());
            }
        }
        Self { catalog, by_folder }
    }

    /// No typo is forgiven, since a guess would be learned as the truth.
    pub(super) fn find(&self, route: &Route) -> Option<&Entry> {
        match route {
            Route::Named(name) | Route::Served(name) => self.named(name),
            Route::File(path) => self.at(path),
        }
    }

    pub(super) fn named(&self, name: &str) -> Option<&Entry> {
        let name = name.trim().trim_start_matches(['/', '$']);
        let among_disabled = || disabled(&self.catalog).find(|entry| entry.name() == name);
        // A host also takes a plugin's skill by the name of its folder alone.
        let in_plugin = || self.only_in_folder(name.into()).filter(|it| it.name().contains(':'));
        self.catalog.resolve(name).or_else(among_disabled).or_else(in_plugin)
    }

    fn at(&self, path: &Path) -> Option<&Entry> {
        let folder = folder_name(path)?;
        let namesakes = self.by_folder.get(&folder)?;
        if let Some(entry) = namesakes.iter().find(|entry| entry.path() == Some(path)) {
            return Some(entry);
        }
        // Installers copy a skill into each host's folder, and a plugin's folder has its version.
        let is_installed = path.iter().any(|step| step == "skills");
        let copied = || self.catalog.get(folder.to_str()?).or(self.only_in_folder(folder.clone()));
        is_installed.then(copied)?
    }

    fn only_in_folder(&self, folder: OsString) -> Option<&Entry> {
        match self.by_folder.get(&folder)?.as_slice() {
            [only] => Some(only),
            _ => None,
        }
    }
}

/// A disabled skill has a past too, for when it is back.
fn disabled(catalog: &Catalog) -> impl Iterator<Item = &Entry> {
    let hidden = catalog.hidden().iter().filter(|hidden| hidden.by == HiddenBy::Disabling);
    hidden.map(|hidden| &hidden.entry)
}

fn folder_name(file: &Path) -> Option<OsString> {
    Some(file.parent()?.file_name()?.to_owned())
}
