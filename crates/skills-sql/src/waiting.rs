//! For whom a writer waits, and whether that one seems to be stuck.

use std::{
    sync::{Arc, Mutex, PoisonError, Weak},
    time::{Duration, Instant},
};

use crate::engine::Holder;

/// How often a writer that waits finds out for whom.
pub(crate) const SLICE: Duration = Duration::from_secs(1);
/// In a busy queue the holder changes well within this time.
const STUCK_AFTER: Duration = Duration::from_secs(3);

/// Where a handle's writers post what they wait for. A writer's post ends with its wait.
#[derive(Default)]
pub(crate) struct Board(Mutex<Weak<Post>>);

struct Post {
    holder: Holder,
    since: Instant,
}

/// One writer's wait.
pub(crate) struct Wait<'a> {
    board: &'a Board,
    patience: Duration,
    start: Instant,
    post: Option<Arc<Post>>,
}

impl Board {
    pub(crate) fn wait(&self, patience: Duration) -> Wait<'_> {
        Wait { board: self, patience, start: Instant::now(), post: None }
    }

    pub(crate) fn stuck_holder(&self) -> Option<Holder> {
        let post = self.0.lock().unwrap_or_else(PoisonError::into_inner).upgrade()?;
        (post.since.elapsed() >= STUCK_AFTER).then(|| post.holder.clone())
    }
}

impl Wait<'_> {
    /// Notes who has the lock now. It fails once the writer's patience has run out.
    pub(crate) fn go_on_behind(&mut self, holder: Holder) -> sqlx::Result<()> {
        if self.start.elapsed() > self.patience {
            return Err(holder.gave_up(self.patience));
        }
        let post = match self.post.take() {
            Some(post) if post.holder == holder => post,
            _ => Arc::new(Post { holder, since: Instant::now() }),
        };
        *self.board.0.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(&post);
        self.post = Some(post);
        Ok(())
    }
}
