//! Spreads a batch of file work over the cores.
//!
//! The threads belong to one call. In a shared pool, one hung mount would stall every folder.

use std::{
    num::NonZero,
    panic::resume_unwind,
    sync::{LazyLock, Mutex, PoisonError},
    thread,
};

/// Fewer items than this are not worth a thread.
const CHUNK: usize = 128;
/// Past this, the file system's own locks are the limit.
const MAX_THREADS: usize = 8;

static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS));

/// Calls `work` on consecutive chunks of `items`, and gives the results in order.
pub(crate) fn chunks<T: Send, R: Send>(
    items: &mut [T],
    work: impl Fn(&mut [T]) -> R + Sync,
) -> Vec<R> {
    if items.len() <= CHUNK {
        return vec![work(items)];
    }
    let threads = items.len().div_ceil(CHUNK).min(*THREADS);
    let queue = Mutex::new(items.chunks_mut(CHUNK).enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || std::iter::from_fn(next).map(|(at, chunk)| (at, work(chunk))).collect();
    let mut results = thread::scope(|scope| {
        // A thread that cannot start leaves its share to the others.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, drain).ok();
        let others: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut results: Vec<_> = drain();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
