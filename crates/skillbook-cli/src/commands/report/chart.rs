//! Uses by day, as a fixed number of bars.

use std::collections::BTreeMap;

use jiff::{ToSpan, civil::Date};
use serde::Serialize;

const BARS: usize = 60;

#[derive(Debug, Serialize)]
pub(super) struct Chart {
    days_per_bar: usize,
    /// Oldest first. The last one ends today.
    bars: Vec<Bar>,
    most: u64,
}

#[derive(Debug, Serialize)]
struct Bar {
    first_day: Date,
    uses: u64,
}

impl Chart {
    /// Each bar takes as many days as it must for the oldest use to show.
    pub(super) fn new(uses_by_day: &BTreeMap<Date, u64>, today: Date) -> Self {
        let age = |day: Date| usize::try_from(today.duration_since(day).as_hours() / 24);
        let oldest = uses_by_day.keys().next().and_then(|day| age(*day).ok()).unwrap_or(0);
        let days_per_bar = oldest / BARS + 1;
        let bar = |back: usize| {
            let days = i32::try_from((back + 1) * days_per_bar - 1).unwrap_or(0);
            Bar { first_day: today.saturating_sub(days.days()), uses: 0 }
        };
        let mut bars: Vec<_> = (0..BARS).map(bar).collect();
        for (day, uses) in uses_by_day {
            bars[age(*day).unwrap_or(0) / days_per_bar].uses += uses;
        }
        bars.reverse();
        Self { days_per_bar, most: bars.iter().map(|bar| bar.uses).max().unwrap_or(0), bars }
    }
}
