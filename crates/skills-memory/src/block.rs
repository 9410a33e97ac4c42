//! What a model is told about the speaker on each turn.

use jiff::{ZonedDateTime, civil::Date};
use skills_core::text::{counted, defuse, tokens};

use crate::{Kind, Record};

const OPENING: &str = include_str!("text/block.md");
const OVER_BUDGET: &str = include_str!("text/over_budget.md");
const CORE: &str = "About the speaker:\n";
const EVENTS: &str = "Coming up:\n";
const CLOSING: &str = "</memory>";

/// Today's date, the speaker's core facts, and their events that have not passed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block {
    /// The text, in a `<memory>` element. It replaces the last turn's.
    pub text: String,
    /// How many facts it shows.
    pub shown: usize,
    /// How many facts did not fit the budget. The text says so too.
    pub omitted: usize,
}

struct Line<'a> {
    record: &'a Record,
    text: String,
}

impl Block {
    pub(crate) fn render(records: &[Record], now: &ZonedDateTime, budget: usize) -> Self {
        let zone = now.time_zone().iana_name();
        let zone = zone.map_or_else(|| now.strftime("UTC%:z").to_string(), str::to_owned);
        let today = format!("{}, {} ({zone})", now.strftime("%A"), now.date());
        let opening = format!("<memory>\n{}", OPENING.replace("{today}", &today));
        let notice = |count| OVER_BUDGET.replace("{facts}", &counted(count, "more fact"));

        let mut lines = by_priority(records, now.date());
        let frame = [&opening, CORE, EVENTS, CLOSING].map(tokens).iter().sum();
        let mut room = budget.saturating_sub(frame);
        if lines.iter().map(|line| tokens(&line.text)).sum::<usize>() > room {
            room = room.saturating_sub(tokens(&notice(records.len())));
            lines.retain(|line| {
                let left = room.checked_sub(tokens(&line.text));
                room = left.unwrap_or(room);
                left.is_some()
            });
        }
        let shown = lines.len();
        let omitted = records.len() - lines.len();

        lines.sort_by_key(|line| (line.record.fact.kind().date(), line.record.id));
        let (core, events) =
            lines.split_at(lines.partition_point(|line| line.record.fact.kind() == Kind::Core));
        let mut text = opening;
        for (heading, lines) in [(CORE, core), (EVENTS, events)] {
            if !lines.is_empty() {
                text += heading;
                text.extend(lines.iter().map(|line| line.text.as_str()));
            }
        }
        if omitted > 0 {
            text += &notice(omitted);
        }
        Self { text: text + CLOSING, shown, omitted }
    }
}

/// The newest core fact and the soonest event by turns, so that neither kind crowds out the other.
fn by_priority(records: &[Record], today: Date) -> Vec<Line<'_>> {
    let (core, mut events): (Vec<_>, Vec<_>) =
        records.iter().partition(|record| record.fact.kind() == Kind::Core);
    events.sort_by_key(|record| record.fact.kind().date());
    let mut ranked: Vec<_> =
        core.into_iter().rev().enumerate().chain(events.into_iter().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, record)| Line { record, text: line(record, today) }).collect()
}

/// A model is poor at working out weekdays, so an event carries its own.
fn line(record: &Record, today: Date) -> String {
    let text = defuse(record.fact.text());
    match record.fact.kind().date() {
        None => format!("- {text}\n"),
        Some(date) if date == today => format!("- {date} (today): {text}\n"),
        Some(date) => format!("- {date} ({}): {text}\n", date.strftime("%A")),
    }
}
