//! What a request would change, file by file.

mod diff;

use std::{collections::BTreeSet, fmt};

use serde::Serialize;
use skills_core::Skill;

use crate::{Conflict, LockEdit, files::Files, originals::Original, vet::Finding};

/// What a [`Request`](crate::Request) would change. Making it has changed nothing.
///
/// To carry it out, call [`keep_originals`](Self::keep_originals), and then write every skill's
/// [`edits`](Planned::edits) and the [`lock`](Self::lock) together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The skills that the request is about, by name.
    pub skills: Vec<Planned>,
    /// The new lock file, if it changes.
    pub lock: Option<LockEdit>,
    pub(crate) originals: Vec<Original>,
}

/// What would become of one skill.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Planned {
    /// The name of its folder.
    pub name: String,
    /// What would happen.
    pub status: Status,
    /// Where it comes from, without credentials. It is empty if the lock does not say.
    pub source: String,
    /// Why it is refused or in conflict.
    pub reason: Option<String>,
    /// What vetting found that the installed copy does not have already.
    pub findings: Vec<Finding>,
    /// The high findings that stop it, as [`Request::allow`](crate::Request::allow) takes them.
    pub needs_allow: Vec<String>,
    /// Where local edits and the source disagree. With a preferred side, these went to that side.
    pub conflicts: Vec<Conflict>,
    /// What else a person should know, such as the files that are left out.
    pub notes: Vec<String>,
    /// Its `/`-separated path in the folder of skills.
    #[serde(skip)]
    pub folder: String,
    /// Whether its entry in the lock changes.
    #[serde(skip)]
    pub changes_lock: bool,
    /// The skill as it would be, if that is known and differs from what is installed.
    #[serde(skip)]
    pub skill: Option<Skill>,
    #[serde(skip)]
    pub(crate) before: Files,
    #[serde(skip)]
    pub(crate) after: Files,
}

/// What would happen to a skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// It is new here.
    Added,
    /// The source's version takes its place.
    Updated,
    /// It gets the source's changes, and keeps its local edits.
    Merged,
    /// Its files stay as they are, and nothing is wrong.
    Unchanged,
    /// It stays as it is, since local edits and the source disagree.
    Conflict,
    /// It stays as it is, or stays out, for a [reason](Planned::reason).
    Refused,
}

/// One file of a skill, before and after. `None` stands for no file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FileEdit<'a> {
    /// Its `/`-separated path in the skill's folder.
    pub path: &'a str,
    /// The content that the plan was made from.
    pub before: Option<&'a [u8]>,
    /// The content that it gets.
    pub after: Option<&'a [u8]>,
    /// Whether it can be run afterwards.
    pub is_executable: bool,
}

impl Plan {
    /// Whether there is nothing to write.
    pub fn is_empty(&self) -> bool {
        self.lock.is_none() && !self.skills.iter().any(|skill| skill.status.writes_files())
    }

    /// Caches the versions that it installs, from which a later update tells local edits. A cache
    /// that cannot be written is passed over. This blocks.
    pub fn keep_originals(&self) {
        for original in &self.originals {
            let _ = original.write();
        }
    }
}

impl Planned {
    /// A skill to which nothing happens.
    pub(crate) fn new(name: &str, source: String) -> Self {
        Self {
            name: name.to_owned(),
            status: Status::Unchanged,
            source,
            reason: None,
            findings: Vec::new(),
            needs_allow: Vec::new(),
            conflicts: Vec::new(),
            notes: Vec::new(),
            folder: name.to_owned(),
            changes_lock: false,
            skill: None,
            before: Files::new(),
            after: Files::new(),
        }
    }

    pub(crate) fn stop(&mut self, status: Status, reason: impl Into<String>) {
        self.status = status;
        self.reason = Some(reason.into());
    }

    /// Whether it has files to come, and none that they would replace.
    pub fn is_new(&self) -> bool {
        self.before.is_empty() && !self.after.is_empty()
    }

    /// The files to write or remove. There are none for a skill that is stopped.
    pub fn edits(&self) -> Vec<FileEdit<'_>> {
        if self.status.writes_files() { self.differences() } else { Vec::new() }
    }

    /// The content that one of its files would have.
    pub fn file(&self, path: &str) -> Option<&[u8]> {
        Some(&self.after.get(path)?.bytes)
    }

    /// How its files would change, even if a finding stops it, as a diff that is safe to print.
    pub fn diff(&self) -> String {
        self.differences().iter().map(|edit| diff::unified(&self.folder, edit)).collect()
    }

    /// As [`edits`](Self::edits), but with those that a finding stops.
    pub fn differences(&self) -> Vec<FileEdit<'_>> {
        let paths: BTreeSet<_> = self.before.keys().chain(self.after.keys()).collect();
        let mut edits = Vec::new();
        for path in paths {
            let before = self.before.get(path).map(|file| file.bytes.as_slice());
            let after = self.file(path);
            if before != after {
                let is_executable = self.after.get(path).is_some_and(|file| file.is_executable);
                edits.push(FileEdit { path, before, after, is_executable });
            }
        }
        edits
    }
}

impl Status {
    /// Whether the skill's files change.
    pub fn writes_files(self) -> bool {
        matches!(self, Self::Added | Self::Updated | Self::Merged)
    }

    /// Whether what was asked for does not happen.
    pub fn is_stopped(self) -> bool {
        matches!(self, Self::Conflict | Self::Refused)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
