//! The text that a model gets, through the crate's public interface.
#![allow(clippy::unwrap_used, reason = "a fixture that cannot be built is a failed test")]

mod budget;
mod injection;
mod prompt;
mod roster;

use jiff::{Timestamp, ToSpan};
use skills_core::{Entry, Layer, Skill};

fn now() -> Timestamp {
    "2026-03-09T12:00:00Z".parse().unwrap()
}

fn days_ago(days: i64) -> Option<Timestamp> {
    Some(now() - (days * 24).hours())
}

/// A user's skill at `[category/]name`, with more frontmatter after its description.
fn entry(path: &str, description: &str, frontmatter: &str, body: &str) -> Entry {
    let (category, name) = path.rsplit_once('/').unwrap_or(("", path));
    let text = format!("---\ndescription: {description:?}\n{frontmatter}\n---\n{body}\n");
    let skill = Skill::from_text(name, &text).unwrap().with_category(category);
    Entry::new(skill.with_path(format!("/skills/{path}/SKILL.md")), Layer::User)
}

fn unavailable(mut entry: Entry) -> Entry {
    let mut missing = skills_core::Missing::default();
    missing.bins.push("gh".to_owned());
    entry.availability = skills_core::Availability::Missing(Box::new(missing));
    entry
}
