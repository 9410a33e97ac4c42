//! What happens under the lock.
//!
//! Files and a database cannot commit together. So a change to files is first logged as pending,
//! then the files are renamed, and then one transaction marks it applied and writes its records.
//! Whoever takes the lock next finishes a pending change.

use std::{fs, sync::Arc};

use skills_core::{Catalog, Digest, Origin, Scope, StoreError, text};

use super::{Outcome, Registry, blocking, log::Head};
use crate::{
    Error, Snapshot, Status,
    apply::{self, Failure},
    error::{At, Result},
    plan::Plan,
    record::encode,
    store::{Commit, NewRow, Record, Writer},
};

/// The lock, and the records that cannot change while it is held.
pub(super) struct Writing {
    pub(super) registry: Registry,
    writer: Box<dyn Writer>,
    pub(super) snapshot: Arc<Snapshot>,
}

impl Registry {
    pub(super) async fn begin(&self) -> Result<Writing> {
        self.begin_with(self.store.lock().await?).await
    }

    pub(super) async fn begin_with(&self, writer: Box<dyn Writer>) -> Result<Writing> {
        let mut writing = Writing { registry: self.clone(), writer, snapshot: Arc::default() };
        let mut state = self.store.pulse().await?;
        if state.has_pending {
            writing = detached(async move { writing.recover().await.map(|()| writing) }).await?;
            state = self.store.pulse().await?;
        }
        writing.snapshot = self.snapshot_at(state.revision).await?;
        Ok(writing)
    }
}

impl Writing {
    /// Refuses a plan that no longer fits, since it was drafted under an earlier lock.
    pub(super) async fn recheck(
        &mut self,
        plan: Plan,
        origin: Origin,
        catalog: &Catalog,
    ) -> Result<Plan> {
        let config = self.registry.config.clone();
        let snapshot = self.snapshot.clone();
        let catalog = catalog.clone();
        blocking(move || plan.recheck(origin, &config, &snapshot, &catalog).map(|()| plan)).await?
    }

    pub(super) async fn apply(
        mut self,
        scope: Scope,
        mut head: Head,
        mut plan: Plan,
    ) -> Result<Outcome> {
        plan.settle(&self.snapshot.records);
        let summary = head.summary.clone();
        if plan.files.is_empty() {
            let row = row(scope, Status::Applied, &head, &plan)?;
            let id = self.insert(Commit { row: Some(row), ..effects(&head, &plan)? }).await?;
            return Ok(Outcome::Applied { id, summary });
        }
        head.folder = Some(plan.folder.clone());
        head.process = Some(std::process::id());
        self.registry.check_none_is_half_done(&head).await?;
        detached(async move {
            let root = plan.folder.clone();
            blocking(move || fs::create_dir_all(&root).at(&root)).await??;
            tracing::trace!("checked");
            let id = self.log(scope, Status::Pending, &head, &plan, None).await?;
            tracing::trace!(id, "pending");
            let commit = effects(&head, &plan)?;
            let written = blocking(move || apply::apply(&plan)).await?;
            self.conclude(id, commit, &written).await?;
            written.map_err(|failure| failure.cause)?;
            Ok(Outcome::Applied { id, summary })
        })
        .await
    }

    /// Logs a proposal, unless the very same one is waiting.
    pub(super) async fn propose(
        mut self,
        scope: Scope,
        head: Head,
        plan: &Plan,
    ) -> Result<Outcome> {
        let head = Head { digest: Some(Digest::of(encode(plan)?)), ..head };
        let waiting = self.registry.rows(&[Status::Waiting]).await?;
        let id = match waiting.iter().find(|(_, other)| other.digest == head.digest) {
            Some((row, _)) => row.id,
            None => self.log(scope, Status::Waiting, &head, plan, None).await?,
        };
        Ok(Outcome::Proposed { id, summary: head.summary })
    }

    pub(super) async fn log(
        &mut self,
        scope: Scope,
        status: Status,
        head: &Head,
        plan: &Plan,
        remark: Option<String>,
    ) -> Result<i64> {
        let row = NewRow { remark, ..row(scope, status, head, plan)? };
        self.insert(Commit { row: Some(row), ..Commit::default() }).await
    }

    pub(super) async fn mark(
        &mut self,
        id: i64,
        status: Status,
        remark: Option<String>,
    ) -> Result<(), StoreError> {
        let statuses = vec![(id, status, remark.as_deref().map(text::one_line))];
        self.writer.commit(Commit { statuses, ..Commit::default() }).await.map(drop)
    }

    async fn insert(&mut self, commit: Commit) -> Result<i64> {
        let id = self.writer.commit(commit).await?;
        Ok(id.ok_or_else(|| StoreError::new("the store gave no id for a new row"))?)
    }

    /// Records what became of a pending change. `commit` has its effects.
    pub(super) async fn conclude(
        &mut self,
        id: i64,
        mut commit: Commit,
        written: &Result<(), Failure>,
    ) -> Result<(), StoreError> {
        tracing::trace!(id, "files written");
        match written {
            Ok(()) => {
                commit.statuses.push((id, Status::Applied, None));
                self.writer.commit(commit).await?;
            }
            Err(Failure { cause, is_rolled_back }) => {
                let status = if *is_rolled_back { Status::Abandoned } else { Status::Pending };
                self.mark(id, status, Some(cause.to_string())).await?;
            }
        }
        tracing::trace!(id, "finished");
        Ok(())
    }
}

fn row(scope: Scope, status: Status, head: &Head, plan: &Plan) -> Result<NewRow, StoreError> {
    Ok(NewRow { scope, status, head: encode(head)?, remark: None, plan: encode(plan)? })
}

/// What a change does to the store, apart from its own row.
pub(super) fn effects(head: &Head, plan: &Plan) -> Result<Commit, StoreError> {
    let mut commit = Commit { statuses: head.consequences(), ..Commit::default() };
    for step in &plan.records {
        let scope = step.place.scope.clone();
        let key = encode(&step.place.fact)?;
        match &step.after {
            Some(value) => commit.put.push(Record { scope, key, value: encode(value)? }),
            None => commit.remove.push((scope, key)),
        }
    }
    Ok(commit)
}

/// Runs to its end even if the caller gives up, which would free the lock while files still move.
async fn detached<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(|error| Error::Store(StoreError::new(error)))?
}
