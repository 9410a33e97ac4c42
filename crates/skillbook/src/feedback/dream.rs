//! Gives the dream its catalog, its recall and its write path.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use jiff::{SignedDuration, Timestamp};
use skills_core::{BoxError, Catalog, Change, SkillName, Speaker, async_trait};
use skills_feedback::dream::{Closed, Dream, Ending, Host, Options, Report, Submitted};
use skills_registry::Outcome;
use tokio::sync::OnceCell;

use super::only_writers;
use crate::{Result, Skillbook, Snapshot, error::blocking};

/// How one dream differs from the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DreamOptions {
    /// Only report the candidates: ask no model, and change nothing.
    pub dry_run: bool,
    /// Do nothing unless the agent is idle.
    pub if_idle: bool,
}

impl Skillbook {
    /// Runs the library's upkeep once, on the word of an owner or admin. Activity in any session
    /// stops it.
    pub async fn dream(&self, speaker: &Speaker, options: DreamOptions) -> Result<Report> {
        self.dream_until(speaker, options, std::future::pending()).await
    }

    /// Like [`dream`](Self::dream), and stops cleanly once `stop` is ready.
    pub async fn dream_until(
        &self,
        speaker: &Speaker,
        options: DreamOptions,
        stop: impl Future<Output = ()>,
    ) -> Result<Report> {
        only_writers(speaker, "start a dream")?;
        let settings = &self.config().dream;
        let last_activity = self.journal().last_activity(self.scopes()).await?;
        let idle = SignedDuration::from_secs(settings.idle_seconds.into());
        if options.if_idle && last_activity.is_some_and(|at| self.now().duration_since(at) < idle) {
            return Ok(Report::empty(Ending::NotIdle));
        }
        let model = if options.dry_run { None } else { self.model()? };
        let host = Sleeper {
            book: self,
            speaker,
            catalog: Arc::new(self.catalog().await),
            snapshot: OnceCell::new(),
            last_activity,
            is_stopped: AtomicBool::new(false),
        };
        let mut limits = Options::default();
        (limits.dry_run, limits.max_calls) = (options.dry_run, settings.max_calls);
        limits.prune_after = SignedDuration::from_hours(24 * i64::from(settings.prune_after_days));
        let dream = Dream::new(self.feedback_store(), &host, self.scope().clone());
        let dream = dream.model(model.as_deref()).options(limits);

        let mut running = std::pin::pin!(dream.run(host.catalog.clone()));
        tokio::select! {
            report = &mut running => Ok(report?),
            () = stop => {
                host.is_stopped.store(true, Ordering::Relaxed);
                Ok(running.await?)
            }
        }
    }
}

struct Sleeper<'a> {
    book: &'a Skillbook,
    speaker: &'a Speaker,
    catalog: Arc<Catalog>,
    /// Built for the first rehearsal, since most dreams have none.
    snapshot: OnceCell<Snapshot>,
    last_activity: Option<Timestamp>,
    is_stopped: AtomicBool,
}

#[async_trait]
impl Host for Sleeper<'_> {
    fn now(&self) -> Timestamp {
        self.book.now()
    }

    async fn should_stop(&self) -> bool {
        let latest = self.book.journal().last_activity(self.book.scopes()).await;
        self.is_stopped.load(Ordering::Relaxed) || latest.is_ok_and(|at| at > self.last_activity)
    }

    async fn closed(&self) -> Result<Closed, BoxError> {
        let registry = self.book.registry();
        let open = registry.proposals().await?.into_iter().filter(|p| p.stale.is_none());
        let labels = open.flat_map(|proposal| proposal.change.skills);
        let name = |label: String| label.rsplit('/').next().unwrap_or_default().to_owned();
        Ok(Closed { skills: labels.map(name).collect(), topics: registry.settled_topics().await? })
    }

    async fn rehearse(
        &self,
        change: &Change,
        skill: &SkillName,
        prompts: &[String],
    ) -> Result<bool, BoxError> {
        let snapshot = self.snapshot.get_or_try_init(|| self.book.index(self.catalog.clone()));
        let index = snapshot.await?.index().clone();
        let (edits, skill, prompts) = (change.edits.clone(), skill.clone(), prompts.to_vec());
        Ok(blocking(move || index.lost_prompts(&edits, &skill, &prompts)).await??.is_empty())
    }

    async fn submit(&self, change: Change) -> Result<Submitted, BoxError> {
        let call = self.book.request(self.speaker, &self.catalog);
        match self.book.registry().submit(call, change).await? {
            Outcome::Applied { id, .. } => Ok(Submitted::Applied(id)),
            Outcome::Proposed { id, .. } => Ok(Submitted::Proposed(id)),
            _ => Err("it changes nothing".into()),
        }
    }
}
