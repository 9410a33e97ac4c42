//! What the log says of a change or a proposal.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skills_core::{Change, Digest, Origin, Scope, StoreError, text};

use super::{Call, Registry};
use crate::{
    Question, Status, draft::Draft, error::Result, plan::Plan, record::decode, store::Row,
};

/// The part of a row that listings read. Its JSON form is a stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Head {
    pub(super) origin: Origin,
    pub(super) speaker: String,
    pub(super) agent: Option<String>,
    pub(super) at: Timestamp,
    pub(super) summary: String,
    pub(super) skills: Vec<String>,
    pub(super) reason: String,
    pub(super) warnings: Vec<String>,
    pub(super) topic: Option<String>,
    pub(super) batch: Option<String>,
    /// Of a proposal's plan, to tell when it is made twice.
    pub(super) digest: Option<Digest>,
    /// The proposal that this change carries out.
    pub(super) approves: Option<i64>,
    /// The change that this one reverts, then the one which that reverted, and so on.
    pub(super) reverts: Vec<i64>,
    /// The folder whose files it changes, and the process that began to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) folder: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) process: Option<u32>,
}

/// A change in history, or a proposal. Its texts hold no control characters.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Logged {
    /// Its number.
    pub id: i64,
    /// Whose it is.
    pub scope: Scope,
    /// What became of it.
    pub status: Status,
    /// Why it was rejected, lapsed or was abandoned.
    pub remark: Option<String>,
    /// Who drafted it.
    pub origin: Origin,
    /// The id of the speaker on whose word it was drafted.
    pub speaker: String,
    /// The agent that asked, unless it was the default one.
    pub agent: Option<String>,
    /// When it was proposed or applied.
    pub at: Timestamp,
    /// What it does, such as `create deploy`.
    pub summary: String,
    /// The skills that it concerns. An agent's own is written `agent/name`.
    pub skills: Vec<String>,
    /// Why it was drafted.
    pub reason: String,
    /// What in it calls for a close look.
    pub warnings: Vec<String>,
    /// The change that it reverts, if it is an undo.
    pub undoes: Option<i64>,
}

impl Head {
    pub(super) fn new(call: Call<'_>, terms: Change, draft: &Draft) -> Self {
        Self {
            origin: terms.origin,
            speaker: text::one_line(&call.speaker.id),
            agent: call.agent.map(text::one_line),
            at: call.now,
            summary: text::one_line(&draft.phrases.join(", ")),
            skills: draft.skills.iter().map(|skill| text::printable(skill).into_owned()).collect(),
            reason: text::one_line(&terms.reason),
            warnings: draft.warnings.iter().map(|warning| text::one_line(warning)).collect(),
            topic: terms.topic,
            batch: terms.batch,
            digest: None,
            approves: None,
            reverts: Vec::new(),
            folder: None,
            process: None,
        }
    }

    pub(super) fn question(&self, diff: String) -> Question {
        let Self { origin, agent, summary, reason, warnings, .. } = self.clone();
        Question { origin, agent, summary, reason, warnings, diff }
    }

    /// What becomes of other rows once this change is in effect.
    pub(super) fn consequences(&self) -> Vec<(i64, Status, Option<String>)> {
        let reverted = self.reverts.iter().zip([Status::Undone, Status::Applied].iter().cycle());
        let approved = self.approves.iter().zip([&Status::Approved]);
        reverted.chain(approved).map(|(id, status)| (*id, *status, None)).collect()
    }
}

impl Logged {
    pub(super) fn new((row, head): (Row, Head)) -> Self {
        let Row { id, scope, status, remark, .. } = row;
        let Head { origin, speaker, agent, at, summary, skills, reason, warnings, .. } = head;
        let undoes = head.reverts.first().copied();
        Self {
            id,
            scope,
            status,
            remark,
            origin,
            speaker,
            agent,
            at,
            summary,
            skills,
            reason,
            warnings,
            undoes,
        }
    }
}

impl Registry {
    /// The visible rows with one of these statuses, oldest first.
    pub(super) async fn rows(&self, statuses: &[Status]) -> Result<Vec<(Row, Head)>> {
        let rows = self.store.rows(Some(&self.config.scopes()), statuses).await?;
        rows.into_iter().map(|row| Ok(decode(&row.head).map(|head| (row, head))?)).collect()
    }

    pub(super) async fn plan(&self, id: i64) -> Result<Plan> {
        let plan = self.store.plan(id).await?;
        let plan = plan.ok_or_else(|| StoreError::new(format!("change {id} has no plan")))?;
        Ok(super::blocking(move || decode(&plan)).await??)
    }
}
