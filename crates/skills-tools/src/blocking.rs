//! Keeps a tool's slow work from stalling the other tasks of its host.

use std::panic::resume_unwind;

use skills_core::BoxError;
use tokio::runtime::Handle;

/// Runs `work` on a thread that may block. The tools need no particular executor, so under
/// another than Tokio it runs in place.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, BoxError> {
    let Ok(runtime) = Handle::try_current() else { return Ok(work()) };
    match runtime.spawn_blocking(work).await {
        Ok(result) => Ok(result),
        Err(error) if error.is_panic() => resume_unwind(error.into_panic()),
        Err(cancelled) => Err(cancelled.into()),
    }
}
