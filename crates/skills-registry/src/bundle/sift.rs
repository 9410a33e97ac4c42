//! Decides which of the files beside a `SKILL.md` are no part of the skill.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;
use skills_core::{format, layout, secrets};

use crate::tree::{Node, join};

/// Beside those that no scan enters.
const DEPENDENCY_FOLDERS: [&str; 4] =
    ["__pycache__", "__pypackages__", "bower_components", "jspm_packages"];

/// A file or folder that a [`Bundle`](crate::Bundle) was read without.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// Its `/`-separated path in the skill's folder.
    pub path: String,
    /// Why it was left out.
    pub reason: Omission,
}

/// Why a file or folder was [left out](LeftOut).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Omission {
    /// Its name starts with a dot.
    Hidden,
    /// It is what a package manager or an interpreter made.
    Dependencies,
    /// It is named as credentials are, or holds one.
    Secret,
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Hidden => "hidden",
            Self::Dependencies => "dependencies",
            Self::Secret => "looks like a secret",
        })
    }
}

/// Why an entry of this name is left out, if it is.
pub(crate) fn by_name(name: &str, is_folder: bool) -> Option<Omission> {
    if name.starts_with('.') || name == "__MACOSX" {
        return Some(Omission::Hidden);
    }
    if is_folder {
        let is_installed = layout::is_skipped_folder(name) || DEPENDENCY_FOLDERS.contains(&name);
        return is_installed.then_some(Omission::Dependencies);
    }
    layout::is_secret_file(name).then_some(Omission::Secret)
}

/// Notes what is left out of one bundle.
pub(super) struct BundleFilter<'a> {
    /// The paths that the person asked for by name.
    wanted: &'a [String],
    left_out: BTreeMap<String, Omission>,
}

impl<'a> BundleFilter<'a> {
    pub(super) fn new(wanted: &'a [String]) -> Self {
        Self { wanted, left_out: BTreeMap::new() }
    }

    /// Whether the names along a path let it in.
    pub(super) fn admits(&mut self, path: &str, is_folder: bool) -> bool {
        let mut above = String::new();
        for name in path.split('/') {
            above = join(&above, name);
            if let Some(reason) = by_name(name, is_folder || above != path) {
                // Of a hidden folder with one wanted file, it is the others that are named.
                let named = if self.leads_to_wanted(&above) { path } else { &above };
                return !self.leave_out(named, reason);
            }
        }
        true
    }

    /// Leaves the path out, unless it is wanted. Tells whether it did.
    pub(super) fn leave_out(&mut self, path: &str, reason: Omission) -> bool {
        let is_wanted = self.wanted.iter().any(|wanted| is_at_or_below(path, wanted));
        if is_wanted || self.leads_to_wanted(path) {
            return false;
        }
        self.left_out.insert(path.to_owned(), reason);
        true
    }

    /// Takes the files that hold a credential out of a skill's folder.
    pub(super) fn remove_secrets(&mut self, folder: &mut Node) {
        let leaves = folder.leaves().into_iter();
        let holders: Vec<_> = leaves
            .filter(|(path, file)| !layout::is_skill_file(path) && holds_credential(file))
            .map(|(path, _)| path)
            .collect();
        for path in holders {
            if self.leave_out(&path, Omission::Secret) {
                folder.set(&path, None);
            }
        }
    }

    pub(super) fn into_left_out(self) -> Vec<LeftOut> {
        self.left_out.into_iter().map(|(path, reason)| LeftOut { path, reason }).collect()
    }

    fn leads_to_wanted(&self, path: &str) -> bool {
        self.wanted.iter().any(|wanted| is_at_or_below(wanted, path))
    }
}

fn is_at_or_below(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn holds_credential(file: &Node) -> bool {
    // A token reads the same in Latin-1, and Windows saves a shell's output as UTF-16.
    file.source().is_some_and(|bytes| !secrets::find(&format::decode(&bytes).0).is_empty())
}
