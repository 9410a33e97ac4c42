//! Folders written as text.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use skills_core::{Problem, Scan, Skill};
use skills_loader::Folder;
use tempfile::TempDir;

/// A temporary folder.
pub(crate) struct Tree {
    root: PathBuf,
    _dir: TempDir,
}

/// `//- path` opens a file, and `//- path -> target` is a link. A file left blank is a skill.
pub(crate) fn tree(text: &str) -> Tree {
    let dir = TempDir::new().expect("a temporary folder");
    let root = dunce::canonicalize(dir.path()).expect("its real path");
    let tree = Tree { root, _dir: dir };
    let margin = text.split("//- ").next().and_then(|top| top.rsplit('\n').next()).unwrap_or("");
    for file in text.split("//- ").skip(1) {
        let (path, content) = file.split_once('\n').unwrap_or((file, ""));
        let lines =
            content.trim_end().lines().map(|line| line.strip_prefix(margin).unwrap_or(line));
        let content: String = lines.flat_map(|line| [line, "\n"]).collect();
        match path.split_once(" -> ") {
            #[cfg(unix)]
            Some((path, target)) => tree.link(path, target),
            _ if content.is_empty() => tree.write(path, format!("The text of {path}.")),
            _ => tree.write(path, content),
        }
    }
    tree
}

impl Tree {
    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative).components().collect()
    }

    pub(crate) fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        fs::write(self.prepare(relative), content).expect("a file can be written");
    }

    #[cfg(unix)]
    pub(crate) fn link(&self, relative: &str, target: impl AsRef<Path>) {
        std::os::unix::fs::symlink(target, self.prepare(relative)).expect("a link can be made");
    }

    /// The path, with its parent made.
    pub(crate) fn prepare(&self, relative: &str) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap_or(&path)).expect("a folder can be made");
        path
    }

    pub(crate) fn folder(&self, relative: &str) -> Folder {
        Folder::new(self.path(relative))
    }

    pub(crate) fn scan(&self, relative: &str) -> Scan {
        self.folder(relative).scan_blocking()
    }

    pub(crate) fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace('\\', "/")
    }

    /// Each problem as `code path` or `code path:line`.
    pub(crate) fn problems(&self, problems: &[Problem]) -> Vec<String> {
        let describe = |problem: &Problem| {
            let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
            format!("{} {}{line}", problem.code, self.relative(&problem.path))
        };
        problems.iter().map(describe).collect()
    }
}

pub(crate) fn names(scan: &Scan) -> Vec<String> {
    scan.skills.iter().map(|skill: &Arc<Skill>| skill.qualified_name().into_owned()).collect()
}
