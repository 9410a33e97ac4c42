//! A skill's files on their way in or out.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use skills_core::{
    Files, ResourceError, ResourcePath, Skill, SkillName,
    format::{self, Revision},
    layout,
};

use crate::{
    Error,
    error::{At, Result, refuse},
    folder,
    tree::Node,
};

/// The exact bytes of a Markdown file, or of a whole skill folder.
///
/// Reading and writing one blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle {
    name: Option<String>,
    pub(crate) node: Node,
}

/// The text to start a new skill from, with the recommended sections.
pub fn template(name: &SkillName, description: Option<&str>) -> String {
    let fallback = "Say what this does, then when to use it, in the words of a request.";
    let body = format!("# {name}\n\n{}", include_str!("template.md"));
    format::compose(name, &Revision::new(description.unwrap_or(fallback), body))
}

impl Bundle {
    /// A `SKILL.md` alone.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: None, node: Node::file(bytes) }
    }

    /// Reads a Markdown file, or a skill's folder without its `.git`.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let (real, place) = (fs::canonicalize(path).at(path)?, path.display());
        if !real.is_file() && !folder::is_skill(&real) {
            refuse!("{place} has no SKILL.md. Name one skill's folder, or a Markdown file.");
        }
        let node = Node::read(&real, &[".git"])?.ok_or(io::ErrorKind::NotFound.into()).at(path)?;
        let node = without_symlinks(node, &real, &real)?;
        let source = node.source().unwrap_or_default();
        Skill::parse(SkillName::new("skill")?, &source).map_err(|problem| problem.at(path))?;
        let named = if path.file_name().is_some() { path } else { &real };
        let name = match named.file_name().and_then(|name| name.to_str()) {
            _ if real.is_dir() => named.file_name(),
            Some(name) if layout::is_skill_file(name) => real.parent().and_then(Path::file_name),
            _ => named.file_stem(),
        };
        Ok(Self { name: name.map(|name| name.to_string_lossy().into_owned()), node })
    }

    /// The name that its file or folder gave it.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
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

/// Replaces each symlink by the file that it leads to, which must be inside `root`.
fn without_symlinks(node: Node, path: &Path, root: &Path) -> Result<Node> {
    match node {
        Node::File { .. } => Ok(node),
        Node::Folder { children, mode } => {
            let children = children.into_iter().map(|(name, child)| {
                without_symlinks(child, &path.join(&name), root).map(|child| (name, child))
            });
            Ok(Node::Folder { children: children.collect::<Result<_>>()?, mode })
        }
        Node::Symlink(_) => {
            let is_inside = |real: &PathBuf| real.starts_with(root) && real.is_file();
            let real = fs::canonicalize(path).ok().filter(is_inside);
            match real.map(|real| Node::read(&real, &[])).transpose()?.flatten() {
                Some(file) => Ok(file),
                None => refuse!(
                    "{} is a symlink that leads to no file inside the skill. Replace it by a copy.",
                    path.display()
                ),
            }
        }
    }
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
        let file = self.leaves().get(path.as_str()).and_then(|file| Node::source(file));
        file.ok_or_else(|| ResourceError::NotFound(path.as_str().to_owned()))
    }
}
