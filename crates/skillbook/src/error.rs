//! What can go wrong for the host. A model's mistakes are replies instead.

use skills_core::{BoxError, Problem, Severity, StoreError};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Something could not be done at all.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is wrong.
    #[error(transparent)]
    Config(#[from] Problem),
    /// The state could not be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A change was refused, or could not be made.
    #[cfg(feature = "registry")]
    #[error(transparent)]
    Registry(#[from] skills_registry::Error),
    /// A source of skills, or their lock file, could not be used.
    #[cfg(feature = "supply")]
    #[error(transparent)]
    Supply(#[from] skills_supply::Error),
    /// A tool could not run.
    #[error(transparent)]
    Tool(BoxError),
    /// The language model gave no answer.
    #[error(transparent)]
    Model(BoxError),
    /// The runtime is shutting down.
    #[error("the work was cancelled")]
    Cancelled,
}

/// Whether a problem means that something is missing from the answer, and so is worth a word at
/// every turn. The rest are for `skillbook check`.
#[doc(hidden)]
pub fn is_failure(problem: &Problem) -> bool {
    let codes = ["state-unavailable", "semantic-unavailable", "untrusted-key"];
    problem.severity == Severity::Error || codes.contains(&&*problem.code)
}

/// Runs `work` off the runtime's threads.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| match error.try_into_panic() {
        Ok(panic) => std::panic::resume_unwind(panic),
        Err(_) => Error::Cancelled,
    })
}
