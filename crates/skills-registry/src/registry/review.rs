//! Proposals: changes that wait for a person's answer.

use std::{collections::HashSet, sync::Arc};

use serde::Serialize;
use skills_core::{Catalog, Edit};

use super::{Call, Logged, Outcome, Registry, blocking, log::Head, remark};
use crate::{
    Error, Question, Snapshot, Status,
    error::{Result, refuse},
    plan::Plan,
    store::Row,
};

/// A change that waits for a person's answer.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Proposal {
    /// Its number, and who wants what and why.
    #[serde(flatten)]
    pub change: Logged,
    /// The exact change and its place, as a unified diff that is safe to print.
    pub diff: String,
    /// What it does to the Markdown of skills, so that it can be tried before it is approved.
    #[serde(skip)]
    pub edits: Vec<Edit>,
    /// Why it can no longer be approved, if that is so.
    pub stale: Option<String>,
    /// The new content of each file that it adds or alters, with its `/`-separated path in the
    /// folder of skills. A path in the store starts with `database:`.
    #[serde(skip)]
    pub files: Vec<(String, Vec<u8>)>,
}

impl Proposal {
    /// The question that its owner would have been asked.
    pub fn question(&self) -> Question {
        let Logged { origin, agent, summary, reason, warnings, .. } = self.change.clone();
        Question { origin, agent, summary, reason, warnings, diff: self.diff.clone() }
    }
}

impl Registry {
    /// The waiting proposals, oldest first.
    pub async fn proposals(&self) -> Result<Vec<Proposal>, Error> {
        let snapshot = self.snapshot().await?;
        let mut proposals = Vec::new();
        for row in self.rows(&[Status::Waiting]).await? {
            proposals.push(self.show(row, snapshot.clone()).await?);
        }
        Ok(proposals)
    }

    /// One waiting proposal.
    pub async fn proposal(&self, id: i64) -> Result<Proposal, Error> {
        let snapshot = self.snapshot().await?;
        self.show(self.waiting(id).await?, snapshot).await
    }

    /// Applies exactly what the proposal showed, in the place that it showed.
    ///
    /// It lapses instead if anything that it would overwrite has changed since, or if it would be
    /// refused now, as when the call's catalog has a skill of a name that it creates.
    pub async fn approve(&self, call: Call<'_>, id: i64) -> Result<Outcome, Error> {
        call.check_permission()?;
        let mut writing = self.begin().await?;
        let (row, head) = self.waiting(id).await?;
        match writing.recheck(self.plan(id).await?, head.origin, call.catalog).await {
            Ok(plan) => {
                // Each approval is an act of its own, to be undone on its own.
                let head = Head { at: call.now, approves: Some(id), batch: None, ..head };
                writing.apply(row.scope, head, plan).await
            }
            Err(Error::Refused(cause)) => {
                writing.mark(id, Status::Lapsed, Some(cause.clone())).await?;
                refuse!("Proposal {id} is stale, so it has lapsed and nothing was written. {cause}")
            }
            Err(error) => Err(error),
        }
    }

    /// Turns a proposal down.
    pub async fn reject(&self, call: Call<'_>, id: i64, reason: Option<&str>) -> Result<(), Error> {
        call.check_permission()?;
        let mut writing = self.begin().await?;
        self.waiting(id).await?;
        Ok(writing.mark(id, Status::Rejected, remark(reason)).await?)
    }

    /// The rejected proposals, oldest first, each with its reason as the remark.
    pub async fn rejections(&self) -> Result<Vec<Logged>, Error> {
        Ok(self.rows(&[Status::Rejected]).await?.into_iter().map(Logged::new).collect())
    }

    /// The [topics](skills_core::Change::topic) that are waiting, were rejected or were undone.
    ///
    /// [`submit`](Self::submit) refuses these, so look before spending a model call on one.
    pub async fn settled_topics(&self) -> Result<HashSet<String>, Error> {
        let rows = self.rows(&[Status::Waiting, Status::Rejected, Status::Undone]).await?;
        Ok(rows.into_iter().filter_map(|(_, head)| head.topic).collect())
    }

    async fn waiting(&self, id: i64) -> Result<(Row, Head)> {
        let rows =
            self.rows(&[Status::Waiting, Status::Approved, Status::Rejected, Status::Lapsed]);
        match rows.await?.into_iter().find(|(row, _)| row.id == id) {
            Some((row, head)) if row.status == Status::Waiting => Ok((row, head)),
            Some((row, _)) => refuse!("Proposal {id} is already {}.", row.status.as_str()),
            None => refuse!("There is no proposal {id} here."),
        }
    }

    async fn show(&self, row: (Row, Head), snapshot: Arc<Snapshot>) -> Result<Proposal> {
        let plan = self.plan(row.0.id).await?;
        let diff = preview(&plan, &snapshot).await?;
        let files = plan.written_files();
        let origin = row.1.origin;
        let config = self.config.clone();
        let edits = plan.edits();
        let fits =
            blocking(move || plan.recheck(origin, &config, &snapshot, &Catalog::default())).await?;
        let stale = fits.err().map(|cause| skills_core::text::one_line(&cause.to_string()));
        Ok(Proposal { change: Logged::new(row), diff, edits, stale, files })
    }
}

/// The diff of a plan, with what follows from it for groups and carry lists.
pub(super) async fn preview(plan: &Plan, snapshot: &Snapshot) -> Result<String> {
    let mut settled = plan.clone();
    if plan.records.iter().all(|step| snapshot.records.get(&step.place) == step.before.as_ref()) {
        settled.settle(&snapshot.records);
    }
    Ok(blocking(move || settled.diff()).await?)
}
