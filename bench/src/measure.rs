//! Times two pieces of work in turns, so that both meet the same noise.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use anyhow::Result;
use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Cost {
    pub(crate) wall: Duration,
    /// User and system time, over all cores.
    pub(crate) cpu: Duration,
}

/// The median costs of one piece of work.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Row {
    pub(crate) work: String,
    pub(crate) peer: String,
    pub(crate) ours: Cost,
    pub(crate) theirs: Cost,
}

/// What `work` costs this process. Dropping its result is not counted.
pub(crate) fn cost<T>(work: impl FnOnce() -> Result<T>) -> Result<Cost> {
    let (cpu, wall) = (ProcessTime::now(), Instant::now());
    let _result = black_box(work()?);
    Ok(Cost { wall: wall.elapsed(), cpu: cpu.elapsed() })
}

/// Runs each side once to warm it, and then `rounds` times. Each is told the round.
pub(crate) fn compare(
    (work, peer): (&str, &str),
    rounds: usize,
    mut ours: impl FnMut(usize) -> Result<Cost>,
    mut theirs: impl FnMut(usize) -> Result<Cost>,
) -> Result<Row> {
    let pairs = (0..=rounds).map(|round| Ok((ours(round)?, theirs(round)?)));
    let (ours, theirs): (Vec<_>, Vec<_>) = pairs.collect::<Result<_>>()?;
    let (work, peer) = (work.to_owned(), peer.to_owned());
    Ok(Row { work, peer, ours: median(&ours[1..]), theirs: median(&theirs[1..]) })
}

fn median(costs: &[Cost]) -> Cost {
    let of = |part: fn(&Cost) -> Duration| {
        let mut times: Vec<_> = costs.iter().map(part).collect();
        times.sort();
        times[times.len() / 2]
    };
    Cost { wall: of(|cost| cost.wall), cpu: of(|cost| cost.cpu) }
}
