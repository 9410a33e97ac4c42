//! Finds what is wrong with the state and the caches, so that somebody is told.
//!
//! Reading goes on through all of these, and a host hides what a hook prints. So without being
//! looked for, they could last for months.

use std::{
    fs::{self, DirBuilder},
    io,
    path::{Path, PathBuf},
};

use skills_core::{Digest, Problem, Severity, Speaker};

use super::Maintenance;
use crate::{Result, error::blocking, state};

/// The largest database whose every page is checked while somebody waits to start.
const QUICKLY_CHECKED_BYTES: u64 = 32 << 20;
/// The codes of what has happened and is over. To tell it twice would be nagging.
const TOLD_ONCE: [&str; 2] = ["project-moved", "change-rolled-back"];

impl Maintenance<'_> {
    /// All that is wrong with the state and the caches, each with its remedy: damage, a full
    /// disk, a lock's holder, a change that did not finish, a project that seems to have moved.
    ///
    /// It reads the whole of an SQLite file, and waits for no writer.
    pub async fn checkup(self) -> Vec<Problem> {
        let state = async {
            let mut problems = self.state_problems(u64::MAX).await?;
            problems.extend(self.happenings().await?);
            Ok(problems)
        };
        self.with_cache_problem(state.await).await
    }

    /// A quicker [`checkup`](Self::checkup), for a host to show its user when a conversation
    /// starts. It has the [`news`](Self::news) in place of all that ever happened.
    pub async fn opening_checkup(self, speaker: &Speaker) -> Vec<Problem> {
        let state = self.book.in_time(self.state_problems(QUICKLY_CHECKED_BYTES)).await;
        let is_working = state.is_ok();
        let mut problems = self.with_cache_problem(state).await;
        if is_working {
            problems
                .extend(self.book.in_time(self.news(speaker, "session")).await.unwrap_or_default());
        }
        problems
    }

    /// The changes that did not finish, and that the project seems to have moved. What is over is
    /// told once to each `audience`, such as a terminal, and nothing is told to a member.
    pub async fn news(self, speaker: &Speaker, audience: &str) -> Result<Vec<Problem>> {
        let mut news = Vec::new();
        if !speaker.may_write() {
            return Ok(news);
        }
        for problem in self.happenings().await? {
            // That is what any busy moment looks like. A holder who is stuck is found otherwise.
            if problem.code == "change-in-progress" {
                continue;
            }
            if TOLD_ONCE.contains(&&*problem.code) {
                let records = self.book.records();
                let receipt =
                    format!("told {audience} in {}: {}", records.scope(), problem.message);
                if records.journal().snapshot(Digest::of(&receipt)).await?.is_some() {
                    continue;
                }
                records.journal().keep_snapshot(&receipt, self.book.now()).await?;
            }
            news.push(problem);
        }
        Ok(news)
    }

    /// Why the caches cannot be written, if they cannot.
    pub async fn cache_problem(self) -> Option<Problem> {
        let cache = self.book.library().cache_dir()?.to_owned();
        let (folder, error) = blocking(move || first_unwritable(&cache)).await.ok()??;
        let remedy = match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some disk space",
            _ => "make that a folder that you can write to, or keep the state elsewhere",
        };
        let cause =
            format!("the cache cannot be written, so skills are indexed anew each time: {error}");
        Some(Problem::warning("cache-unwritable", cause, remedy).at(folder))
    }

    async fn with_cache_problem(self, state: Result<Vec<Problem>>) -> Vec<Problem> {
        let mut problems = state.unwrap_or_else(|error| {
            let mut outage = state::unavailable(&error);
            outage.severity = Severity::Error;
            vec![outage]
        });
        problems.extend(self.cache_problem().await);
        problems
    }

    async fn state_problems(self, checked_bytes: u64) -> Result<Vec<Problem>> {
        self.database().check_pages(checked_bytes).await?;
        Ok(self.database().check_writing().await?)
    }

    async fn happenings(self) -> Result<Vec<Problem>> {
        let mut problems = Vec::new();
        #[cfg(feature = "registry")]
        problems.extend(self.unfinished_changes().await?);
        for project in self.stranded_projects().await? {
            problems.extend(project.is_likely_this_one.then(|| project.problem()));
        }
        Ok(problems)
    }

    /// Newest first. One that was rolled back is of no more interest once its skill has changed.
    #[cfg(feature = "registry")]
    async fn unfinished_changes(self) -> Result<Vec<Problem>> {
        let mut unfinished = self.book.changes().registry().unfinished().await?;
        if !unfinished.is_empty() {
            let history = self.book.changes().registry().history(None).await?;
            unfinished.retain(|it| {
                let mut later = history.iter().filter(|later| later.id > it.change.id);
                it.change.status == skills_registry::Status::Pending
                    || !later.any(|later| later.skills == it.change.skills)
            });
        }
        Ok(unfinished.iter().rev().map(skills_registry::Unfinished::problem).collect())
    }
}

/// Tries the cache and the folders of its indexes, which `sudo` may have left to another user.
fn first_unwritable(cache: &Path) -> Option<(PathBuf, io::Error)> {
    let mut folders = vec![cache.to_owned(), cache.join("catalog"), cache.join("index")];
    let optional = ["lessons", "vectors"].map(|name| cache.join(name));
    folders.extend(optional.into_iter().filter(|folder| folder.exists()));
    for folder in folders {
        if let Err(error) = try_writing(&folder) {
            return Some((folder, error));
        }
    }
    None
}

fn try_writing(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    let probe = folder.join(format!(".probe-{}", std::process::id()));
    // An empty file needs no room on the disk, so it would prove too little.
    let written = fs::write(&probe, [0; 4096]);
    let _ = fs::remove_file(&probe);
    written
}
