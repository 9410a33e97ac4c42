//! For whom a writer waits, and whether that one seems to be stuck.

use std::{
    sync::{Arc, Mutex, PoisonError, Weak},
    time::{Duration, Instant},
};

/// How long a writer waits for the others.
pub(crate) const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
/// How often a writer that waits finds out for whom.
pub(crate) const HOLDER_CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// In a busy queue the holder changes well within this time.
const STUCK_AFTER: Duration = Duration::from_secs(3);

/// Which other writers a transaction keeps out. SQLite has one writer at a time regardless.
#[derive(Clone, Copy)]
pub(crate) enum Lock {
    /// All of them.
    Exclusive,
    /// Only exclusive ones.
    Shared,
}

/// Whom a handle's writers are waiting for. It is forgotten when the wait ends.
#[derive(Default)]
pub(crate) struct Waiters(Mutex<Weak<Blocker>>);

struct Blocker {
    holder: Holder,
    since: Instant,
}

/// One writer's wait.
pub(crate) struct Wait<'a> {
    waiters: &'a Waiters,
    timeout: Duration,
    start: Instant,
    blocker: Option<Arc<Blocker>>,
}

impl Waiters {
    pub(crate) fn wait(&self, timeout: Duration) -> Wait<'_> {
        Wait { waiters: self, timeout, start: Instant::now(), blocker: None }
    }

    pub(crate) fn stuck_holder(&self) -> Option<Holder> {
        let blocker = self.0.lock().unwrap_or_else(PoisonError::into_inner).upgrade()?;
        (blocker.since.elapsed() >= STUCK_AFTER).then(|| blocker.holder.clone())
    }
}

impl Wait<'_> {
    /// Notes who has the lock now. It fails once the wait has timed out.
    pub(crate) fn keep_waiting_for(&mut self, holder: Holder) -> sqlx::Result<()> {
        if self.start.elapsed() > self.timeout {
            return Err(holder.gave_up(self.timeout));
        }
        let blocker = match self.blocker.take() {
            Some(blocker) if blocker.holder == holder => blocker,
            _ => Arc::new(Blocker { holder, since: Instant::now() }),
        };
        *self.waiters.0.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(&blocker);
        self.blocker = Some(blocker);
        Ok(())
    }
}

/// Who has a lock, in words for a person.
#[derive(Clone, PartialEq)]
pub(crate) struct Holder {
    cause: String,
    remedy: String,
}

impl Holder {
    /// A process of this machine, with its id if that is known.
    pub(crate) fn process(id: Option<u32>, activity: &str) -> Self {
        let who = id.map_or("another process".to_owned(), |id| format!("process {id}"));
        let remedy = "if it is suspended or stuck, resume or end it".to_owned();
        Self { cause: format!("{who} {activity}"), remedy }
    }

    /// A session of the server, with its process id if that is known.
    #[cfg(feature = "postgres")]
    pub(crate) fn session(id: Option<i32>, activity: &str) -> Self {
        let remedy = "the server ends a session that stays silent for a minute";
        match id {
            Some(id) => Self {
                cause: format!("the server's session {id} {activity}"),
                remedy: format!("{remedy}, or run `SELECT pg_terminate_backend({id})`"),
            },
            None => Self { cause: format!("another host {activity}"), remedy: remedy.to_owned() },
        }
    }

    pub(crate) fn problem(&self) -> skills_core::Problem {
        let cause = format!("{}, and other writers wait for it", self.cause);
        skills_core::Problem::warning("state-locked", cause, &self.remedy)
    }

    pub(crate) fn gave_up(&self, waited: Duration) -> sqlx::Error {
        let Self { cause, remedy } = self;
        let message =
            format!("{cause}, and this one gave up after {} seconds; {remedy}", waited.as_secs());
        sqlx::Error::Configuration(message.into())
    }
}
