//! What was changed, and the way back.

use skills_core::{Change, Origin};

use super::{Call, Logged, Registry, blocking, log::Head};
use crate::{
    Error, Status,
    draft::{Draft, Imported},
    error::{Result, refuse},
};

/// What an undo did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Undone {
    /// The changes that were reverted, newest first.
    pub reverted: Vec<Logged>,
    /// Why other changes of the same batch had to stay.
    pub refusals: Vec<String>,
}

impl Registry {
    /// The changes that took effect, newest first: all, or those to one skill.
    pub async fn history(&self, skill: Option<&str>) -> Result<Vec<Logged>, Error> {
        self.snapshot().await?;
        let rows = self.rows(&[Status::Applied, Status::Undone]).await?.into_iter().rev();
        let concerns = |change: &Logged| skill.is_none_or(|s| change.skills.iter().any(|n| n == s));
        Ok(rows.map(Logged::new).filter(concerns).collect())
    }

    /// What a change did, or an [unfinished](Self::unfinished) one was to do, as a unified diff
    /// that is safe to print.
    pub async fn diff(&self, id: i64) -> Result<String, Error> {
        let begun = [Status::Applied, Status::Undone, Status::Pending, Status::Abandoned];
        if self.rows(&begun).await?.iter().all(|(row, _)| row.id != id) {
            refuse!("There is no change {id} here.");
        }
        let plan = self.plan(id).await?;
        Ok(blocking(move || plan.diff()).await?)
    }

    /// Puts back, byte for byte, what change `id` replaced. An undo is a change too, so undoing
    /// that one by its id is a redo.
    ///
    /// With no id it reverts the latest change that is no undo, and with it the rest of its
    /// [batch](Change::batch). What was edited since is never overwritten.
    pub async fn undo(&self, call: Call<'_>, id: Option<i64>) -> Result<Undone, Error> {
        call.check_permission()?;
        let ids = match id {
            Some(id) => vec![id],
            None => self.latest_batch().await?,
        };
        let mut undone = Undone::default();
        for id in ids {
            match self.revert(call, id).await {
                Ok(change) => undone.reverted.push(change),
                Err(Error::Refused(cause)) => undone.refusals.push(cause),
                Err(error) => return Err(error),
            }
        }
        if undone.reverted.is_empty() {
            refuse!("{}", undone.refusals.join(" "));
        }
        Ok(undone)
    }

    /// The files that a person's commands wrote into a skill since it was last created. Of those
    /// commands, only an import writes bundled files.
    pub(super) async fn imported(&self, skill: &str) -> Result<Imported> {
        let mut imported = Imported::new();
        for (row, head) in self.rows(&[Status::Applied]).await?.into_iter().rev() {
            if head.origin == Origin::Person && head.reverts.is_empty() && head.skills == [skill] {
                let plan = self.plan(row.id).await?;
                let is_first = !plan.arrivals.is_empty();
                imported.extend(blocking(move || plan.written()).await?);
                if is_first {
                    break;
                }
            }
        }
        Ok(imported)
    }

    async fn latest_batch(&self) -> Result<Vec<i64>> {
        self.snapshot().await?;
        let rows = self.rows(&[Status::Applied]).await?;
        let mut changes = rows.iter().rev().filter(|(_, head)| head.reverts.is_empty());
        let Some((latest, Head { batch, .. })) = changes.next() else {
            refuse!("There is nothing to undo.");
        };
        let rest = changes.filter(|(_, head)| batch.is_some() && head.batch == *batch);
        Ok([latest.id].into_iter().chain(rest.map(|(row, _)| row.id)).collect())
    }

    async fn revert(&self, call: Call<'_>, id: i64) -> Result<Logged> {
        let writing = self.begin().await?;
        let rows = self.rows(&[Status::Applied, Status::Undone]).await?;
        let (mut row, old) = match rows.into_iter().find(|(row, _)| row.id == id) {
            Some((row, head)) if row.status == Status::Applied => (row, head),
            Some(_) => refuse!("Change {id} is already undone."),
            None => refuse!("There is no change {id} here."),
        };
        let plan = self.plan(id).await?.inverse();
        let snapshot = writing.snapshot.clone();
        let plan = match blocking(move || plan.check(&snapshot.records).map(|()| plan)).await? {
            Err(Error::Refused(cause)) => refuse!(
                "Change {id} ({}) cannot be undone. {cause} Revert the later edit first.",
                old.summary
            ),
            checked => checked?,
        };
        let phrases = vec![format!("undo {id} ({})", old.summary)];
        let draft = Draft { phrases, skills: old.skills.clone(), ..Draft::default() };
        let mut head = Head::new(call, Change::new(Origin::Person, "", Vec::new()), &draft);
        head.reverts = [&[id], old.reverts.as_slice()].concat();
        writing.apply(row.scope.clone(), head, plan).await?;
        row.status = Status::Undone;
        Ok(Logged::new((row, old)))
    }
}
