//! Reads and replaces single files, within the limits.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use skills_core::{
    Problem,
    format::{self, MAX_FILE_BYTES},
};

/// Why a file was not read.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("it is not a regular file")]
    NotRegular,
    #[error("it has {0} bytes, and the limit is 4 MiB")]
    TooLarge(u64),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The bytes of a regular file of at most 4 MiB. Nothing else is opened.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, ReadError> {
    let metadata = fs::metadata(path)?;
    admit(metadata.is_file(), metadata.len())?;
    read_admitted(open(path)?, metadata.len())
}

pub(crate) fn admit(is_file: bool, size: u64) -> Result<(), ReadError> {
    match size {
        _ if !is_file => Err(ReadError::NotRegular),
        size if size > MAX_FILE_BYTES as u64 => Err(ReadError::TooLarge(size)),
        _ => Ok(()),
    }
}

/// Does not wait, even if a pipe has taken the file's place since it was admitted.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        rustix::fs::OFlags::NONBLOCK.bits().cast_signed(),
    );
    options.read(true).open(path)
}

/// Reads a file that had `size` bytes when it was admitted, and may have grown since.
pub(crate) fn read_admitted(file: File, size: u64) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    admit(true, bytes.len() as u64)?;
    Ok(bytes)
}

/// Replaces a file in one step, keeping its permissions and owner.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let metadata = fs::metadata(path)?;
    if metadata.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away. For anyone else it becomes theirs, as in an editor.
        _ = fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    file.as_file().set_permissions(metadata.permissions())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// The path from the file system's root, with its links left as they are.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).as_deref().unwrap_or(path).components().collect()
}

/// The name of a folder, even where its path ends in `..`.
pub(crate) fn folder_name(path: &Path) -> String {
    let name = |path: &Path| Some(path.file_name()?.to_string_lossy().into_owned());
    name(path).or_else(|| name(&dunce::canonicalize(path).ok()?)).unwrap_or_default()
}

pub(crate) fn unreadable(error: &io::Error) -> Problem {
    Problem::error("unreadable", format!("it cannot be read: {error}"), "check its permissions")
}

impl From<ReadError> for Problem {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::NotRegular => Self::error(
                "not-a-file",
                "it is a folder, pipe, socket or device, not a regular file",
                "put a Markdown file in its place",
            ),
            ReadError::TooLarge(size) => format::too_large(size),
            ReadError::Io(error) => unreadable(&error),
        }
    }
}
