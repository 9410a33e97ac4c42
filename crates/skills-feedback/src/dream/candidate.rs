//! One thing that a dream could do, whichever pass found it.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use skills_core::{Digest, Entry, SkillKey, layout};

use super::{Pass, repetition};
use crate::{Feedback, Lesson};

/// The most feedback or messages that a model is shown for one candidate.
pub(super) const MAX_EVIDENCE: usize = 12;

pub(super) type FeedbackBySkill<'a> = HashMap<&'a SkillKey, Vec<&'a Feedback>>;

/// Something that a dream could do.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub(super) pass: Pass,
    /// For a merge, the one that stays comes first.
    pub(super) skills: Vec<Entry>,
    pub(super) evidence: Vec<Feedback>,
    /// The requests that recur, oldest first.
    pub(super) messages: Vec<Lesson>,
    /// The topics of all the complaints or requests behind a new skill, shown to the model or not.
    pub(super) lessons: Vec<Digest>,
    pub(super) reason: String,
    /// Why it is only reported.
    pub(super) obstacle: Option<&'static str>,
}

impl Candidate {
    pub(super) fn new(pass: Pass, skills: &[&Entry], reason: String) -> Self {
        let skills = skills.iter().copied().cloned().collect();
        Self {
            pass,
            skills,
            evidence: Vec::new(),
            messages: Vec::new(),
            lessons: Vec::new(),
            reason,
            obstacle: None,
        }
    }

    pub(super) fn with_evidence(self, feedback: &[&Feedback]) -> Self {
        let latest = &feedback[feedback.len().saturating_sub(MAX_EVIDENCE)..];
        Self { evidence: latest.iter().copied().cloned().collect(), ..self }
    }

    /// Names the question, and all that its answer depends on. A model words its answer anew each
    /// time, so it is the question that must not be asked twice.
    pub(super) fn topic(&self) -> Digest {
        match self.messages.first() {
            Some(first) => repetition::topic(first),
            None => self.topic_at(self.skills.iter().map(|skill| skill.digest())),
        }
    }

    /// The topic if its skills had these versions.
    pub(super) fn topic_at(&self, versions: impl IntoIterator<Item = Digest>) -> Digest {
        let versions: BTreeSet<_> = versions.into_iter().map(|v| v.to_string()).collect();
        let news = match self.pass {
            Pass::Prune => self.skills[0].notes.usage.uses,
            _ => self.evidence.iter().rfind(|f| f.is_complaint()).map_or(0, |f| f.id),
        };
        Digest::of(format!("{} {} {news}", self.subject(), String::from_iter(versions)))
    }

    /// What the owner says no to. A merge or a parent stays turned down when its skills are edited.
    pub(super) fn change_topic(&self) -> String {
        match self.pass {
            Pass::Merge | Pass::Parent => self.subject(),
            _ => format!("{} {}", self.subject(), self.topic()),
        }
    }

    fn subject(&self) -> String {
        let names: BTreeSet<_> = self.skills.iter().map(|skill| skill.label()).collect();
        let mut subject = self.pass.to_string();
        for name in names {
            subject.push(' ');
            subject.push_str(&name);
        }
        subject
    }
}

/// The folder of skills that holds a skill, unless it has no file.
pub(super) fn root(entry: &Entry) -> Option<&Path> {
    let file = entry.path()?;
    let has_folder = layout::is_skill_file(file.file_name()?.to_str()?);
    let categories = entry.category().map_or(0, |category| category.split('/').count());
    file.ancestors().nth(1 + usize::from(has_folder) + categories)
}

pub(super) fn body_chars(entry: &Entry) -> usize {
    entry.exact_body().map_or(0, |body| body.chars().count())
}
