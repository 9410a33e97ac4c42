//! Where skills come from, as a person or a lock file names it.

mod remote;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use percent_encoding::percent_decode_str;
use skills_core::ResourcePath;

pub(crate) use self::remote::Remote;
use crate::error::{At, Result, refuse};

const FORMS: &str = "Name owner/repo, a git URL, a folder, or a .skill or .zip file.";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// A repository at a branch, tag or commit, or else at its default branch.
    Git { remote: Remote, reference: Option<String> },
    /// A folder or an archive, by its absolute path.
    Local(PathBuf),
}

/// A source, and what was said with it about where to look.
#[derive(Debug, PartialEq)]
pub(crate) struct Address {
    pub(crate) source: Source,
    /// The folder to search, which is empty for the top.
    pub(crate) folder: String,
    /// The skill named after an `@`.
    pub(crate) skill: Option<String>,
}

impl Address {
    /// Reads what a person typed. What exists on the disk wins over a repository of that name.
    pub(crate) fn parse(text: &str, working_dir: &Path) -> Result<Self> {
        let text = text.trim();
        let (place, fragment) = text.split_once('#').unwrap_or((text, ""));
        if place.is_empty() {
            refuse!("The source is empty. {FORMS}");
        }
        let whole = working_dir.join(text);
        if whole.exists() && !is_bare_repository(&whole) {
            return Self::local(&whole);
        }
        let path = working_dir.join(place);
        let mut address = if path.is_dir() {
            Self::of_repository(Remote::on_disk(&dunce::canonicalize(&path).at(&path)?)?)
        } else if is_meant_as_path(place) {
            refuse!("There is no folder or file {text}. {FORMS}");
        } else {
            Self::remote(place)?
        };

        let (reference, skill) = match fragment.rsplit_once('@') {
            // A tag such as `tool@1.2.0` is no branch `tool` with a skill `1.2.0`.
            Some((reference, skill)) if !is_version(skill) => (reference, Some(decoded(skill))),
            _ => (fragment, None),
        };
        address.skill = skill.or(address.skill);
        if !reference.is_empty() {
            address.set_reference(&decoded(reference))?;
        }
        Ok(address)
    }

    /// Reads a repository's address, without a `#` part.
    pub(crate) fn remote(text: &str) -> Result<Self> {
        if let Some(path) = text.strip_prefix("gitlab:") {
            return Self::web(&format!("https://gitlab.com/{path}"));
        }
        let short = text.strip_prefix("github:").unwrap_or(text);
        if short.starts_with("github.com/") || short.starts_with("gitlab.com/") {
            Self::web(&format!("https://{short}"))
        } else if short.contains(':') {
            Self::web(text)
        } else {
            Self::shorthand(short)
        }
    }

    pub(crate) fn set_reference(&mut self, name: &str) -> Result<()> {
        // Git would take these for an option, a refspec or an expression.
        let is_special = |c: char| c.is_control() || c.is_whitespace() || ":~^?*[\\".contains(c);
        let is_expression = name.contains("..") || name.contains("@{");
        if name.starts_with(['-', '+']) || name.contains(is_special) || is_expression {
            refuse!("{name:?} cannot be a branch, a tag or a commit. Check what follows the #.");
        }
        if let Source::Git { reference, .. } = &mut self.source {
            *reference = Some(name.to_owned());
        }
        Ok(())
    }

    fn of_repository(remote: Remote) -> Self {
        Self { source: Source::Git { remote, reference: None }, folder: String::new(), skill: None }
    }

    fn local(path: &Path) -> Result<Self> {
        let mut real = dunce::canonicalize(path).at(path)?;
        let name = real.file_name().unwrap_or_default().to_string_lossy();
        if skills_core::layout::is_skill_file(&name) {
            real.pop();
        }
        Ok(Self { source: Source::Local(real), folder: String::new(), skill: None })
    }

    /// `owner/repo`, with a `/path` or an `@skill`.
    fn shorthand(text: &str) -> Result<Self> {
        let mut steps = text.splitn(3, '/');
        let owner = steps.next().unwrap_or_default();
        let rest = steps.next().unwrap_or_default();
        let (repository, skill) = rest.split_once('@').unwrap_or((rest, ""));
        if !is_github_name(owner) || owner.contains('.') || !is_github_name(repository) {
            // What precedes an `@` may be a token.
            let shown = text.rsplit_once('@').map_or(text, |(_, host)| host);
            refuse!("{shown:?} is no folder or file here, and no repository. {FORMS}");
        }
        let mut address = Self::of_repository(Remote::on_github(owner, repository));
        address.folder = folder(steps.next().unwrap_or_default())?;
        address.skill = Some(skill.to_owned()).filter(|skill| !skill.is_empty());
        Ok(address)
    }

    /// A git URL, or the page of a folder or a `SKILL.md` on GitHub or GitLab.
    fn web(text: &str) -> Result<Self> {
        let (remote, page) = Remote::parse(text)?;
        let mut address = Self::of_repository(remote);
        if let Some(page) = page {
            let (reference, path) = page.split_once('/').unwrap_or((&page, ""));
            address.set_reference(&decoded(reference))?;
            address.folder = folder(&decoded(path))?;
        }
        Ok(address)
    }
}

impl Source {
    /// Whether both are one repository, folder or archive, at whatever reference.
    pub(crate) fn is_same_place(&self, other: &Self) -> bool {
        self.place() == other.place()
    }

    /// Its address, without what may differ between two spellings of it.
    pub(crate) fn place(&self) -> String {
        match self {
            Self::Git { remote, .. } => remote.stem().to_owned(),
            Self::Local(path) => path.display().to_string(),
        }
    }

    /// What a skill at its top is called, if its frontmatter does not say.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Git { remote, .. } => remote.name().to_owned(),
            Self::Local(path) => {
                let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
                name.unwrap_or_default().to_string_lossy().into_owned()
            }
        }
    }
}

/// Never shows credentials.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Git { remote, reference: Some(reference) } => write!(f, "{remote}#{reference}"),
            Self::Git { remote, reference: None } => remote.fmt(f),
            Self::Local(path) => path.display().fmt(f),
        }
    }
}

/// The folder in a source that `path` names, or whose `SKILL.md` it names.
pub(crate) fn folder(path: &str) -> Result<String> {
    if path.split('/').all(|step| matches!(step, "" | ".")) {
        return Ok(String::new());
    }
    let Ok(inside) = ResourcePath::new(path) else {
        refuse!("{path:?} leads out of the source. Name a folder inside it.");
    };
    let (above, name) = crate::files::split(inside.as_str());
    Ok(if skills_core::layout::is_skill_file(name) { above } else { inside.as_str() }.to_owned())
}

fn is_bare_repository(path: &Path) -> bool {
    path.join("HEAD").is_file() && path.join("objects").is_dir() && path.join("refs").is_dir()
}

fn is_meant_as_path(text: &str) -> bool {
    let is_archive = !text.contains(':') && (text.ends_with(".zip") || text.ends_with(".skill"));
    let has_drive = text.as_bytes().get(1) == Some(&b':');
    text.starts_with(['.', '/', '\\', '~']) || has_drive || is_archive
}

fn is_github_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    !matches!(name, "" | "." | "..") && !name.starts_with('-') && name.chars().all(is_allowed)
}

fn is_version(text: &str) -> bool {
    text.contains('.') && text.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests;
