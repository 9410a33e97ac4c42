//! Spreads work over the cores, for every Skillbook crate. It is no part of the stable interface.
//!
//! The threads belong to one call. A standing pool would cost a process that lives for one message
//! more than it saves, and in it one hung mount would stall all other work.

use std::{
    num::NonZero,
    panic::resume_unwind,
    sync::{LazyLock, Mutex, PoisonError},
    thread,
};

/// Asked once, since on Linux the answer takes reading several files.
static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));

/// How many threads can run at once.
pub fn cores() -> usize {
    *CORES
}

/// Calls `work` on each job, and gives the results in the order of the jobs.
///
/// It uses at most `max_threads` threads, of which the calling one is the first. So a single job
/// starts none.
pub fn map<J: Send, R: Send>(
    jobs: impl ExactSizeIterator<Item = J> + Send,
    max_threads: usize,
    work: impl Fn(J) -> R + Sync,
) -> Vec<R> {
    let useful_threads = jobs.len().min(max_threads);
    if useful_threads <= 1 {
        return jobs.map(work).collect();
    }

    let queue = Mutex::new(jobs.enumerate());
    let next_job = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work_off_queue = || {
        let mut results = Vec::new();
        while let Some((position, job)) = next_job() {
            results.push((position, work(job)));
        }
        results
    };
    let mut results = thread::scope(|scope| {
        let mut others = Vec::new();
        for _ in 1..useful_threads.min(cores()) {
            // A thread that cannot start leaves its share to the rest.
            if let Ok(other) = thread::Builder::new().spawn_scoped(scope, work_off_queue) {
                others.push(other);
            }
        }
        let mut results = work_off_queue();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::map;

    #[test]
    fn results_keep_the_order_of_the_jobs() {
        for jobs in [0, 1, 2, 500] {
            let doubled = map(0..jobs, 4, |job| {
                thread::yield_now();
                2 * job
            });
            assert_eq!(doubled, Vec::from_iter((0..jobs).map(|job| 2 * job)));
        }
    }

    #[test]
    fn one_job_or_one_thread_starts_no_other() {
        let here = thread::current().id();
        assert_eq!(map(0..1, 8, |_| thread::current().id()), [here]);
        assert_eq!(map(0..3, 1, |_| thread::current().id()), [here; 3]);
    }

    #[test]
    #[should_panic(expected = "job 7")]
    fn a_panic_reaches_the_caller() {
        map(0..20, 4, |job| assert!(job != 7, "job {job}"));
    }
}
