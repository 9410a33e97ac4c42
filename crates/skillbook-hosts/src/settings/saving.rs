//! Puts edited settings in their files' place.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use skills_core::Problem;
use tempfile::NamedTempFile;

use super::SettingsFile;
use crate::draft;

const MAX_LINKS: usize = 40;

/// Saves the files that have changed. None is replaced until all can be.
pub(crate) fn save_all(files: &[SettingsFile]) -> Result<(), Problem> {
    let mut drafts = Vec::new();
    for file in files {
        let target = follow_links(&file.path);
        // A run that was killed may have left its draft, even beside a file that is now right.
        draft::remove_abandoned(folder_of(&target));
        if file.is_changed() && file.edited.is_some() {
            let draft =
                write_draft(file, &target).map_err(|error| unwritable(&file.path, &error))?;
            drafts.push((draft, target));
        }
    }
    for (draft, target) in drafts {
        draft::put_in_place(draft, &target).map_err(|error| unwritable(&target, &error))?;
    }
    for file in files.iter().filter(|file| file.is_changed() && file.edited.is_none()) {
        fs::remove_file(&file.path).map_err(|error| unwritable(&file.path, &error))?;
    }
    Ok(())
}

/// The new text, on the disk beside `target`. Dropped, it leaves no trace.
fn write_draft(file: &SettingsFile, target: &Path) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder_of(target))?;
    let mut draft = draft::create(folder_of(target))?;
    if let Ok(old) = fs::metadata(target) {
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(file.byte_order_mark.as_bytes())?;
    draft.write_all(file.text().as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// A dotfile is often a link into a repository, and must stay one. Its target need not exist.
fn follow_links(path: &Path) -> PathBuf {
    let mut target = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&target) else { break };
        target = folder_of(&target).join(next);
    }
    target
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn unwritable(path: &Path, error: &io::Error) -> Problem {
    let cause = format!("cannot write the host's settings: {error}");
    let help = "make it writable, or add by hand what `--dry-run` shows";
    Problem::error("host-settings", cause, help).at(path)
}
