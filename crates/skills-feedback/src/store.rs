//! Where feedback is kept.

mod memory;

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use skills_core::{Digest, Entry, Notes, Scope, SessionKey, SkillKey, StoreError, async_trait};

pub use self::memory::MemoryStore;
use crate::{Exchange, Feedback, Prompt};

/// The most feedback that is kept in one scope.
pub const MAX_FEEDBACK: usize = 5000;
/// How many versions of one skill keep their summaries, so that an undo finds its own again.
pub const MAX_SUMMARIES: usize = 3;

/// A lease that lasts much longer than this was taken under a wrong clock, and holds nobody up.
pub const MAX_LEASE: SignedDuration = SignedDuration::from_hours(24);

/// What use has taught about the skills of some scopes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Learned {
    /// The prompts that [teach](Prompt::teaches), oldest first.
    pub prompts: HashMap<SkillKey, Vec<String>>,
    /// Summaries, by the content that they were written for.
    pub summaries: HashMap<Digest, String>,
}

impl Learned {
    /// Fills in an entry's prompts and summary: for [`Catalog::annotated`].
    ///
    /// [`Catalog::annotated`]: skills_core::Catalog::annotated
    pub fn annotate(&self, entry: &Entry, notes: &mut Notes) {
        notes.summary = self.summaries.get(&entry.digest()).cloned();
        notes.prompts.clear();
        if !self.prompts.is_empty() {
            let kept = keys(entry).filter_map(|key| self.prompts.get(&key));
            notes.prompts.extend(kept.flatten().take(Prompt::MAX_PER_SKILL).cloned());
        }
    }
}

/// What a skill's prompts are kept under: its name, and those of the skills merged into it.
pub(crate) fn keys(entry: &Entry) -> impl Iterator<Item = SkillKey> {
    let aliases = entry.meta().aliases.iter().filter_map(|alias| alias.parse().ok());
    std::iter::once(entry.key()).chain(aliases.map(|name| SkillKey { name, ..entry.key() }))
}

/// What to [erase](FeedbackStore::forget).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Forget {
    /// One piece of feedback, if it was given in one of these scopes.
    One(Vec<Scope>, u64),
    /// The feedback, prompts and latest exchange of a session.
    Session(SessionKey),
    /// The same of every session in these scopes.
    Scopes(Vec<Scope>),
    /// Everything that the speaker with this id said, in every scope. Other people's feedback
    /// on what they asked stays, without the exchange.
    Speaker(String),
}

/// How much was erased.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Forgotten {
    /// Thumbs and corrections.
    pub feedback: u64,
    /// Kept prompts.
    pub prompts: u64,
}

/// What became of a topic that a dream took up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// It was handed over, or the model saw nothing to do. It is never raised again.
    Settled,
    /// It failed at this time, and goes to the back of the queue.
    Failed(Timestamp),
}

/// Storage for feedback, kept prompts, summaries and the dream. Times are kept to the millisecond.
#[async_trait]
pub trait FeedbackStore: Send + Sync {
    /// Stores feedback under an id that is higher than any before, erased ones included. Past
    /// [`MAX_FEEDBACK`] in its session's scope, the oldest goes.
    async fn record(&self, feedback: &Feedback) -> Result<u64, StoreError>;

    /// The feedback of the sessions in these scopes, by id.
    async fn list(&self, scopes: &[Scope]) -> Result<Vec<Feedback>, StoreError>;

    /// Replaces a session's latest exchange.
    async fn set_exchange(
        &self,
        session: &SessionKey,
        exchange: &Exchange,
        at: Timestamp,
    ) -> Result<(), StoreError>;

    /// A session's latest exchange.
    async fn exchange(&self, session: &SessionKey) -> Result<Option<Exchange>, StoreError>;

    /// Keeps each prompt as its skill's newest, in place of one with the same text, unless only
    /// that one teaches. Past [`Prompt::MAX_PER_SKILL`], the oldest that does not teach goes, or
    /// else the oldest.
    async fn keep_prompts(&self, prompts: &[Prompt]) -> Result<(), StoreError>;

    /// Drops the prompts that have the skill and text of one of these.
    async fn drop_prompts(&self, prompts: &[Prompt]) -> Result<(), StoreError>;

    /// The prompts of these scopes' skills, oldest first.
    async fn prompts(&self, scopes: &[Scope]) -> Result<Vec<Prompt>, StoreError>;

    /// Keeps the summary of one version of a skill, and those of the latest [`MAX_SUMMARIES`].
    async fn keep_summary(
        &self,
        skill: &SkillKey,
        version: Digest,
        summary: &str,
    ) -> Result<(), StoreError>;

    /// All that a catalog of these scopes is annotated with. Every turn calls this.
    async fn learned(&self, scopes: &[Scope]) -> Result<Learned, StoreError>;

    /// Erases people's words.
    async fn forget(&self, what: &Forget) -> Result<Forgotten, StoreError>;

    /// Drops the latest exchanges that were set before `cutoff`, and the marks of failures
    /// before it.
    async fn fold(&self, cutoff: Timestamp) -> Result<(), StoreError>;

    /// Sets the mark of each topic in a library.
    async fn mark(&self, library: &Scope, topics: &[Digest], mark: Mark) -> Result<(), StoreError>;

    /// The topics that a library's dreams have taken up.
    async fn marks(&self, library: &Scope) -> Result<HashMap<Digest, Mark>, StoreError>;

    /// Takes or renews the right to dream in a library until `until`, in one atomic step. It is
    /// `false` if another holder's lease runs past `now`, unless that ends more than
    /// [`MAX_LEASE`] after `until`.
    async fn lease(
        &self,
        library: &Scope,
        holder: &str,
        now: Timestamp,
        until: Timestamp,
    ) -> Result<bool, StoreError>;

    /// Ends a lease, if it is this holder's.
    async fn release(&self, library: &Scope, holder: &str) -> Result<(), StoreError>;
}
