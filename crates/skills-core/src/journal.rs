//! The append-only record of sessions, and the usage that follows from it.

mod log;
mod memory;
mod turn;

use std::collections::{BTreeMap, HashMap};

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

pub use self::{
    log::SessionLog,
    memory::MemoryJournal,
    turn::{GivenSkill, TurnRecord, pushed_pointers, pushed_skills},
};
use crate::{Digest, Scope, SessionKey, SkillKey, SkillName, StoreError, async_trait};

/// Something that happened in a session. Its JSON form is a stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
// Serde wants `Unknown` last, and a released variant keeps its number. So later ones count from 8.
#[repr(u8)]
pub enum Event {
    /// The session was given its prompt, which stays the same from then on.
    Prompted {
        /// The [snapshot](Journal::keep_snapshot) of the prompt.
        prompt: Digest,
        /// The snapshot of the list of skills that the prompt was made from.
        roster: Digest,
    },
    /// The session was told how the library has changed.
    Announced {
        /// The snapshot of the list of skills that it now knows of.
        roster: Digest,
    },
    /// A message arrived.
    Turn,
    /// A skill's body came with a message. This is no use: recall may have been wrong.
    Injected {
        /// The skill.
        skill: SkillKey,
        /// Its version.
        digest: Digest,
    },
    /// Recall pointed to a skill without its body. This is no use.
    Pointed {
        /// The skill.
        skill: SkillKey,
        /// Its version.
        digest: Digest,
    },
    /// The model or a person loaded a skill. This counts as use.
    ///
    /// For a skill that a message calls by name, it comes before the [`Injected`](Self::Injected).
    Loaded {
        /// The skill.
        skill: SkillKey,
        /// Its version.
        digest: Digest,
    },
    /// The host shortened the conversation, so what was injected is gone.
    Compacted,
    /// How likely recall thought it that a skill which it has just given was wanted.
    Weighed {
        /// The skill.
        skill: SkillKey,
        /// Its chance, in thousandths.
        per_mille: u16,
    } = 8,
    /// A message opened by calling a skill, with arguments.
    Called {
        /// The skill.
        skill: SkillKey,
        /// The digest of the arguments, by which a repeated call is told from a new one.
        arguments: Digest,
    },
    /// The session was given its always-on skills, as far as they fitted. This is no use.
    AlwaysOn {
        /// The name and version of each that came whole.
        bodies: Vec<(SkillName, Digest)>,
        /// They are in its prompt, which outlasts a compaction, and not among its messages.
        is_in_prompt: bool,
    },
    /// The latest turn's context was kept, for a host that sends the whole conversation each time
    /// and holds none of that itself.
    Kept {
        /// The digest of the turn's message.
        message: Digest,
        /// The digest of that message and of all the user's before it.
        conversation: Digest,
        /// The snapshot of the context, unless that was empty.
        context: Option<Digest>,
        /// The byte of the snapshot at which a skill was cut out, since it held the message's own
        /// words as its arguments.
        call_at: Option<usize>,
    },
    /// An event of a later release.
    #[serde(other)]
    Unknown = 7,
}

impl Event {
    /// The skill that this event counts as a use of.
    pub fn used_skill(&self) -> Option<&SkillKey> {
        match self {
            Self::Loaded { skill, .. } => Some(skill),
            _ => None,
        }
    }

    /// The skill whose body this event put in the conversation, whoever chose it.
    pub fn whole_skill(&self) -> Option<&SkillKey> {
        match self {
            Self::Injected { skill, .. } | Self::Loaded { skill, .. } => Some(skill),
            _ => None,
        }
    }

    /// The skill, and its version, that this event made known to the conversation.
    pub fn given_skill(&self) -> Option<(&SkillKey, Digest)> {
        match self {
            Self::Injected { skill, digest }
            | Self::Pointed { skill, digest }
            | Self::Loaded { skill, digest } => Some((skill, *digest)),
            _ => None,
        }
    }
}

/// One skill's totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// When it was first sighted or used.
    pub first_seen: Option<Timestamp>,
    /// How often the model or a person chose it.
    pub uses: u64,
    /// When that last happened.
    pub last_used: Option<Timestamp>,
}

/// How often recall pushed one skill, whole or as a pointer. That is counted apart from its
/// [`Usage`], since nobody chose it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pushes {
    /// How many turns it came with.
    pub count: u64,
    /// When that last happened.
    pub last: Option<Timestamp>,
    /// How many of those were pointers that no load has followed. Whether a model heeded a body
    /// cannot be known.
    pub ignored: u64,
}

impl Pushes {
    /// The totals of a skill that was pushed at least once.
    pub fn new(count: u64, last: Timestamp) -> Self {
        Self { count, last: Some(last), ignored: 0 }
    }
}

/// Storage for sessions and usage. Times are kept to the millisecond.
#[async_trait]
pub trait Journal: Send + Sync {
    /// Appends `events` and adds the uses among them to the totals, all or nothing.
    ///
    /// With `if_revision`, nothing happens and the answer is `false` unless the session is still
    /// at that [revision](SessionLog::revision). So two racing turns never give the same skill.
    async fn append(
        &self,
        session: &SessionKey,
        if_revision: Option<u64>,
        events: &[Event],
        at: Timestamp,
    ) -> Result<bool, StoreError>;

    /// A session's events. An unknown session has none, and is at revision 0.
    async fn session(&self, session: &SessionKey) -> Result<SessionLog, StoreError>;

    /// Notes that these skills exist. Each keeps the earliest time that it was seen at.
    ///
    /// Readers call this, so a journal may leave it undone rather than wait for another writer.
    async fn sight(&self, skills: &[SkillKey], at: Timestamp) -> Result<(), StoreError>;

    /// The totals of every skill that was sighted or used in these scopes.
    async fn usage(&self, scopes: &[Scope]) -> Result<HashMap<SkillKey, Usage>, StoreError>;

    /// The part of [`usage`](Self::usage) that has any use. In a large library it is far smaller.
    async fn used(&self, scopes: &[Scope]) -> Result<HashMap<SkillKey, Usage>, StoreError> {
        let mut usage = self.usage(scopes).await?;
        usage.retain(|_, usage| usage.uses > 0);
        Ok(usage)
    }

    /// The totals of these scopes' skills that were among the [`pushed_skills`] of an append.
    /// Folding leaves them. A journal that does not count them has none.
    async fn pushes(&self, _scopes: &[Scope]) -> Result<HashMap<SkillKey, Pushes>, StoreError> {
        Ok(HashMap::new())
    }

    /// The latest `limit` turns in a scope, or in its session with the given id, newest first.
    /// A journal that cannot list them has none.
    async fn turns(
        &self,
        _scope: &Scope,
        _session: Option<&str>,
        _limit: usize,
    ) -> Result<Vec<TurnRecord>, StoreError> {
        Ok(Vec::new())
    }

    /// The uses of these scopes' skills on each UTC day that had any.
    async fn uses_by_day(&self, scopes: &[Scope]) -> Result<BTreeMap<Date, u64>, StoreError>;

    /// The time of the latest event of any session in these scopes.
    async fn last_activity(&self, scopes: &[Scope]) -> Result<Option<Timestamp>, StoreError>;

    /// Like [`last_activity`](Self::last_activity), of the events up to `until`. By default, a
    /// later event hides the earlier ones.
    async fn last_activity_until(
        &self,
        scopes: &[Scope],
        until: Timestamp,
    ) -> Result<Option<Timestamp>, StoreError> {
        Ok(self.last_activity(scopes).await?.filter(|at| *at <= until))
    }

    /// Keeps a text that many sessions share, once, under [`Digest::of`] it.
    async fn keep_snapshot(&self, text: &str, at: Timestamp) -> Result<Digest, StoreError>;

    /// A text that was kept and has not been folded away.
    async fn snapshot(&self, digest: Digest) -> Result<Option<String>, StoreError>;

    /// Drops the events from before `cutoff`, the sessions idle since then, and the snapshots
    /// last kept before it. The totals, by skill and by day, stay.
    async fn fold(&self, cutoff: Timestamp) -> Result<(), StoreError>;
}
