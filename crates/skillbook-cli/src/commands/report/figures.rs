//! Gathers what the report shows.

use std::{cmp::Reverse, collections::BTreeMap};

use anyhow::Result;
use jiff::{Timestamp, civil::Date, tz::TimeZone};
use serde::Serialize;
use skillbook::{
    Skillbook, Speaker,
    skills_context::Prompt,
    skills_feedback::{Feedback, Kind, overlaps},
    skills_loader::check::Check,
    skills_registry::Proposal,
};
use skills_core::{Catalog, Entry, Layer, Problem, text::shorten};

use super::{
    chart::Chart,
    groups::{self, Cluster},
};

#[derive(Serialize)]
pub(super) struct Figures<'a> {
    scope: String,
    today: Date,
    proposals: Vec<Proposal>,
    chart: Chart,
    uses: u64,
    used: Vec<Row<'a>>,
    unused: Vec<Row<'a>>,
    thumbs: Vec<(String, Thumbs)>,
    overlaps: Vec<Cluster>,
    prompt: Prompt,
    problem_count: usize,
    /// The first few of each code, errors first.
    problems: Vec<Problem>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    source: Layer,
    description: String,
    uses: u64,
    first_seen: Option<Date>,
    last_used: Option<Date>,
}

#[derive(Default, Serialize)]
struct Thumbs {
    up: usize,
    down: usize,
    corrections: usize,
}

impl<'a> Figures<'a> {
    pub(super) async fn gather(
        book: &Skillbook,
        catalog: &'a Catalog,
        speaker: &Speaker,
    ) -> Result<Self> {
        // Built-in and always-on skills are not the owner's to weed out for want of use.
        let is_unused = |entry: &&Entry| {
            entry.notes.usage.uses == 0 && entry.layer != Layer::BuiltIn && !entry.meta().always
        };
        let entries = catalog.entries().iter();
        let mut used: Vec<_> = entries.clone().map(Row::of).filter(|row| row.uses > 0).collect();
        used.sort_by_key(|row| Reverse(row.uses));
        let mut unused: Vec<_> = entries.filter(is_unused).map(Row::of).collect();
        unused.sort_by_key(|row| row.first_seen);
        let mut problems = Check::new().catalog(catalog).problems;
        problems.sort_by_key(|problem| Reverse(problem.severity));
        for problem in &mut problems {
            problem.path = problem.place().unwrap_or_default().into();
        }

        let (today, by_day) =
            (day(book.now()), book.records().journal().uses_by_day(book.records().scopes()).await?);
        Ok(Self {
            scope: book.records().scope().to_string(),
            today,
            proposals: book.changes().registry().proposals().await?,
            chart: Chart::new(&by_day, today),
            uses: by_day.values().sum(),
            used,
            unused,
            thumbs: thumbs(&book.learning().feedback(speaker).await?),
            overlaps: groups::clusters(overlaps(catalog)),
            prompt: book.prompt(catalog, Some(speaker)).await?.0,
            problem_count: problems.len(),
            problems: groups::samples(problems),
        })
    }
}

impl<'a> Row<'a> {
    fn of(entry: &'a Entry) -> Self {
        let usage = entry.notes.usage;
        Self {
            name: entry.name(),
            source: entry.layer,
            description: shorten(entry.description(), 140).into_owned(),
            uses: usage.uses,
            first_seen: usage.first_seen.map(day),
            last_used: usage.last_used.map(day),
        }
    }
}

/// The journal counts by UTC days.
fn day(time: Timestamp) -> Date {
    time.to_zoned_datetime(TimeZone::UTC).date()
}

/// By skill, the most complained of first.
fn thumbs(feedback: &[Feedback]) -> Vec<(String, Thumbs)> {
    let mut by_skill = BTreeMap::<_, Thumbs>::new();
    for item in feedback {
        let skills = item.skills.iter().map(ToString::to_string);
        for skill in skills.chain(item.skills.is_empty().then(|| "(no skill)".to_owned())) {
            let thumbs = by_skill.entry(skill).or_default();
            match item.kind {
                Kind::Up => thumbs.up += 1,
                Kind::Down => thumbs.down += 1,
                _ => thumbs.corrections += 1,
            }
        }
    }
    let mut thumbs = Vec::from_iter(by_skill);
    thumbs.sort_by_key(|(_, thumbs)| Reverse((thumbs.down + thumbs.corrections, thumbs.up)));
    thumbs
}
