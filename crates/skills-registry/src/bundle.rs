//! A skill's files on their way in or out.

mod archive;
mod folder;
pub(crate) mod sift;

use std::{fs, io, path::Path};

use skills_core::{
    Files, ResourceError, ResourcePath, Skill, SkillName,
    format::{self, Revision},
    layout,
    platform::Platform,
    template,
};

use self::sift::BundleFilter;
pub use self::sift::{LeftOut, Omission};
use crate::{
    Error,
    draft::rules,
    error::{At, Result, refuse},
    folder::is_skill,
    tree::Node,
};

/// The exact bytes of a Markdown file, or of a whole skill folder.
///
/// Reading and writing one blocks.
#[derive(Clone, Debug, Eq)]
pub struct Bundle {
    name: Option<String>,
    pub(crate) node: Node,
    left_out: Vec<LeftOut>,
}

/// What was left out of a bundle is no part of it.
impl PartialEq for Bundle {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.node == other.node
    }
}

/// The text to start a new skill from, with the recommended sections.
pub fn template(name: &SkillName, description: Option<&str>) -> String {
    let body = format!("# {name}\n\n{}", template::BODY);
    format::compose(name, &Revision::new(description.unwrap_or(template::DESCRIPTION), body))
}

impl Bundle {
    /// A `SKILL.md` alone.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: None, node: Node::file(bytes), left_out: Vec::new() }
    }

    /// Reads a Markdown file, a skill's folder, or a `.skill` or `.zip` archive of one.
    ///
    /// Hidden files, dependency folders and secrets are [left out](Self::left_out).
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::read_keeping(path, &[])
    }

    /// As [`read`](Self::read), but leaves nothing out at or below these paths in the skill.
    pub fn read_keeping(path: &Path, paths: &[String]) -> Result<Self, Error> {
        let real = dunce::canonicalize(path).at(path)?;
        if !real.is_file() && !is_skill(&real) {
            refuse!(
                "{} has no SKILL.md. Name one skill's folder, its archive, or a Markdown file.",
                path.display()
            );
        }
        let mut wanted = Vec::new();
        for path in paths {
            let inside = ResourcePath::new(path).map_err(|e| Error::Refused(format!("{e}.")))?;
            wanted.push(inside.as_str().to_owned());
        }
        let mut filter = BundleFilter::new(&wanted);
        let (mut node, packed_name) = if real.is_dir() {
            (folder::read(&real, &mut filter)?, None)
        } else if archive::is_archive(path) {
            archive::read(path, &mut filter)?
        } else {
            (Node::read(&real)?.ok_or(io::ErrorKind::NotFound.into()).at(path)?, None)
        };
        if node.is_folder() {
            filter.remove_secrets(&mut node);
        }
        if let Some(missing) = wanted.iter().find(|path| node.get(path).is_none()) {
            refuse!("{} has no {missing:?} to keep. Check the path.", path.display());
        }
        let source = node.source().unwrap_or_default();
        Skill::parse(SkillName::new("skill")?, &source).map_err(|problem| problem.at(path))?;
        let name = packed_name.or_else(|| name_of(path, &real));
        Ok(Self { name, node, left_out: filter.into_left_out() })
    }

    /// The name that its file or folder gave it.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// What lay in its folder or archive, and is not in the bundle.
    pub fn left_out(&self) -> &[LeftOut] {
        &self.left_out
    }

    /// Whether it has a bundled file at this `/`-separated path.
    pub fn has(&self, path: &str) -> bool {
        self.node.get(path).is_some()
    }

    /// Copies a skill out, byte for byte.
    ///
    /// A path that ends in a slash, or is a folder, gets `SKILL.md` and the resources, and must be
    /// empty or new. Any other path gets the Markdown alone.
    pub fn export(skill: &Skill, path: &Path) -> Result<(), Error> {
        let source = skill.source().at(skill.path().unwrap_or(path))?;
        if !path.is_dir() && !path.to_string_lossy().ends_with(std::path::is_separator) {
            return fs::write(path, source).at(path);
        }
        if fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some()) {
            refuse!("{} is not empty. Name a new folder, or a file.", path.display());
        }
        let mut files = vec![("SKILL.md".to_owned(), source)];
        for name in skill.resources() {
            rules::check_path(Platform::CURRENT, &name)?;
            let bytes = skill.resource(&name).map_err(|e| Error::Refused(format!("{e}.")))?;
            files.push((name, bytes));
        }
        for (name, bytes) in files {
            let file = path.join(&name);
            fs::create_dir_all(file.parent().unwrap_or(path)).at(path)?;
            fs::write(&file, bytes).at(&file)?;
            // Scripts stay executable.
            let original = skill.path().and_then(|own| own.with_file_name(&name).metadata().ok());
            if let Some(original) = original {
                fs::set_permissions(&file, original.permissions()).at(&file)?;
            }
        }
        Ok(())
    }
}

/// The name of the folder that was given, or that holds `SKILL.md`, or else the file's stem.
fn name_of(given: &Path, real: &Path) -> Option<String> {
    let named = if given.file_name().is_some() { given } else { real };
    let name = match named.file_name().and_then(|name| name.to_str()) {
        _ if real.is_dir() => named.file_name(),
        Some(name) if layout::is_skill_file(name) => real.parent().and_then(Path::file_name),
        _ => named.file_stem(),
    };
    name.map(|name| name.to_string_lossy().into_owned())
}

/// The files of a skill that lives in the store.
impl Files for Node {
    fn source(&self, _: &Skill) -> io::Result<Vec<u8>> {
        Node::source(self).ok_or(io::ErrorKind::NotFound.into())
    }

    fn resources(&self, _: &Skill) -> Vec<String> {
        let is_resource = |path: &String| !path.is_empty() && !layout::is_skill_file(path);
        self.leaves().into_keys().filter(is_resource).collect()
    }

    fn resource(&self, _: &Skill, path: &ResourcePath) -> Result<Vec<u8>, ResourceError> {
        let file = self.get(path.as_str()).filter(|it| !it.is_folder());
        file.and_then(Node::source).ok_or_else(|| ResourceError::NotFound(path.as_str().to_owned()))
    }
}
