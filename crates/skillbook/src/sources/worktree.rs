//! The skills that a worktree lacks only because Git does not track them.

use std::{
    cell::LazyCell,
    fs,
    path::{Path, PathBuf},
};

use skills_core::{BoxError, Scan, SkillSource, async_trait};
use skills_loader::Folder;

use crate::error::blocking;

/// The roots of two checkouts of one repository.
#[derive(Clone, Debug)]
pub(super) struct Checkouts {
    pub(super) main: PathBuf,
    pub(super) worktree: PathBuf,
}

/// A folder of the main checkout, less the skills that are the worktree's own business.
pub(super) struct Untracked {
    pub(super) folder: Folder,
    pub(super) checkouts: Checkouts,
}

#[async_trait]
impl SkillSource for Untracked {
    fn name(&self) -> &str {
        self.folder.name()
    }

    async fn scan(&self) -> Result<Scan, BoxError> {
        let scan = self.folder.scan().await?;
        let checkouts = self.checkouts.clone();
        Ok(blocking(move || checkouts.untracked(scan)).await?)
    }
}

impl Checkouts {
    /// A tracked skill that the worktree lacks was deleted there, or is not on its branch.
    fn untracked(&self, mut scan: Scan) -> Scan {
        let index = LazyCell::new(|| self.index());
        let is_untracked = |file: &Path| {
            let Ok(inside) = file.strip_prefix(&self.main) else { return false };
            let index_entry = format!("{}\0", inside.to_string_lossy().replace('\\', "/"));
            !self.worktree.join(inside).exists() && !index.contains(&index_entry)
        };
        scan.skills.retain(|skill| skill.path().is_some_and(is_untracked));
        scan.problems.retain(|problem| is_untracked(&problem.path));
        scan
    }

    /// Git's index holds each tracked path whole, with a zero byte after it. Its optional fourth
    /// version does not, and then a tracked skill passes for an untracked one.
    fn index(&self) -> String {
        let file = self.main.join(".git").join("index");
        let bytes = if file.is_file() { fs::read(file).unwrap_or_default() } else { Vec::new() };
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
