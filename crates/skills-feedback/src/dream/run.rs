//! Takes a dream's candidates one by one, within its lease and its cap.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    sync::Arc,
    time::Duration,
};

use jiff::SignedDuration;
use skills_core::{Catalog, Change, Digest, Edit, Model, StoreError, text};

use super::{
    Action, Dream, Ending, Pass, Progress, Report, Status, Submitted,
    candidate::Candidate,
    draft,
    plan::Survey,
    question::{self, Decision, Reply},
    queue,
};
use crate::{
    SummaryError,
    store::{Mark, keys},
    summarize,
    summary::MAX_SKILL_BYTES,
};

/// How long a dream that died keeps others out. A living one renews it at each heartbeat.
const LEASE: SignedDuration = SignedDuration::from_mins(1);
const HEARTBEAT: Duration = Duration::from_secs(1);
const MAX_FAILURES_IN_A_ROW: usize = 3;

/// Why a candidate went no further.
enum Halt {
    At(Status, String),
    Stopped,
    Store(StoreError),
}

impl From<StoreError> for Halt {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

fn rejected(why: impl ToString) -> Halt {
    Halt::At(Status::Rejected, why.to_string())
}

fn failed(why: impl ToString) -> Halt {
    Halt::At(Status::Failed, why.to_string())
}

pub(super) struct Run<'a> {
    dream: &'a Dream<'a>,
    catalog: Arc<Catalog>,
    holder: String,
    /// The skills that a change of this dream or a waiting proposal is about.
    touched: HashSet<String>,
    calls: usize,
    /// The calls that its candidates need, or the cap if that is less.
    most_calls: usize,
    failures_in_a_row: usize,
}

impl<'a> Run<'a> {
    pub(super) fn new(dream: &'a Dream<'a>, catalog: Arc<Catalog>) -> Self {
        let holder = format!("{:016x}", RandomState::new().hash_one(()));
        Self {
            dream,
            catalog,
            holder,
            touched: HashSet::new(),
            calls: 0,
            most_calls: 0,
            failures_in_a_row: 0,
        }
    }

    pub(super) async fn all(mut self) -> Result<Report, StoreError> {
        if self.dream.options.dry_run {
            return self.work().await;
        }
        if !self.lease().await? {
            return Ok(Report::empty(Ending::AlreadyRunning));
        }
        let report = self.work().await;
        let released = self.dream.store.release(&self.dream.library, &self.holder).await;
        report.and_then(|report| released.map(|()| report))
    }

    async fn lease(&self) -> Result<bool, StoreError> {
        let now = self.dream.host.now();
        let until = now.checked_add(LEASE).unwrap_or(now);
        self.dream.store.lease(&self.dream.library, &self.holder, now, until).await
    }

    async fn go_on(&self) -> Result<(), Halt> {
        let may = !self.dream.host.should_stop().await
            && (self.dream.options.dry_run || self.lease().await?);
        if may { Ok(()) } else { Err(Halt::Stopped) }
    }

    /// Waits for a slow step, unless the dream has to stop meanwhile.
    async fn watched<T>(&self, step: impl Future<Output = T>) -> Result<T, Halt> {
        let heartbeats = async {
            loop {
                tokio::time::sleep(HEARTBEAT).await;
                self.go_on().await?;
            }
        };
        tokio::select! {
            done = step => Ok(done),
            halted = heartbeats => halted,
        }
    }

    async fn work(&mut self) -> Result<Report, StoreError> {
        let Dream { store, host, library, model, options, .. } = self.dream;
        let (candidates, order) = match self.plan().await {
            Ok(plan) => plan,
            Err(Halt::Store(error)) => return Err(error),
            Err(_) => return Ok(Report::empty(Ending::Stopped)),
        };
        let mut actions: Vec<_> = candidates.iter().map(action).collect();
        let mut ending = Ending::Finished;
        for at in order.into_iter().filter(|_| !options.dry_run) {
            let candidate = &candidates[at];
            let action = &mut actions[at];
            let needs_model = candidate.pass != Pass::Prune;
            if self.is_touched(candidate) || (needs_model && model.is_none()) {
                continue;
            }
            if needs_model && self.calls >= options.max_calls {
                ending = Ending::OutOfCalls;
                break;
            }
            if self.failures_in_a_row >= MAX_FAILURES_IN_A_ROW {
                ending = Ending::ModelDown;
                break;
            }
            match self.take(candidate, action).await {
                Ok(()) => {}
                Err(Halt::At(status, why)) => {
                    let is_final = matches!(status, Status::Declined);
                    let mark = if is_final { Mark::Settled } else { Mark::Failed(host.now()) };
                    store.mark(library, &[candidate.topic()], mark).await?;
                    action.status = status;
                    action.detail = Some(text::shorten(&text::one_line(&why), 400).into());
                }
                Err(Halt::Stopped) => {
                    ending = Ending::Stopped;
                    break;
                }
                Err(Halt::Store(error)) => return Err(error),
            }
        }
        // A skill that was rewritten or archived needs no summary of its old text.
        actions.retain(|action| {
            (action.kind, action.status) != (Pass::Summarize, Status::Candidate)
                || !self.touched.contains(&action.skills[0])
        });
        Ok(Report { actions, calls: self.calls, ending })
    }

    /// The candidates, and the positions of those to take up, in order.
    async fn plan(&mut self) -> Result<(Vec<Candidate>, Vec<usize>), Halt> {
        let Dream { store, host, library, options, .. } = self.dream;
        let closed = host.closed().await.map_err(StoreError::new)?;
        self.touched.extend(closed.skills);
        let feedback = store.list(std::slice::from_ref(library)).await?;
        let marks = store.marks(library).await?;
        let catalog = self.catalog.clone();
        let lessons = self.dream.lessons.clone();
        let repeats = self.dream.repeats.clone();
        let now = host.now();
        let limits = options.clone();
        let survey = tokio::task::spawn_blocking(move || {
            let survey = Survey {
                catalog: &catalog,
                feedback: &feedback,
                lessons: &lessons,
                repeats: &repeats,
                marks: &marks,
                now,
                options: &limits,
            };
            (survey.candidates(), marks)
        });
        let (mut candidates, marks) = self.watched(survey).await?.map_err(StoreError::new)?;
        candidates.retain(|found| {
            !self.is_touched(found) && !closed.topics.contains(&found.change_topic())
        });
        let order = queue::order(&candidates, &marks, options.max_calls);
        let asked = order.iter().filter(|at| candidates[**at].pass != Pass::Prune).count();
        self.most_calls = asked.min(options.max_calls);
        Ok((candidates, order))
    }

    fn is_touched(&self, candidate: &Candidate) -> bool {
        candidate.skills.iter().any(|skill| self.touched.contains(skill.name().as_str()))
    }

    async fn take(&mut self, candidate: &Candidate, action: &mut Action) -> Result<(), Halt> {
        self.go_on().await?;
        let mut change = match self.dream.model.filter(|_| candidate.pass != Pass::Prune) {
            None => draft::prune(candidate),
            Some(model) => {
                read(candidate).await?;
                let call = self.calls + 1;
                self.dream.host.before_call(Progress { call, most_calls: self.most_calls, action });
                if candidate.pass == Pass::Summarize {
                    self.summarize(model, candidate).await?;
                    action.status = Status::Applied;
                    return Ok(());
                }
                let change = self.draft(model, candidate).await?;
                self.rehearse(candidate, &change).await?;
                self.go_on().await?;
                change
            }
        };

        change.topic = Some(candidate.change_topic());
        change.batch = Some(format!("dream-{}", self.holder));
        let mut topics = vec![candidate.topic()];
        match change.edits.first() {
            Some(Edit::Create { name, .. }) => action.skills.insert(0, name.to_string()),
            // The dream's own text gives no ground for another rewrite.
            Some(Edit::Update { text, .. }) => {
                topics.extend([Pass::Expand, Pass::Optimize].map(|pass| {
                    Candidate { pass, ..candidate.clone() }.topic_at([Digest::of(text)])
                }));
            }
            _ => {}
        }
        topics.extend(&candidate.lessons);
        let names: Vec<_> =
            change.edits.iter().map(|edit| draft::target(edit).to_owned()).collect();
        if let Some(name) = names.iter().find(|name| self.touched.contains(*name)) {
            return Err(failed(format!("another change to {name} came first")));
        }
        let (status, id) = match self.dream.host.submit(change).await.map_err(failed)? {
            Submitted::Applied(id) => (Status::Applied, id),
            Submitted::Proposed(id) => (Status::Proposed, id),
        };
        action.status = status;
        action.id = Some(id);
        self.touched.extend(names);
        Ok(self.dream.store.mark(&self.dream.library, &topics, Mark::Settled).await?)
    }

    fn count_call(&mut self, has_failed: bool) {
        self.calls += 1;
        self.failures_in_a_row = if has_failed { self.failures_in_a_row + 1 } else { 0 };
    }

    async fn summarize(&mut self, model: &dyn Model, candidate: &Candidate) -> Result<(), Halt> {
        let skill = &candidate.skills[0];
        let summary = self.watched(summarize(model, skill)).await?;
        let has_failed = matches!(summary, Err(SummaryError::Model(_)));
        self.count_call(has_failed);
        let summary = summary.map_err(if has_failed { failed } else { rejected })?;
        Ok(self.dream.store.keep_summary(&skill.key(), skill.digest(), &summary).await?)
    }

    async fn draft(&mut self, model: &dyn Model, candidate: &Candidate) -> Result<Change, Halt> {
        let response = self.watched(model.complete(&question::request(candidate))).await?;
        self.count_call(response.is_err());
        let response = response.map_err(|error| failed(format!("the model failed: {error}")))?;
        let reply = Reply::parse(&response.text).map_err(rejected)?;
        if reply.decision == Decision::Skip {
            return Err(Halt::At(Status::Declined, "the model saw nothing to do".into()));
        }
        let catalog = self.catalog.clone();
        let candidate = candidate.clone();
        let change =
            tokio::task::spawn_blocking(move || draft::change(&catalog, &candidate, &reply));
        change.await.map_err(failed)?.map_err(rejected)
    }

    /// Refuses a change after which a prompt that recalls its skill now would no longer do so.
    async fn rehearse(&self, candidate: &Candidate, change: &Change) -> Result<(), Halt> {
        let scopes: Vec<_> = candidate.skills.iter().map(|skill| skill.scope.clone()).collect();
        let kept = self.dream.store.prompts(&scopes).await?;
        for skill in &candidate.skills {
            let own = kept.iter().filter(|prompt| keys(skill).any(|key| key == prompt.skill));
            let prompts: Vec<_> = own.map(|prompt| prompt.text.to_string()).collect();
            let name = skill.name();
            if !prompts.is_empty()
                && !self
                    .watched(self.dream.host.rehearse(change, name, &prompts))
                    .await?
                    .map_err(failed)?
            {
                return Err(rejected(format!(
                    "a prompt that led to {name} would no longer recall it"
                )));
            }
        }
        Ok(())
    }
}

/// Reads the skills' files off the runtime's threads.
async fn read(candidate: &Candidate) -> Result<(), Halt> {
    let skills = candidate.skills.clone();
    let bytes = tokio::task::spawn_blocking(move || {
        let length = |skill: &skills_core::Entry| {
            Some(skill.text().len()).filter(|_| skill.exact_body().is_some())
        };
        skills.iter().map(length).sum::<Option<usize>>()
    });
    match bytes.await.map_err(failed)? {
        None => Err(failed("a skill changed while the dream ran")),
        Some(bytes) if bytes > MAX_SKILL_BYTES => {
            Err(Halt::At(Status::Reported, "over 200 kB is too much to show a model whole".into()))
        }
        Some(_) => Ok(()),
    }
}

fn action(candidate: &Candidate) -> Action {
    Action {
        kind: candidate.pass,
        skills: candidate.skills.iter().map(|skill| skill.name().to_string()).collect(),
        reason: candidate.reason.clone(),
        status: if candidate.obstacle.is_some() { Status::Reported } else { Status::Candidate },
        detail: candidate.obstacle.map(str::to_owned),
        id: None,
    }
}
