//! Where changes go, and which of them need a yes.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use skills_core::Scope;

/// Where new skills are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum WriteTo {
    /// Markdown files in the write folder.
    #[default]
    Folder,
    /// The store, which several hosts can share.
    Database,
}

/// Whether a change needs a person's yes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Policy {
    /// It does. With nobody to ask, it waits as a proposal.
    #[default]
    Ask,
    /// It does not, unless it is of a kind that always asks.
    Auto,
}

/// A folder of the user's or the project's whose skills can be changed, always with consent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OtherFolder {
    /// The folder, spelled as in the catalog's paths.
    pub path: PathBuf,
    /// As [`Config::folder_within`].
    pub within: Vec<PathBuf>,
}

impl OtherFolder {
    /// A folder that is trusted, wherever its symlinks lead.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), within: Vec::new() }
    }
}

/// The settings of a [`Registry`](crate::Registry).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The folder that new skills go to, spelled as in the catalog's paths. The first write makes
    /// it.
    pub folder: PathBuf,
    /// The scope of that folder's skills.
    pub folder_scope: Scope,
    /// If not empty, `folder` must lie in one of these once symlinks are resolved. Set it for a
    /// folder that came with a clone.
    pub folder_within: Vec<PathBuf>,
    /// The other folders whose skills can be changed. Skills anywhere else are read-only.
    pub other_folders: Vec<OtherFolder>,
    /// The scope of new agents, groups, links and database skills.
    pub home: Scope,
    /// The scopes whose records count, from low to high. `folder_scope` and `home` always do.
    pub visible: Vec<Scope>,
    /// Where new skills go.
    pub write_to: WriteTo,
    /// The folder of the repositories that skills can be linked from.
    pub repos_dir: Option<PathBuf>,
    /// Consent for a model's tool calls.
    pub tools: Policy,
    /// Consent for the dream.
    pub dream: Policy,
}

impl Config {
    /// Writes to `folder` in `scope`, sees the user's scope too, and asks before every change.
    pub fn new(folder: impl Into<PathBuf>, scope: Scope) -> Self {
        Self {
            folder: folder.into(),
            folder_scope: scope.clone(),
            folder_within: Vec::new(),
            other_folders: Vec::new(),
            home: scope,
            visible: vec![Scope::USER],
            write_to: WriteTo::default(),
            repos_dir: None,
            tools: Policy::default(),
            dream: Policy::default(),
        }
    }

    /// Every scope that counts, once, from low to high.
    pub(crate) fn scopes(&self) -> Vec<Scope> {
        let mut scopes = Vec::new();
        for scope in self.visible.iter().chain([&self.folder_scope, &self.home]) {
            if !scopes.contains(scope) {
                scopes.push(scope.clone());
            }
        }
        scopes
    }
}
