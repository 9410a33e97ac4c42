//! The order that a dream takes its candidates in.

use std::collections::HashMap;

use skills_core::Digest;

use super::{Pass, candidate::Candidate};
use crate::store::Mark;

/// Shares the cap among the passes, so that a thousand overlaps do not starve the rest, and puts
/// what failed before last. What is within the cap then goes by pass.
pub(super) fn order(
    candidates: &[Candidate],
    marks: &HashMap<Digest, Mark>,
    max_calls: usize,
) -> Vec<usize> {
    let open = (0..candidates.len()).filter(|at| candidates[*at].obstacle.is_none());
    let (mut order, mut asked): (Vec<_>, Vec<_>) =
        open.partition(|at| candidates[*at].pass == Pass::Prune);
    let mut ranks = HashMap::<_, usize>::new();
    asked.sort_by_cached_key(|at| {
        let candidate = &candidates[*at];
        let failed_at = match marks.get(&candidate.topic()) {
            Some(Mark::Failed(at)) => Some(*at),
            _ => None,
        };
        let rank = ranks.entry((candidate.pass, failed_at)).or_default();
        *rank += 1;
        (failed_at, *rank)
    });
    let within = max_calls.min(asked.len());
    asked[..within].sort_unstable();
    order.append(&mut asked);
    order
}
