//! Finds the records of a project that was renamed or moved, and takes them over.
//!
//! A project's scope is its path. A deleted project looks the same as a moved one, so nothing is
//! adopted unasked.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use skills_core::{Problem, Scope, Speaker, StoreError, text::counted};
use skills_sql::ScopeSummary;

use super::Maintenance;
use crate::{Result, error::blocking, sources::real_path};

/// For how long a project counts as new in its place.
const NEW_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

/// The records of a project whose folder is gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StrandedProject {
    /// Where it was.
    pub path: String,
    /// How many records it has.
    pub records: u64,
    /// When it was last worked in, if that is known.
    pub last_seen: Option<Timestamp>,
    /// This project appeared lately, after that one's end, and has its name, its parent folder or
    /// most of its skills.
    pub is_likely_this_one: bool,
}

/// What came of [`Maintenance::adopt`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Adopted {
    /// How many records are now this project's.
    pub records: u64,
    /// How many stayed behind, since this project has different ones of the same name.
    pub left: u64,
}

impl StrandedProject {
    pub(crate) fn problem(&self) -> Problem {
        let Self { path, records, .. } = self;
        let records = counted(*records as usize, "record");
        Problem::warning(
            "project-moved",
            format!("{path} is gone, and left {records} of history, usage and feedback"),
            format!("if this project was there, run `skillbook state adopt \"{path}\"`"),
        )
    }
}

impl Maintenance<'_> {
    /// The projects that have records, and whose folders are no longer on this machine.
    pub async fn stranded_projects(self) -> Result<Vec<StrandedProject>> {
        let mut summaries = self.database().scopes().await?;
        let project = self.book.0.sources.places.scope();
        let own = summaries.iter().find(|summary| summary.scope == *project);
        let arrival = own.and_then(|own| own.first).unwrap_or(self.book.now());
        let is_new = *project != Scope::USER && self.book.now().duration_since(arrival) < NEW_FOR;

        summaries
            .retain(|summary| summary.records > 0 && !self.book.0.scopes.contains(&summary.scope));
        let gone = blocking(move || summaries.into_iter().filter(is_gone).collect::<Vec<_>>());
        let mut stranded = Vec::new();
        for ScopeSummary { scope, records, last, .. } in gone.await? {
            // Two projects that were worked in side by side are not one.
            let has_ended_before = last.is_none_or(|last| last <= arrival);
            let is_likely_this_one = is_new && has_ended_before && self.resembles(&scope).await?;
            let path = scope.to_string();
            stranded.push(StrandedProject { path, records, last_seen: last, is_likely_this_one });
        }
        Ok(stranded)
    }

    /// Makes the records of the project that was at `old` this project's, on the word of an owner
    /// or admin: history, proposals, usage, sessions, feedback, lessons, agents and stored skills.
    /// They are added to what it has, all or none. `old` may also be the name of a scope.
    pub async fn adopt(self, speaker: &Speaker, old: &str) -> Result<Adopted> {
        let refusal = |cause: String| Err(StoreError::new(cause).into());
        let places = &self.book.0.sources.places;
        let new = places.scope();
        if !speaker.may_write() {
            return refusal("only an owner or admin may adopt a project's records".into());
        }
        if *new == Scope::USER {
            return refusal("this folder is no project; run it in the project's new place".into());
        }
        let as_path = self.book.environment().resolve(old);
        let as_path = blocking(move || real_path(&as_path)).await?;
        let summaries = self.database().scopes().await?;
        let named = summaries.iter().find(|summary| summary.scope.as_str() == old);
        let located =
            || summaries.iter().find(|summary| Path::new(summary.scope.as_str()) == as_path);
        let Some(found) = named.or_else(located) else {
            return refusal(format!(
                "no project at {old} has records; `skillbook state adopt` lists those that are gone"
            ));
        };
        if found.scope == Scope::USER || found.scope == *new {
            return refusal(format!("the records of {} are already seen here", found.scope));
        }

        // A worktree's scope is the main checkout, and a scope with a name has no folder.
        let is_path = Path::new(new.as_str()).is_absolute();
        let folder = if is_path { new.as_str().into() } else { places.root().to_string_lossy() };
        let left = self.database().move_scope(&found.scope, new, &folder).await?;
        Ok(Adopted { records: found.records.saturating_sub(left), left })
    }

    /// Whether a project that is gone had this one's name, its parent or most of its skills.
    async fn resembles(self, gone: &Scope) -> Result<bool> {
        let project = self.book.0.sources.places.scope();
        let there = Path::new(gone.as_str());
        let here = Path::new(project.as_str());
        if there.file_name() == here.file_name() || there.parent() == here.parent() {
            return Ok(true);
        }
        let theirs = self.book.records().journal().usage(std::slice::from_ref(gone)).await?;
        if theirs.is_empty() {
            return Ok(false);
        }
        let catalog = self.book.load_catalog().await.catalog;
        let ours = theirs.keys().filter_map(|skill| catalog.get(&skill.name));
        Ok(ours.filter(|entry| entry.scope == *project).count() * 2 > theirs.len())
    }
}

fn is_gone(summary: &ScopeSummary) -> bool {
    let path = Path::new(summary.scope.as_str());
    path.is_absolute() && path.try_exists().is_ok_and(|exists| !exists)
}
