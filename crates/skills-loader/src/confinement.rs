//! Where a symlink may lead.

use std::{
    io,
    path::{Path, PathBuf},
};

use skills_core::Problem;

/// The folders that links must end in, by their real paths. The default allows any.
#[derive(Clone, Debug, Default)]
pub(crate) struct Confinement(Option<Vec<PathBuf>>);

impl Confinement {
    /// A root that does not exist admits nothing.
    pub(crate) fn to(roots: &[PathBuf]) -> Self {
        Self(Some(roots.iter().filter_map(|root| dunce::canonicalize(root).ok()).collect()))
    }

    pub(crate) fn is_open(&self) -> bool {
        self.0.is_none()
    }

    /// The real path behind `path`, if there is one and it is allowed.
    pub(crate) fn resolve(&self, path: &Path) -> Result<PathBuf, Problem> {
        let real = dunce::canonicalize(path).map_err(|error| unresolved(path, &error).at(path))?;
        if self.0.as_ref().is_none_or(|roots| roots.iter().any(|root| real.starts_with(root))) {
            return Ok(real);
        }
        let message = "the link leads outside the folders that it is confined to";
        let help = "copy what it points to, or name that folder yourself if you trust it";
        Err(Problem::error("symlink-escape", message, help).at(path))
    }
}

pub(crate) fn symlink_loop() -> Problem {
    Problem::warning("symlink-loop", "the link leads back to itself", "remove it")
}

/// Why a path that may be a link leads nowhere.
pub(crate) fn unresolved(path: &Path, error: &io::Error) -> Problem {
    #[cfg(unix)]
    if rustix::io::Errno::from_io_error(error) == Some(rustix::io::Errno::LOOP) {
        return symlink_loop();
    }
    match (path.read_link(), error.kind()) {
        (Ok(target), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Problem::warning(
            "dead-symlink",
            format!("the link points to {}, which does not exist", target.display()),
            "point it at the right place, or remove it",
        ),
        _ => crate::disk::unreadable(error),
    }
}
