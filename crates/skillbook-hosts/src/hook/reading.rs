//! Finds the skills among the files that a model read.

use std::path::{Path, PathBuf};

use skills_core::{Catalog, Entry, layout};

use crate::view::is_copy;

/// Whether the catalog is worth loading for this file. Most files that a model reads are code.
pub(super) fn may_be_skill(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    layout::is_skill_file(&name) || layout::flat_skill_name(&name).is_some()
}

/// The skills that these files are, or are copies of. This blocks.
pub(super) fn skills_among(catalog: &Catalog, files: &[PathBuf]) -> Vec<Entry> {
    let mut read = Vec::new();
    for entry in catalog.entries().iter().filter(|entry| !entry.meta().user_only) {
        let Some(own) = entry.path() else { continue };
        // Reading the file once for every skill would be slow.
        if files.iter().any(|file| skill_name(file) == skill_name(own) && is_copy(entry, file)) {
            read.push(entry.clone());
        }
    }
    read
}

/// The name of a skill's folder, or that of a flat skill's file.
fn skill_name(file: &Path) -> Option<&std::ffi::OsStr> {
    let name = file.file_name()?;
    if layout::is_skill_file(name.to_str()?) { file.parent()?.file_name() } else { Some(name) }
}
