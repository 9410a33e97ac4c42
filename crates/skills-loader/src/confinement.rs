//! Where a symlink may lead.

use std::{
    io,
    path::{Path, PathBuf},
};

use skills_core::Problem;

/// A repository's own records, which hold remotes with their credentials.
pub(crate) const REPOSITORY_MARKS: [&str; 3] = [".git", ".hg", ".jj"];
const MARKDOWN: [&str; 4] = ["md", "markdown", "mdx", "mdc"];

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

    /// Whether `real` is one of the folders themselves.
    pub(crate) fn is_root(&self, real: &Path) -> bool {
        self.0.iter().flatten().any(|root| root == real)
    }

    /// The real path behind `path`, if there is one and it is allowed.
    pub(crate) fn resolve(&self, path: &Path) -> Result<PathBuf, Problem> {
        let real = dunce::canonicalize(path).map_err(|error| unresolved(path, &error).at(path))?;
        let Some(roots) = &self.0 else { return Ok(real) };
        let Some(inside) = roots.iter().find_map(|root| real.strip_prefix(root).ok()) else {
            return Err(escape("outside the folders that it is confined to").at(path));
        };
        if inside.iter().any(|step| REPOSITORY_MARKS.iter().any(|mark| step == *mark)) {
            return Err(escape("into the repository's own records").at(path));
        }
        Ok(real)
    }

    /// Like [`resolve`](Self::resolve), for a file whose text will reach a model.
    ///
    /// A project also holds what its user put there after cloning, such as `.env`.
    pub(crate) fn resolve_markdown(&self, path: &Path) -> Result<PathBuf, Problem> {
        let real = self.resolve(path)?;
        if self.is_open() || is_markdown(&real) {
            return Ok(real);
        }
        Err(escape("to a file that is hidden, or is not Markdown").at(path))
    }
}

fn is_markdown(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let extension = file.extension().unwrap_or_default();
    !name.starts_with('.') && MARKDOWN.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn escape(destination: &str) -> Problem {
    let help = "copy what it points to, or name that folder yourself if you trust it";
    Problem::error("symlink-escape", format!("the link leads {destination}"), help)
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
