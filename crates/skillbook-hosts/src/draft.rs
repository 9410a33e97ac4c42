//! Temporary files beside the file that they will replace, which outlast no later run.
//!
//! A process that is killed cannot remove its draft. It does lose its lock on it, which is how a
//! later one tells an abandoned draft from one that is being written.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use tempfile::NamedTempFile;

const PREFIX: &str = ".tmp-skillbook-";

/// A new draft in `folder`, for its owner only.
pub fn create(folder: &Path) -> io::Result<NamedTempFile> {
    remove_abandoned(folder);
    // The error's own text would name the draft.
    let draft = NamedTempFile::with_prefix_in(PREFIX, folder).map_err(|error| error.kind())?;
    // Where files cannot be locked, no draft is taken for abandoned either.
    let _ = draft.as_file().try_lock();
    Ok(draft)
}

/// Puts a draft in the place of `target`, even while another program is reading that.
///
/// On Windows the draft's own `persist` would then fail, and the standard library's rename does not.
pub fn put_in_place(draft: NamedTempFile, target: &Path) -> io::Result<()> {
    let (_locked, path) = draft.keep()?;
    fs::rename(&path, target).inspect_err(|_| {
        let _ = fs::remove_file(&path);
    })
}

/// What cannot be removed now is left for the next run.
pub(crate) fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_draft = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_file());
        if is_draft && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
