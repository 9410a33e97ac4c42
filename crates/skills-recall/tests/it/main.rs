//! Recall, through the public interface.

mod abstention;
mod chances;
mod jobs;
mod mentions;
mod semantic;
mod stored;
mod teaching;
mod triggers;
mod turns;
mod twin;
mod why;
mod words;

use skills_core::{Availability, Catalog, Entry, Given, Layer, Missing, Skill};
use skills_recall::{Index, Query};

/// A skill with this frontmatter and body.
fn entry(name: &str, frontmatter: &str, body: &str) -> Entry {
    let skill = Skill::from_text(name, &file(frontmatter, body)).expect("the sample is a skill");
    Entry::new(skill, Layer::User)
}

fn file(frontmatter: &str, body: &str) -> String {
    format!("---\n{frontmatter}\n---\n{body}\n")
}

fn described(name: &str, description: &str) -> Entry {
    entry(name, &format!("description: {description}"), "")
}

/// A conversation that has this skill.
fn given(entry: &Entry) -> Given {
    let mut given = Given::default();
    given.insert(entry.name().clone(), entry.digest());
    given
}

fn unavailable(mut entry: Entry) -> Entry {
    let mut missing = Missing::default();
    missing.bins.push("kubectl".into());
    entry.availability = Availability::Missing(missing.into());
    entry
}

/// Ten skills, as one person might have.
fn ten() -> Vec<Entry> {
    let skills = include_str!("ten.txt").split("\n\n").map(|text| {
        let (name, text) = text.split_once(": ").expect("a name comes first");
        let (description, body) = text.split_once('\n').expect("a body follows");
        entry(name, &format!("description: {description}"), body)
    });
    skills.collect()
}

/// The index of `entries`, and of those of the [`ten`] that they do not replace.
fn index(entries: impl IntoIterator<Item = Entry>) -> Index {
    Index::build(entries.into_iter().chain(ten()).collect::<Catalog>())
}

fn names(index: &Index, query: Query) -> Vec<String> {
    index.recall(&query).into_iter().map(|recalled| recalled.name).collect()
}

fn recall(index: &Index, text: &str) -> Vec<String> {
    names(index, Query::new(text))
}

const NOTHING: [&str; 0] = [];
