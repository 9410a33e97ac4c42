//! Decides which file holds each skill's part of the index.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use skills_core::{Digest, Entry, Layer, Scope};

use crate::sources::Sources;

const ABANDONED_AFTER: Duration = Duration::from_hours(30 * 24);

/// Each file is named for what it holds, so all who read the same folders share it.
pub(crate) struct IndexFiles {
    folder: PathBuf,
    /// The same in every project.
    user: PathBuf,
    /// Apart from the user's, since plugins differ from host to host.
    packages: PathBuf,
    project: PathBuf,
}

impl IndexFiles {
    /// This blocks.
    pub(crate) fn new(cache_dir: &Path, sources: &Sources, agent: Option<&str>) -> Self {
        let folder = cache_dir.join("index");
        let user = sources.fingerprint(&[Layer::BuiltIn, Layer::User]);
        let packages = sources.fingerprint(&[Layer::Package]);
        // The database has skills for a project and for an agent, which are in no folder.
        let project_folders = sources.fingerprint(&[Layer::Project]);
        let scope = sources.places.scope();
        let project = Digest::of(format!("{project_folders} {scope} {agent:?}"));
        Self {
            user: folder.join(format!("user-{user}")),
            packages: folder.join(format!("packages-{packages}")),
            project: folder.join(format!("project-{project}")),
            folder,
        }
    }

    pub(super) fn of(&self, entry: &Entry) -> &Path {
        match entry.layer {
            Layer::BuiltIn | Layer::User => &self.user,
            Layer::Package => &self.packages,
            Layer::Linked | Layer::Database if entry.scope == Scope::USER => &self.user,
            _ => &self.project,
        }
    }

    /// How many of the files exist.
    pub(super) fn count(&self) -> usize {
        self.all().iter().filter(|file| file.exists()).count()
    }

    /// Clears away the files of projects long gone. One that is still in use is only built again.
    pub(super) fn remove_abandoned(&self) {
        for file in self.folder.read_dir().into_iter().flatten().flatten() {
            let path = file.path();
            // An overlay has the name of its base, with an extension.
            let is_own = self.all().contains(&path.with_extension("").as_path());
            let age = file.metadata().ok().and_then(|file| file.modified().ok()?.elapsed().ok());
            if !is_own && age.is_some_and(|age| age > ABANDONED_AFTER) {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn all(&self) -> [&Path; 3] {
        [&self.user, &self.packages, &self.project]
    }
}
