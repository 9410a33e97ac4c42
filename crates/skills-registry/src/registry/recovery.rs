//! Changes that were begun and not finished: who finishes them, and what is told of them.

use serde::Serialize;
use skills_core::Problem;

use super::{Logged, Registry, blocking, log::Head, writing::Writing};
use crate::{
    Error, Status,
    apply::{self, Failure},
    error::{Result, refuse},
    folder,
    record::decode,
    store::Row,
};

/// A change that is not in effect, though it was begun.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Unfinished {
    /// Its status is [`Status::Abandoned`] if it was rolled back, and else [`Status::Pending`].
    /// Its remark is the cause. A pending change with none is still being written.
    #[serde(flatten)]
    pub change: Logged,
    /// The id of the process that began it. While it is being written, that holds the lock.
    pub process: Option<u32>,
}

impl Unfinished {
    /// What happened, and the remedy, in words for a person.
    pub fn problem(&self) -> Problem {
        let Logged { id, summary, status, remark, .. } = &self.change;
        let change = format!("change {id} ({summary})");
        match (status, remark.as_deref().map(|cause| cause.trim_end_matches('.'))) {
            (Status::Abandoned, cause) => Problem::warning(
                "change-rolled-back",
                format!("{change} was rolled back: {}", cause.unwrap_or("it could not finish")),
                format!("`skillbook history --diff {id}` shows it; make it again if you want it"),
            ),
            (_, Some(cause)) => Problem::warning(
                "change-unfinished",
                format!("{change} is half done: {cause}"),
                "run `skillbook history` where that folder can be written, which finishes it",
            ),
            (_, None) => {
                let writer = self.process.map_or("a process".into(), |id| format!("process {id}"));
                Problem::warning(
                    "change-in-progress",
                    format!("{change} is being written by {writer}, and other writers wait for it"),
                    "resume or end that process; the next command finishes what it leaves",
                )
            }
        }
    }
}

impl Registry {
    /// The changes that were rolled back or are still pending, oldest first. Never waits for a
    /// writer.
    pub async fn unfinished(&self) -> Result<Vec<Unfinished>, Error> {
        self.snapshot().await?;
        let mut unfinished = Vec::new();
        for (row, head) in self.rows(&[Status::Pending, Status::Abandoned]).await? {
            unfinished.push(Unfinished { process: head.process, change: Logged::new((row, head)) });
        }
        Ok(unfinished)
    }

    /// Finishes what dead writers left, unless a living one has the lock.
    pub(super) async fn recover_if_free(&self) -> Result<()> {
        if !self.recoverable().await?.is_empty()
            && let Some(writer) = self.store.try_lock().await?
        {
            self.begin_with(writer).await?;
        }
        Ok(())
    }

    /// The pending changes, of any scope, but for those in a folder that is out of sight: on
    /// another host, outside a sandbox, or on a drive that is away. Those wait for their own.
    async fn recoverable(&self) -> Result<Vec<(Row, Head)>> {
        let mut pending = Vec::new();
        for row in self.store.rows(None, &[Status::Pending]).await? {
            let head: Head = decode(&row.head)?;
            pending.push((row, head));
        }
        let config = self.config.clone();
        let keep_reachable = move || {
            let is_reachable =
                |root: &std::path::Path| root.is_dir() || folder::is_ours(&config, root);
            pending.retain(|(_, head)| head.folder.as_deref().is_none_or(is_reachable));
            pending
        };
        Ok(blocking(keep_reachable).await?)
    }

    /// A change on top of a half-done one would keep that from being either finished or undone.
    pub(super) async fn check_none_is_half_done(&self, new: &Head) -> Result<()> {
        for (row, head) in self.rows(&[Status::Pending]).await? {
            if head.folder == new.folder && head.skills.iter().any(|it| new.skills.contains(it)) {
                let cause = row.remark.unwrap_or_else(|| "it was interrupted".to_owned());
                refuse!(
                    "Change {} ({}) is half done, and must be finished first: {cause}",
                    row.id,
                    head.summary
                );
            }
        }
        Ok(())
    }
}

impl Writing {
    /// Takes each pending change to its end, as far as this process can.
    pub(super) async fn recover(&mut self) -> Result<()> {
        for (row, head) in self.registry.recoverable().await? {
            let plan = self.registry.plan(row.id).await?;
            let commit = super::writing::effects(&head, &plan)?;
            let written = blocking(move || apply::resume(&plan)).await?;
            if let Err(Failure { cause, .. }) = &written {
                tracing::warn!(id = row.id, %cause, "cannot finish an interrupted change");
            }
            match written {
                // Already noted, and a reader should not write on every turn.
                Err(Failure { is_rolled_back: false, .. }) if row.remark.is_some() => {}
                written => self.conclude(row.id, commit, &written).await?,
            }
        }
        Ok(())
    }
}
