//! What a scan saw, kept so that the next one need only look for changes.

use std::{fs, io, mem, path::Path, sync::Arc};

use serde::{Deserialize, Serialize, Serializer};
use skills_core::{Digest, Meta, Problem, Skill, layout};

use super::stamp::Stamp;

/// A directory, or a link that may lead to one.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Dir {
    pub(super) name: Box<str>,
    pub(super) is_link: bool,
    /// What `files` and `dirs` hold for. Without one, they must be listed again.
    pub(super) stamp: Option<Stamp>,
    /// Its `SKILL.md`, or in a root that has none its flat skills, by name.
    pub(super) files: Box<[SkillFile]>,
    /// What is searched below it, by name. In the cache, each has a record of its own.
    #[serde(skip)]
    pub(super) dirs: Box<[Dir]>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct SkillFile {
    pub(super) name: Box<str>,
    pub(super) is_link: bool,
    /// What `content` and `problems` hold for. Without one, the file must be read again.
    pub(super) stamp: Option<Stamp>,
    pub(super) content: Option<Content>,
    /// Without their path.
    pub(super) problems: Box<[Problem]>,
}

/// A skill as the cache has it, until a walk has made a [`Skill`] of it.
#[derive(Debug, Deserialize)]
#[serde(from = "Box<(Meta, Digest)>")]
pub(super) enum Content {
    Stored(Box<(Meta, Digest)>),
    Live(Arc<Skill>),
}

impl From<Box<(Meta, Digest)>> for Content {
    fn from(stored: Box<(Meta, Digest)>) -> Self {
        Self::Stored(stored)
    }
}

impl Serialize for Content {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Stored(stored) => stored.serialize(serializer),
            Self::Live(skill) => (skill.meta(), skill.digest()).serialize(serializer),
        }
    }
}

impl Dir {
    /// Lists the directory anew, and keeps what is known of the entries that are still there.
    ///
    /// Gives a problem for each entry that might hold a skill but has no usable name.
    pub(super) fn relist(&mut self, path: &Path, is_root: bool) -> io::Result<Vec<Problem>> {
        let mut old_files = mem::take(&mut self.files);
        let mut old_dirs = mem::take(&mut self.dirs);
        let mut entries = Vec::new();
        let mut problems = Vec::new();
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            // An entry can vanish between the two calls.
            let Ok(kind) = entry.file_type() else { continue };
            match entry.file_name().into_string() {
                Ok(name) => entries.push((name.into_boxed_str(), kind)),
                Err(name) => {
                    let is_flat = layout::flat_skill_name(&name.to_string_lossy()).is_some();
                    if !kind.is_file() || (is_root && is_flat) {
                        let message = "the name is not valid Unicode";
                        let problem = Problem::error("invalid-name", message, "rename it");
                        problems.push(problem.at(entry.path()));
                    }
                }
            }
        }
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));

        let own = entries.iter().position(|(name, _)| layout::is_skill_file(name));
        let mut files = Vec::new();
        let mut dirs = Vec::new();
        for (at, (name, kind)) in entries.into_iter().enumerate() {
            let is_link = kind.is_symlink();
            let is_flat = is_root
                && own.is_none()
                && !kind.is_dir()
                && layout::flat_skill_name(&name).is_some();
            let is_support = own.is_some() && layout::is_support_folder(&name);
            if own == Some(at) || is_flat {
                let known = old_files.binary_search_by(|file| file.name.cmp(&name));
                let file = known.map(|at| old_files[at].take()).unwrap_or_default();
                files.push(SkillFile { name, is_link, ..file });
            } else if (kind.is_dir() || is_link) && !is_support && !layout::is_skipped_folder(&name)
            {
                let known = old_dirs.binary_search_by(|dir| dir.name.cmp(&name));
                let dir = known.map(|at| old_dirs[at].take()).unwrap_or_default();
                dirs.push(Self { name, is_link, ..dir });
            }
        }
        self.files = files.into();
        self.dirs = dirs.into();
        Ok(problems)
    }

    /// Leaves the name, so that the list stays sorted.
    fn take(&mut self) -> Self {
        let files = mem::take(&mut self.files);
        let dirs = mem::take(&mut self.dirs);
        Self { stamp: self.stamp, files, dirs, ..Self::default() }
    }
}

impl SkillFile {
    /// Leaves the name, so that the list stays sorted.
    fn take(&mut self) -> Self {
        let content = self.content.take();
        let problems = mem::take(&mut self.problems);
        Self { stamp: self.stamp, content, problems, ..Self::default() }
    }
}
