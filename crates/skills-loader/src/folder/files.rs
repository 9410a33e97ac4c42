//! Serves the text and the resources of skills on disk.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use skills_core::{Files, Problem, ResourceError, ResourcePath, Scan, Skill, SkillName, layout};
use walkdir::{DirEntry, WalkDir};

use super::MAX_DEPTH;
use crate::{
    confinement::Confinement,
    disk::{self, ReadError},
};

/// Checks the confinement on every call, since a link can appear after the scan.
#[derive(Debug, Default)]
pub(super) struct OnDisk(pub(super) Confinement);

impl OnDisk {
    /// The real path of the skill's own folder. A flat skill has none.
    fn folder(&self, skill: &Skill) -> Option<PathBuf> {
        let file = skill.path().filter(|path| has_folder(path))?;
        let folder = file.parent()?;
        let real = self.0.resolve(folder).ok()?;
        // A clone must not turn the whole project, with its untracked files, into one skill's.
        (!self.0.is_root(&real)).then_some(real)
    }
}

impl Files for OnDisk {
    fn source(&self, skill: &Skill) -> io::Result<Vec<u8>> {
        let path = skill.path().ok_or(io::ErrorKind::NotFound)?;
        if !self.0.is_open() && path.exists() {
            self.0.resolve_markdown(path).map_err(io::Error::other)?;
        }
        disk::read(path).map_err(|error| match error {
            ReadError::Io(error) => error,
            refusal => io::Error::other(refusal),
        })
    }

    fn resources(&self, skill: &Skill) -> Vec<String> {
        let Some(folder) = self.folder(skill) else { return Vec::new() };
        let is_shown = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_own = entry.depth() == 1 && layout::is_skill_file(&name);
            let is_secret = !entry.file_type().is_dir() && layout::is_secret_file(&name);
            entry.depth() == 0 || !(is_own || is_secret || layout::is_skipped_folder(&name))
        };
        let is_served = |entry: &DirEntry| {
            let stays_inside = |real: PathBuf| {
                real.starts_with(&folder) && real.is_file() && !is_hidden(&folder, &real)
            };
            entry.file_type().is_file()
                || (entry.path_is_symlink()
                    && dunce::canonicalize(entry.path()).is_ok_and(stays_inside))
        };
        let relative = |entry: DirEntry| {
            let steps = entry.path().strip_prefix(&folder).ok()?.iter().map(|step| step.to_str());
            let path = steps.collect::<Option<Vec<_>>>()?.join("/");
            // A name with a backslash in it could be listed, but never asked for.
            ResourcePath::new(&path).is_ok_and(|asked| asked.as_str() == path).then_some(path)
        };
        let entries = WalkDir::new(&folder).max_depth(MAX_DEPTH).into_iter().filter_entry(is_shown);
        let mut paths: Vec<_> = entries.flatten().filter(is_served).filter_map(relative).collect();
        paths.sort();
        paths
    }

    fn resource(&self, skill: &Skill, path: &ResourcePath) -> Result<Vec<u8>, ResourceError> {
        let asked = || path.as_str().to_owned();
        let unreadable = |cause: String| ResourceError::Unreadable { path: asked(), cause };
        let folder = self.folder(skill).ok_or_else(|| ResourceError::NotFound(asked()))?;
        let mut real = folder.clone();
        // Step by step, so that the answer never tells what exists outside.
        for step in path.as_str().split('/') {
            real = dunce::canonicalize(real.join(step)).map_err(|error| match error.kind() {
                io::ErrorKind::PermissionDenied => unreadable(error.to_string()),
                _ => ResourceError::NotFound(asked()),
            })?;
            if !real.starts_with(&folder) {
                return Err(ResourceError::Outside(asked()));
            }
            // A link can give a hidden file a plain name.
            if is_hidden(&folder, &real) {
                return Err(ResourceError::Hidden(asked()));
            }
        }
        disk::read(&real).map_err(|error| unreadable(error.to_string()))
    }
}

fn is_hidden(folder: &Path, real: &Path) -> bool {
    let inside = real.strip_prefix(folder).unwrap_or(real);
    let steps: Vec<_> = inside.iter().map(|step| step.to_string_lossy()).collect();
    let path = steps.join("/");
    // A folder may be called `credentials`, and hold only notes on them.
    layout::is_hidden_resource(&if real.is_dir() { path + "/" } else { path })
}

/// Reads one file as a skill, and looks at nothing around it.
pub(crate) fn read_skill(path: &Path) -> Scan {
    let name = match path.parent().filter(|_| has_folder(path)) {
        Some(folder) => disk::folder_name(folder),
        None => path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
    };
    let read =
        || -> Result<_, Problem> { Skill::parse(SkillName::new(&name)?, &disk::read(path)?) };
    let (skill, problems) = match read() {
        Ok((skill, problems)) => (Some(skill), problems),
        Err(problem) => (None, vec![problem]),
    };
    let place = |skill: Skill| skill.with_path(path).with_files(Arc::new(OnDisk::default()));
    let problems = problems.into_iter().map(|problem| problem.at(path)).collect();
    Scan { problems, ..skill.map(place).into_iter().collect() }
}

/// Whether the file is a `SKILL.md`, and not a flat skill.
pub(crate) fn has_folder(file: &Path) -> bool {
    file.file_name().and_then(|name| name.to_str()).is_some_and(layout::is_skill_file)
}
