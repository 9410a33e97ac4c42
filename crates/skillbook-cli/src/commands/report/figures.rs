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
use skills_core::{Entry, Layer, Problem, text::shorten};

use super::{
    audience::Subject,
    chart::Chart,
    groups::{self, Cluster},
};
use crate::commands::ranking::{Order, body_tokens, is_unused, listing_tokens};

#[derive(Serialize)]
pub(super) struct Figures<'a> {
    scope: String,
    today: Date,
    proposals: Vec<Proposal>,
    chart: Chart,
    uses: u64,
    used: Vec<Row<'a>>,
    unused: Vec<Row<'a>>,
    /// What it costs to list those.
    unused_tokens: usize,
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
    tokens: usize,
    offered: u64,
    ignored: u64,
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
        subject: &'a Subject,
        speaker: &Speaker,
        order: Option<Order>,
    ) -> Result<Self> {
        let catalog = &subject.catalog;
        let entries = catalog.entries().iter();
        let mut used: Vec<_> = entries.clone().filter(|entry| entry.notes.usage.uses > 0).collect();
        order.unwrap_or(Order::Uses).sort(&mut used);
        let mut unused: Vec<_> = entries.filter(|entry| is_unused(entry)).collect();
        unused.sort_by_key(|entry| entry.notes.usage.first_seen.map(day));
        if let Some(order) = order {
            order.sort(&mut unused);
        }
        let mut problems = Check::new().catalog(catalog).problems;
        problems.sort_by_key(|problem| Reverse(problem.severity));
        for problem in &mut problems {
            problem.path = problem.place().unwrap_or_default().into();
        }

        let today = day(book.now());
        let by_day = book.records().uses_by_day(&subject.scopes).await?;
        let mut proposals = book.changes().registry().proposals().await?;
        proposals.retain(|proposal| proposal.change.skills.iter().all(|it| subject.may_show(it)));
        let mut thumbs = thumbs(&book.learning().feedback(speaker).await?);
        thumbs.retain(|(skill, _)| subject.may_show(skill));
        Ok(Self {
            scope: book.records().scope().to_string(),
            today,
            proposals,
            chart: Chart::new(&by_day, today),
            uses: by_day.values().sum(),
            unused_tokens: unused.iter().map(|entry| listing_tokens(entry)).sum(),
            used: used.into_iter().map(Row::of).collect(),
            unused: unused.into_iter().map(Row::of).collect(),
            thumbs,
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
            tokens: body_tokens(entry),
            offered: entry.notes.pushes.count,
            ignored: entry.notes.pushes.ignored,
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
