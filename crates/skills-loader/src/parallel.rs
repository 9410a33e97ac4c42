//! Spreads a batch of file work over the cores.

/// Fewer items than this are not worth a thread.
const CHUNK: usize = 128;
/// Past this, the file system's own locks are the limit.
const MAX_THREADS: usize = 8;

/// Calls `work` on consecutive chunks of `items`, and gives the results in order.
pub(crate) fn chunks<T: Send, R: Send>(
    items: &mut [T],
    work: impl Fn(&mut [T]) -> R + Sync,
) -> Vec<R> {
    skills_core::parallel::map(items.chunks_mut(CHUNK), MAX_THREADS, work)
}
