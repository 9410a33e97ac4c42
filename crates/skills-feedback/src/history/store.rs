//! Where the uses of past conversations are kept, and how far those were read.

use std::collections::{BTreeMap, HashMap};

use jiff::{Timestamp, civil::Date};
use skills_core::{Digest, Notes, Scope, SkillKey, StoreError, async_trait};

/// The most past uses that are kept, in all scopes together. The oldest go first.
pub const MAX_PAST_USES: usize = 50_000;
/// The most bookmarks that are kept. What has lost its own is read again, and not counted again.
pub const MAX_BOOKMARKS: usize = 50_000;

/// A use that only a transcript knows of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PastUse {
    /// It is the same however often, and in whichever copy of a conversation, the use is found.
    pub id: Digest,
    /// The skill.
    pub skill: SkillKey,
    /// When it was loaded.
    pub at: Timestamp,
    /// Recall had pointed to the skill, and the journal takes that pointer for ignored.
    pub follows_pointer: bool,
}

impl PastUse {
    /// A use that followed no pointer.
    pub fn new(id: Digest, skill: SkillKey, at: Timestamp) -> Self {
        Self { id, skill, at, follows_pointer: false }
    }
}

/// The totals of one skill's [`PastUse`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PastUsage {
    /// How many there are.
    pub uses: u64,
    /// How many of them [followed a pointer](PastUse::follows_pointer).
    pub followed_pointers: u64,
    /// The time of the latest.
    pub last_used: Option<Timestamp>,
}

impl PastUsage {
    /// Adds these to what the journal has counted.
    pub fn annotate(&self, notes: &mut Notes) {
        notes.usage.uses += self.uses;
        notes.usage.last_used = notes.usage.last_used.max(self.last_used);
        notes.pushes.ignored = notes.pushes.ignored.saturating_sub(self.followed_pointers);
    }
}

/// Storage for what is learned from transcripts, besides lessons and feedback. It is apart from
/// the journal, so that all of it can be erased again.
#[async_trait]
pub trait HistoryStore: Send + Sync {
    /// Keeps the uses whose ids are new, all or none, and then the latest [`MAX_PAST_USES`].
    async fn keep_past_uses(&self, uses: &[PastUse]) -> Result<(), StoreError>;

    /// The totals of these scopes' skills.
    async fn past_usage(
        &self,
        scopes: &[Scope],
    ) -> Result<HashMap<SkillKey, PastUsage>, StoreError>;

    /// The past uses of these scopes' skills on each UTC day that had any.
    async fn past_uses_by_day(&self, scopes: &[Scope]) -> Result<BTreeMap<Date, u64>, StoreError>;

    /// Notes that the turn with this id became the feedback with that one, in `scope`.
    async fn note_correction(
        &self,
        turn: Digest,
        scope: &Scope,
        feedback: u64,
    ) -> Result<(), StoreError>;

    /// The feedback that each [noted](Self::note_correction) turn became.
    async fn past_corrections(&self) -> Result<HashMap<Digest, (Scope, u64)>, StoreError>;

    /// Sets each bookmark, all or none, and then keeps the [`MAX_BOOKMARKS`] that were set last.
    /// What a bookmark's text means is its reader's affair.
    async fn set_bookmarks(
        &self,
        bookmarks: &[(Digest, String)],
        at: Timestamp,
    ) -> Result<(), StoreError>;

    /// Every bookmark.
    async fn bookmarks(&self) -> Result<HashMap<Digest, String>, StoreError>;

    /// Notes that the user lets these sources be read from now on.
    async fn allow_sources(&self, sources: &[Digest]) -> Result<(), StoreError>;

    /// The sources that were [allowed](Self::allow_sources), in no order.
    async fn allowed_sources(&self) -> Result<Vec<Digest>, StoreError>;

    /// Erases all of the above, in every scope, and counts the uses.
    async fn clear_history(&self) -> Result<u64, StoreError>;
}
