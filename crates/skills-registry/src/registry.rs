//! The write path, from a request to its outcome.

mod history;
mod log;
mod recovery;
mod review;
mod writing;

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use jiff::Timestamp;
use skills_core::{Catalog, Change, Origin, Speaker, StoreError, text, tool::Context};

use self::log::Head;
pub use self::{history::Undone, log::Logged, recovery::Unfinished, review::Proposal};
use crate::{
    Action, Config, Consent, Decision, Error, Policy, Snapshot, Status, Store,
    draft::{Draft, Drafter, Imported, Request},
    error::{Result, refuse},
    tree::join,
};

/// The one way to change a library. Its clones are cheap, and share their state.
#[derive(Clone)]
pub struct Registry {
    store: Arc<dyn Store>,
    config: Arc<Config>,
    latest: Arc<Mutex<Option<Arc<Snapshot>>>>,
}

/// What the host knows about one request.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Call<'a> {
    /// On whose word it is made.
    pub speaker: &'a Speaker,
    /// The agent that asks, unless it is the default one.
    pub agent: Option<&'a str>,
    /// The skills as that agent sees them.
    pub catalog: &'a Catalog,
    /// The time to record.
    pub now: Timestamp,
    /// Whom to ask. With nobody, a change that needs a yes waits as a proposal.
    pub consent: Option<&'a dyn Consent>,
}

/// What came of a request that broke no rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It is in effect.
    Applied {
        /// Its number in history.
        id: i64,
        /// What it did, such as `create deploy`.
        summary: String,
    },
    /// It waits for a person's answer.
    Proposed {
        /// The proposal's number.
        id: i64,
        /// What it would do.
        summary: String,
    },
    /// The person said no.
    Rejected {
        /// Why, if they said.
        reason: Option<String>,
    },
    /// The library was already as asked.
    Unchanged,
}

impl<'a> Call<'a> {
    /// A call by the default agent, with nobody to ask.
    pub fn new(speaker: &'a Speaker, catalog: &'a Catalog, now: Timestamp) -> Self {
        Self { speaker, agent: None, catalog, now, consent: None }
    }

    fn check_permission(&self) -> Result<()> {
        if !self.speaker.may_write() {
            let role = self.speaker.role;
            refuse!("Only an owner or admin may change the library, and the speaker is a {role}.");
        }
        Ok(())
    }
}

impl<'a> From<Context<'a>> for Call<'a> {
    fn from(context: Context<'a>) -> Self {
        Self { agent: context.agent, ..Self::new(context.speaker, context.catalog, context.now) }
    }
}

impl Registry {
    /// A registry over `store`. It does no I/O yet, so a store that is down can come up later.
    pub fn new(store: Arc<dyn Store>, config: Config) -> Self {
        Self { store, config: Arc::new(config), latest: Arc::default() }
    }

    /// Its settings.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The records as they are now: the same `Arc` after one small query, or a new one after two.
    ///
    /// It first finishes any change whose writer died, so call it before scanning the folder.
    /// It never waits for a living writer.
    pub async fn snapshot(&self) -> Result<Arc<Snapshot>, Error> {
        let mut state = self.store.pulse().await?;
        if state.has_pending {
            match self.recover_if_free().await {
                Ok(()) => state = self.store.pulse().await?,
                // Reading works without a writable state.
                Err(error) => tracing::warn!(%error, "cannot finish an interrupted change"),
            }
        }
        self.snapshot_at(state.revision).await
    }

    /// Sends edits of skills down the write path. They are applied together or not at all.
    pub async fn submit(&self, call: Call<'_>, mut change: Change) -> Result<Outcome, Error> {
        let edits = std::mem::take(&mut change.edits);
        self.write(call, change, Request::Edits(edits)).await
    }

    /// Sends a person's own command down the write path. It needs no further consent.
    pub async fn perform(&self, call: Call<'_>, action: Action) -> Result<Outcome, Error> {
        self.write(call, Change::new(Origin::Person, "", Vec::new()), Request::Action(action)).await
    }

    /// `terms` gives all but the edits, for which `request` stands.
    pub(crate) async fn write(
        &self,
        call: Call<'_>,
        terms: Change,
        request: Request,
    ) -> Result<Outcome> {
        call.check_permission()?;
        let mut writing = self.begin().await?;
        if let Some(topic) = &terms.topic
            && self.settled_topics().await?.contains(topic)
        {
            refuse!("This is already waiting for an answer, or was turned down before.");
        }
        let draft = self.draft(call, terms.origin, request, writing.snapshot.clone()).await?;
        if draft.plan.is_empty() {
            return Ok(Outcome::Unchanged);
        }
        let needs_consent = self.needs_consent(&terms, &draft);
        let folder_scope = draft.folder_scope.as_ref().unwrap_or(&self.config.folder_scope);
        let scope = draft.plan.scope(folder_scope);
        let head = Head::new(call, terms, &draft);
        let plan = draft.plan;
        if !needs_consent {
            return writing.apply(scope, head, plan).await;
        }
        let Some(consent) = call.consent else { return writing.propose(scope, head, &plan).await };

        // A person may take minutes, and other writers must not wait for that.
        let snapshot = writing.snapshot.clone();
        drop(writing);
        let decision = consent.ask(&head.question(review::preview(&plan, &snapshot).await?)).await;
        writing = self.begin().await?;
        match decision {
            Decision::Approve => {
                // The library may have changed while the lock was free.
                match writing.recheck(plan, head.origin, call.catalog).await {
                    Ok(plan) => writing.apply(scope, head, plan).await,
                    Err(Error::Refused(cause)) => refuse!("{cause} Nothing was written."),
                    Err(error) => Err(error),
                }
            }
            Decision::Reject(reason) => {
                let reason = remark(reason.as_deref());
                writing.log(scope, Status::Rejected, &head, &plan, reason.clone()).await?;
                Ok(Outcome::Rejected { reason })
            }
            Decision::Defer => writing.propose(scope, head, &plan).await,
        }
    }

    /// Checks a request against the rules, and works out its exact steps.
    async fn draft(
        &self,
        call: Call<'_>,
        origin: Origin,
        request: Request,
        snapshot: Arc<Snapshot>,
    ) -> Result<Draft> {
        let imported = match &request {
            Request::Action(Action::Import { name, agent, bundle, .. })
                if bundle.node.is_folder() =>
            {
                self.imported(&join(agent.as_deref().unwrap_or_default(), name)).await?
            }
            _ => Imported::new(),
        };
        let drafter = Drafter {
            config: self.config.clone(),
            snapshot,
            catalog: call.catalog.clone(),
            origin,
            keeps_bytes: origin == Origin::Person
                && matches!(request, Request::Action(_))
                && !matches!(request, Request::Action(Action::CreateWithTests { .. })),
            imported,
            draft: Draft::default(),
        };
        blocking(move || drafter.run(request)).await?
    }

    fn needs_consent(&self, terms: &Change, draft: &Draft) -> bool {
        let policy = match terms.origin {
            Origin::Person => return terms.needs_review,
            Origin::Dream => self.config.dream,
            _ => self.config.tools,
        };
        // A change with a warning, such as one that adds a script, asks even under `auto`.
        terms.needs_review || policy != Policy::Auto || !draft.warnings.is_empty()
    }

    async fn snapshot_at(&self, revision: i64) -> Result<Arc<Snapshot>> {
        if let Some(latest) = self.latest().clone().filter(|latest| latest.revision == revision) {
            return Ok(latest);
        }
        let records = self.store.records(&self.config.scopes()).await?;
        let config = self.config.clone();
        let snapshot =
            Arc::new(blocking(move || Snapshot::build(&config, revision, records)).await?);
        *self.latest() = Some(snapshot.clone());
        Ok(snapshot)
    }

    fn latest(&self) -> MutexGuard<'_, Option<Arc<Snapshot>>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Registry").field("config", &self.config).finish_non_exhaustive()
    }
}

/// A person's reason on one line, if they gave one.
fn remark(reason: Option<&str>) -> Option<String> {
    reason.map(text::one_line).filter(|reason| !reason.is_empty())
}

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, StoreError> {
    tokio::task::spawn_blocking(work).await.map_err(StoreError::new)
}
