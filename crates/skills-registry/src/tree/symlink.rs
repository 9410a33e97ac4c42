//! Makes a symlink again. Windows must be told what kind of thing it leads to.

use std::{io, path::Path};

#[cfg(unix)]
pub(super) fn create(target: &Path, link: &Path, _is_to_folder: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
pub(super) fn create(target: &Path, link: &Path, is_to_folder: bool) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};

    const PRIVILEGE_NOT_HELD: i32 = 1314;

    let made = if is_to_folder { symlink_dir(target, link) } else { symlink_file(target, link) };
    if !made.as_ref().is_err_and(|error| error.raw_os_error() == Some(PRIVILEGE_NOT_HELD)) {
        return made;
    }
    // A junction takes no privilege, and is most likely what this link was.
    if is_to_folder && target.is_absolute() {
        return junction::create(target, link);
    }
    let cause = "Windows lets this user make no symlink; switch its Developer Mode on";
    Err(io::Error::new(io::ErrorKind::PermissionDenied, cause))
}
