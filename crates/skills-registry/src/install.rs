//! Skills from elsewhere, and the lock file that names them, as one change.

use std::path::PathBuf;

/// What [`Action::Install`](crate::Action::Install) writes, all or nothing.
///
/// Each file comes with the content that it was seen to have. If it has another by now, the whole
/// change is refused, so that an edit made during a preview is never overwritten.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct Install {
    pub(crate) skills: Vec<(String, Vec<FileEdit>)>,
    pub(crate) deletions: Vec<String>,
    pub(crate) lock: Option<LockEdit>,
}

/// One file of a skill, before and after an [`Install`]. `None` stands for no file.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct FileEdit {
    /// Its `/`-separated path in the skill's folder.
    pub path: String,
    /// The content that it must still have.
    pub before: Option<Vec<u8>>,
    /// The content that it gets.
    pub after: Option<Vec<u8>>,
    /// Whether it can be run afterwards.
    pub is_executable: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct LockEdit {
    pub(crate) path: PathBuf,
    pub(crate) before: Option<Vec<u8>>,
    pub(crate) after: Vec<u8>,
}

impl Install {
    /// Creates or changes the skill at a `/`-separated path in the write folder. Its other files
    /// stay as they are, and with no edits it is only named in history.
    pub fn skill(&mut self, folder: impl Into<String>, edits: Vec<FileEdit>) {
        self.skills.push((folder.into(), edits));
    }

    /// Archives a skill, as [`Action::Delete`](crate::Action::Delete) does.
    pub fn delete(&mut self, name: impl Into<String>) {
        self.deletions.push(name.into());
    }

    /// Writes the lock file, which may lie outside the write folder but on the same file system.
    pub fn lock(&mut self, path: impl Into<PathBuf>, before: Option<Vec<u8>>, after: Vec<u8>) {
        self.lock = Some(LockEdit { path: path.into(), before, after });
    }
}
