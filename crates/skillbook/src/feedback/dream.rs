//! Gives the dream its catalog, its recall and its write path.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use jiff::{SignedDuration, Timestamp};
use skills_core::{BoxError, Catalog, Change, SkillName, Speaker, async_trait};
use skills_feedback::dream::{
    Closed, Dream, DreamHost, Ending, Options, Progress, Report, Submitted,
};
use skills_registry::Outcome;
use tokio::sync::OnceCell;

use super::{Learning, only_writers, open_model};
use crate::{Result, Skillbook, Snapshot, error::blocking};

/// How far ahead another host's clock may plausibly be.
const MAX_CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(5);

/// How one dream differs from the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DreamOptions {
    /// Only report the candidates: ask no model, and change nothing.
    pub dry_run: bool,
    /// Do nothing unless the agent is idle.
    pub if_idle: bool,
}

impl Learning<'_> {
    /// Runs the library's upkeep once, on the word of an owner or admin. Activity in any session
    /// stops it.
    pub async fn dream(self, speaker: &Speaker, options: DreamOptions) -> Result<Report> {
        self.dream_until(speaker, options, std::future::pending()).await
    }

    /// Like [`dream`](Self::dream), and stops cleanly once `stop` is ready.
    pub async fn dream_until(
        self,
        speaker: &Speaker,
        options: DreamOptions,
        stop: impl Future<Output = ()>,
    ) -> Result<Report> {
        self.dream_with_progress(speaker, options, stop, &|_| {}).await
    }

    /// Like [`dream_until`](Self::dream_until), and tells `progress` of each call to the model
    /// before it is made.
    pub async fn dream_with_progress(
        self,
        speaker: &Speaker,
        options: DreamOptions,
        stop: impl Future<Output = ()>,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Report> {
        only_writers(speaker, "start a dream")?;
        let settings = &self.book.config().dream;
        let last_activity = self.last_activity().await?;
        let idle = SignedDuration::from_secs(settings.idle_seconds.into());
        let is_busy =
            last_activity.plausible.is_some_and(|at| self.book.now().duration_since(at) < idle);
        if options.if_idle && is_busy {
            return Ok(Report::empty(Ending::NotIdle));
        }
        let model = if options.dry_run { None } else { open_model(self.book).await? };
        let host = DreamContext {
            book: self.book,
            speaker,
            catalog: Arc::new(self.book.catalog().await),
            snapshot: OnceCell::new(),
            last_activity,
            is_stopped: AtomicBool::new(false),
            progress,
        };
        let limits = self.dream_limits(options.dry_run).await?;
        let lessons = self.lessons().await?;
        let repeats = self.history().repeats(&lessons).await?;
        let dream = Dream::new(self.store(), &host, self.book.0.scope.clone());
        let dream = dream.model(model.as_deref()).lessons(lessons).repeats(repeats).options(limits);

        let mut running = std::pin::pin!(dream.run(host.catalog.clone()));
        tokio::select! {
            report = &mut running => Ok(report?),
            () = stop => {
                host.is_stopped.store(true, Ordering::Relaxed);
                Ok(running.await?)
            }
        }
    }

    async fn dream_limits(self, dry_run: bool) -> Result<Options> {
        let settings = &self.book.config().dream;
        let mut limits = Options::default();
        limits.dry_run = dry_run;
        limits.max_calls = settings.max_calls;
        limits.prune_after = SignedDuration::from_hours(24 * i64::from(settings.prune_after_days));
        for change in self.book.changes().registry().history(None).await? {
            if self.book.now().duration_since(change.at) < limits.prune_after {
                limits.changed_lately.extend(change.skills);
            }
        }
        let book = self.book.clone();
        let (files, _) = blocking(move || book.0.sources.places.instructions()).await?;
        limits.instructions = files.into_iter().map(|file| file.text).collect();
        Ok(limits)
    }

    async fn last_activity(self) -> Result<Activity> {
        let until = self.book.now().checked_add(MAX_CLOCK_SKEW).unwrap_or(Timestamp::MAX);
        let records = self.book.records();
        Ok(Activity {
            plausible: records.journal().last_activity_until(records.scopes(), until).await?,
            any: records.journal().last_activity(records.scopes()).await?,
        })
    }
}

/// The times of the latest events. If either moves on, something has happened.
#[derive(Clone, Copy)]
struct Activity {
    /// Without the events that a wrong clock put in the future, which would hide the rest.
    plausible: Option<Timestamp>,
    /// With them, since it may be this clock that is wrong.
    any: Option<Timestamp>,
}

impl Activity {
    fn is_after(self, earlier: Self) -> bool {
        self.plausible > earlier.plausible || self.any > earlier.any
    }
}

/// What a running dream asks of its [`Skillbook`].
struct DreamContext<'a> {
    book: &'a Skillbook,
    speaker: &'a Speaker,
    catalog: Arc<Catalog>,
    /// Built for the first rehearsal, since most dreams have none.
    snapshot: OnceCell<Snapshot>,
    last_activity: Activity,
    is_stopped: AtomicBool,
    progress: &'a (dyn Fn(Progress<'_>) + Sync),
}

#[async_trait]
impl DreamHost for DreamContext<'_> {
    fn now(&self) -> Timestamp {
        self.book.now()
    }

    fn before_call(&self, progress: Progress<'_>) {
        (self.progress)(progress);
    }

    async fn should_stop(&self) -> bool {
        let latest = self.book.learning().last_activity().await;
        self.is_stopped.load(Ordering::Relaxed)
            || latest.is_ok_and(|latest| latest.is_after(self.last_activity))
    }

    async fn closed(&self) -> Result<Closed, BoxError> {
        let registry = self.book.changes().registry();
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
        let snapshot =
            self.snapshot.get_or_try_init(|| self.book.index(self.catalog.clone(), false));
        let index = snapshot.await?.index().clone();
        let edits = change.edits.clone();
        let skill = skill.clone();
        let prompts = prompts.to_vec();
        Ok(blocking(move || index.lost_prompts(&edits, &skill, &prompts)).await??.is_empty())
    }

    async fn submit(&self, change: Change) -> Result<Submitted, BoxError> {
        let call = self.book.changes().request(self.speaker, &self.catalog);
        match self.book.changes().registry().submit(call, change).await? {
            Outcome::Applied { id, .. } => Ok(Submitted::Applied(id)),
            Outcome::Proposed { id, .. } => Ok(Submitted::Proposed(id)),
            _ => Err("it changes nothing".into()),
        }
    }
}
