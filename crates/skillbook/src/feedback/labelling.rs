//! Turns a model's labels and sample prompts into lessons.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use skills_core::{Digest, Entry, Layer, Model, SkillKey, Speaker};
use skills_feedback::{
    Lesson,
    labelling::{self, Question, SHORTLIST},
    lesson::Origin,
};
use skills_recall::Query;

use super::{History, only_writers};
use crate::{Error, Result, Snapshot, error::blocking};

/// Sample prompts share the lessons' room, and must leave most of it to real messages.
const MAX_SAMPLED_SKILLS: usize = 300;

impl History<'_> {
    /// The [keys](Lesson::key) of the messages that a person or a model has labelled.
    pub async fn labelled(self) -> Result<HashSet<Digest>> {
        let lessons = self.book.learning().store().lessons().await?;
        let is_labelled = |it: &&Lesson| !matches!(it.origin, Origin::Use | Origin::ModelWritten);
        Ok(lessons.iter().filter(is_labelled).map(Lesson::key).collect())
    }

    /// Has the model choose, in one call, the skills that the messages of `drafts` needed, each
    /// from a shortlist out of `snapshot`. Returns how many became lessons.
    pub async fn label(
        self,
        speaker: &Speaker,
        model: &dyn Model,
        snapshot: &Snapshot,
        drafts: &[Lesson],
    ) -> Result<usize> {
        only_writers(speaker, "teach recall")?;
        let snapshot = snapshot.clone();
        let texts: Vec<_> = drafts.iter().map(|draft| draft.text.clone()).collect();
        let shortlists = blocking(move || shortlists(&snapshot, &texts)).await?;
        let questions = drafts.iter().zip(shortlists);
        let questions: Vec<_> =
            questions.map(|(it, skills)| Question::new(&it.text, skills)).collect();
        let labels = labelling::label(model, &questions).await.map_err(model_failed)?;

        let store = self.book.learning().store();
        let uses = store.lessons().await?.into_iter().filter(|it| it.origin == Origin::Use);
        let mut used: HashMap<_, _> = uses.map(|lesson| (lesson.key(), lesson.skills)).collect();
        let mut lessons = Vec::new();
        for (draft, chosen) in drafts.iter().zip(labels) {
            let Some(mut chosen) = chosen else { continue };
            let mut lesson = draft.clone();
            lesson.origin = Origin::ModelLabelled;
            // What was really loaded stays, whatever the model thinks.
            lesson.skills = used.remove(&draft.key()).unwrap_or_default();
            chosen.retain(|skill| !lesson.skills.contains(skill));
            lesson.skills.extend(chosen);
            lessons.push(lesson);
        }
        store.keep_lessons(&lessons).await?;
        Ok(lessons.len())
    }

    /// The skills of `snapshot` that have no sample prompts for their present description, the
    /// most used first.
    pub async fn lacking_samples(self, snapshot: &Snapshot) -> Result<Vec<Entry>> {
        let records = self.book.records();
        let used = records.journal().used(records.scopes()).await?;
        let uses = |entry: &Entry| used.get(&entry.key()).map_or(0, |usage| usage.uses);
        let is_recalled = |entry: &&Entry| entry.layer != Layer::BuiltIn && !entry.meta().always;
        let mut skills: Vec<_> = snapshot.catalog().offered().filter(is_recalled).collect();
        skills.sort_by_key(|entry| Reverse(uses(entry)));
        skills.truncate(MAX_SAMPLED_SKILLS);

        let sampled = self.store().bookmarks().await?;
        let lacks_them = |entry: &&Entry| {
            let (key, version) = sample_mark(entry);
            sampled.get(&key) != Some(&version)
        };
        Ok(skills.into_iter().filter(lacks_them).cloned().collect())
    }

    /// Has the model write sample prompts for these skills, in one call, in place of any that they
    /// had. Returns how many became lessons.
    pub async fn write_samples(
        self,
        speaker: &Speaker,
        model: &dyn Model,
        skills: &[Entry],
    ) -> Result<usize> {
        only_writers(speaker, "teach recall")?;
        let samples = labelling::sample_prompts(model, skills).await.map_err(model_failed)?;
        let mut lessons = Vec::new();
        let mut sampled: Vec<SkillKey> = Vec::new();
        let mut marks = Vec::new();
        for (entry, prompts) in skills.iter().zip(samples).filter(|(_, it)| !it.is_empty()) {
            for text in prompts {
                let scope = entry.scope.clone();
                let id = speaker.id.clone();
                lessons.push(Lesson::new(text, vec![entry.key()], scope, id, Origin::ModelWritten));
            }
            sampled.push(entry.key());
            marks.push(sample_mark(entry));
        }

        let store = self.book.learning().store();
        let is_outdated = |lesson: &&Lesson| {
            lesson.origin == Origin::ModelWritten
                && lesson.skills.iter().any(|it| sampled.contains(it))
        };
        let outdated: Vec<_> =
            store.lessons().await?.iter().filter(is_outdated).map(Lesson::key).collect();
        store.drop_lessons(&outdated).await?;
        store.keep_lessons(&lessons).await?;
        self.store().set_bookmarks(&marks, self.book.now()).await?;
        Ok(lessons.len())
    }
}

/// This blocks.
fn shortlists(snapshot: &Snapshot, texts: &[skills_feedback::Redacted]) -> Vec<Vec<Entry>> {
    let shortlist = |text: &str| snapshot.shortlist(&Query::new(text).limit(SHORTLIST));
    texts.iter().map(|text| shortlist(text).into_iter().cloned().collect()).collect()
}

/// The bookmark that says for which description a skill's sample prompts were written.
fn sample_mark(entry: &Entry) -> (Digest, String) {
    let key = Digest::of(format!("samples\0{}\0{}", entry.scope, entry.key()));
    (key, Digest::of(entry.description()).to_string())
}

fn model_failed(error: labelling::LabelError) -> Error {
    Error::Model(error.into())
}
