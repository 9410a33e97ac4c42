//! What recall is taught: examples from a person, and the lessons of real conversations.

use std::collections::BTreeMap;

use serde::Serialize;
use skills_core::{Catalog, Digest, Entry, HiddenBy, Speaker};
use skills_feedback::{
    Lesson, Redacted,
    lesson::{self, Origin},
};

use super::{Learning, only_writers};
use crate::{Result, error::blocking};

/// Looking for a near name costs a pass over the catalog, and a wrong file has thousands.
const MAX_SUGGESTED: usize = 50;

/// A message, and all the skills that it needs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Example {
    /// The message.
    pub text: String,
    /// The names of its skills. With none, it needs no skill.
    pub skills: Vec<String>,
}

impl Example {
    /// A message that needs these skills, and no others.
    pub fn new(
        text: impl Into<String>,
        skills: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self { text: text.into(), skills: skills.into_iter().map(Into::into).collect() }
    }
}

/// What came of [`Learning::teach`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Taught {
    /// How many examples were learned. One that repeats a message replaces the earlier one.
    pub learned: usize,
    /// The positions of the examples that were left out: they have no text, or no known skill.
    pub skipped: Vec<usize>,
    /// The names that are no skill's, in the order of their first examples.
    pub unknown: Vec<UnknownSkill>,
    /// How many of the oldest lessons went to make room.
    pub dropped: u64,
}

/// A name in an [`Example`] that no skill has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct UnknownSkill {
    /// The name, as it was written.
    pub name: String,
    /// The skill whose name is nearest, if any is near.
    pub nearest: Option<String>,
    /// The position of the first example that has it.
    pub example: usize,
}

impl Learning<'_> {
    /// Teaches recall, on the word of an owner or admin, which skills these messages need.
    /// The messages are redacted, and stored all or none.
    ///
    /// An example whose skills are all unknown is left out, since it did need something.
    pub async fn teach(
        self,
        speaker: &Speaker,
        examples: impl IntoIterator<Item = Example>,
    ) -> Result<Taught> {
        only_writers(speaker, "teach recall")?;
        let examples = Vec::from_iter(examples);
        let catalog = self.book.load_catalog().await.catalog;
        let scope = self.book.0.scope.clone();
        let speaker = speaker.id.clone();
        let blank = Lesson::new(Redacted::default(), Vec::new(), scope, speaker, Origin::Example);
        let (lessons, mut taught) = blocking(move || label(&catalog, &examples, &blank)).await?;
        taught.dropped = self.store().keep_lessons(&lessons).await?;
        Ok(taught)
    }

    /// Erases every lesson and kept prompt, on the word of an owner or admin, and counts the
    /// lessons. That is in every project, since recall draws on them all.
    pub async fn forget_lessons(self, speaker: &Speaker) -> Result<usize> {
        only_writers(speaker, "erase the lessons")?;
        // Lessons that can no longer be read can still be erased.
        let count = lesson::all(self.store()).await.map_or(0, |lessons| lessons.len());
        self.store().clear_lessons().await?;
        self.book.records().remove_lesson_index().await?;
        Ok(count)
    }

    /// The lessons of every scope, oldest first.
    pub(crate) async fn lessons(self) -> Result<Vec<Lesson>> {
        let mut lessons = lesson::all(self.store()).await?;
        if !self.book.config().feedback.keep_prompts {
            lessons.retain(|lesson| !matches!(lesson.origin, Origin::Use | Origin::ModelLabelled));
        }
        Ok(lessons)
    }

    /// What changes whenever [`lessons`](Self::lessons) would. It costs one query.
    pub(super) async fn lessons_version(self) -> Result<Digest> {
        let stored = self.store().lessons_version().await?;
        Ok(Digest::of(format!("{stored} {}", self.book.config().feedback.keep_prompts)))
    }
}

/// The lessons that the examples make, each a copy of `blank` with its own text and skills.
fn label(catalog: &Catalog, examples: &[Example], blank: &Lesson) -> (Vec<Lesson>, Taught) {
    let mut lessons = Vec::new();
    let mut taught = Taught::default();
    let mut keys = BTreeMap::new();
    for (position, example) in examples.iter().enumerate() {
        let mut lesson = blank.clone();
        lesson.text = Redacted::excerpt(&example.text);
        for name in &example.skills {
            let key = keys.entry(name).or_insert_with(|| {
                let key = named(catalog, name).map(Entry::key);
                if key.is_none() {
                    taught.note_unknown(catalog, name, position);
                }
                key
            });
            if let Some(key) = key.as_ref().filter(|key| !lesson.skills.contains(key)) {
                lesson.skills.push(key.clone());
            }
        }
        let has_lost_its_skills = lesson.skills.is_empty() && !example.skills.is_empty();
        if lesson.text.is_empty() || has_lost_its_skills {
            taught.skipped.push(position);
        } else {
            lessons.push(lesson);
        }
    }
    taught.learned = lessons.len();
    (lessons, taught)
}

/// No typo is forgiven, since a guess would be learned as the truth. A disabled skill can be
/// taught, for when it is back.
fn named<'c>(catalog: &'c Catalog, name: &str) -> Option<&'c Entry> {
    let name = name.trim();
    let mut disabled = catalog.hidden().iter().filter(|hidden| hidden.by == HiddenBy::Disabling);
    catalog.resolve(name).or_else(|| Some(&disabled.find(|h| h.entry.name() == name)?.entry))
}

impl Taught {
    fn note_unknown(&mut self, catalog: &Catalog, name: &str, example: usize) {
        let mut nearest = None;
        if self.unknown.len() < MAX_SUGGESTED {
            nearest = catalog.near(name, |_| true).first().map(|entry| entry.label().into_owned());
        }
        self.unknown.push(UnknownSkill { name: name.to_owned(), nearest, example });
    }
}

#[cfg(all(test, feature = "sqlite"))]
mod tests;
