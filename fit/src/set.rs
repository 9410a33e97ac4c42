//! Labelled messages, with the library that their labels name.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use serde::Deserialize;
use skills_core::{Catalog, Digest, Embedder, Entry, Layer, Skill};
use skills_loader::Folder;
use skills_recall::{Index, Languages, semantic::Likeness};

use crate::plan::Source;

pub(crate) struct Set {
    pub(crate) name: String,
    pub(crate) index: Index,
    /// Each session's messages stand together, in their order.
    pub(crate) messages: Vec<Message>,
    pub(crate) weight: f32,
    pub(crate) unlabelled: f32,
    pub(crate) teaches_jobs: bool,
    pub(crate) embedder: Option<Arc<dyn Embedder>>,
    /// The first skill of its group, for each skill that has equivalents.
    equivalents: HashMap<String, String>,
}

#[derive(Deserialize)]
pub(crate) struct Message {
    pub(crate) text: String,
    /// The skills that are clearly wanted.
    #[serde(default)]
    pub(crate) relevant: Vec<String>,
    /// The skills that would do no harm.
    #[serde(default)]
    pub(crate) acceptable: Vec<String>,
    /// Without one, the message is a session by itself.
    #[serde(default)]
    pub(crate) session: String,
    /// The project. Cross-validation never splits one.
    #[serde(default)]
    pub(crate) origin: String,
    #[serde(skip)]
    pub(crate) languages: Languages,
    #[serde(skip)]
    pub(crate) likeness: Option<Likeness>,
}

/// What a message's labels say of a skill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Label {
    Relevant,
    Acceptable,
    Wrong,
}

impl Set {
    pub(crate) fn read(source: &Source) -> Result<Self> {
        let mut skills = Vec::new();
        for folder in source.skills.iter().rev() {
            let scan = Folder::new(folder).scan_blocking();
            ensure!(!scan.skills.is_empty(), "there is no skill in {}", folder.display());
            skills.extend(scan.skills);
        }
        let mut messages = read_messages(&source.sessions)?;
        if let Some(projects) = &source.projects {
            for message in &mut messages {
                message.languages = Languages::of_project(&projects.join(&message.origin));
            }
        }
        let set = Self::new(source.name.clone(), skills, messages);
        let mut set = set.with_context(|| format!("in {}", source.sessions.display()))?;
        set.weight = source.weight;
        set.unlabelled = source.unlabelled;
        set.teaches_jobs = source.teaches_jobs;
        if let Some(path) = &source.equivalents {
            set.equivalents = read_equivalents(path)?;
        }
        Ok(set)
    }

    /// The built-in skills join the library, as they do for every user.
    pub(crate) fn new(
        name: String,
        skills: Vec<Arc<Skill>>,
        mut messages: Vec<Message>,
    ) -> Result<Self> {
        let built_in =
            Folder::new(crate::workspace().join("crates/skillbook/skills")).scan_blocking();
        let own = skills.into_iter().map(|skill| Entry::new(skill, Layer::User));
        let built_in = built_in.skills.into_iter().map(|skill| Entry::new(skill, Layer::BuiltIn));
        let catalog: Catalog = own.chain(built_in).collect();

        for (number, message) in messages.iter_mut().enumerate() {
            for skill in message.relevant.iter().chain(&message.acceptable) {
                let is_known = catalog.get(skill).is_some();
                ensure!(
                    is_known,
                    "message {} names {skill}, which is not in the library",
                    number + 1
                );
            }
            if message.session.is_empty() {
                message.session = Digest::of(&message.text).to_string();
            }
        }
        messages.sort_by(|a, b| (&a.origin, &a.session).cmp(&(&b.origin, &b.session)));
        Ok(Self {
            name,
            index: Index::build(catalog),
            messages,
            weight: 1.0,
            unlabelled: 1.0,
            teaches_jobs: false,
            embedder: None,
            equivalents: HashMap::default(),
        })
    }

    pub(crate) fn sessions(&self) -> impl Iterator<Item = &[Message]> {
        self.messages.chunk_by(|a, b| a.origin == b.origin && a.session == b.session)
    }

    /// One name for a skill and all its equivalents.
    pub(crate) fn group_of<'a>(&'a self, skill: &'a str) -> &'a str {
        self.equivalents.get(skill).map_or(skill, String::as_str)
    }

    pub(crate) fn label(&self, message: &Message, skill: &str) -> Label {
        let is_among =
            |skills: &[String]| skills.iter().any(|it| self.group_of(it) == self.group_of(skill));
        if is_among(&message.relevant) {
            Label::Relevant
        } else if is_among(&message.acceptable) {
            Label::Acceptable
        } else {
            Label::Wrong
        }
    }
}

impl Message {
    /// Which of so many folds it is in: that of its project, or else of its session.
    pub(crate) fn fold(&self, folds: usize) -> usize {
        lot(if self.origin.is_empty() { &self.session } else { &self.origin }, folds)
    }
}

/// A number under `choices` that is the same for the same text, in every run.
pub(crate) fn lot(text: &str, choices: usize) -> usize {
    let [low, high, ..] = Digest::of(text).to_bytes();
    usize::from(u16::from_le_bytes([low, high])) % choices
}

fn read_messages(path: &Path) -> Result<Vec<Message>> {
    let text = crate::read_text(path)?;
    let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    let messages = lines.map(|(index, line)| {
        serde_json::from_str(line).with_context(|| {
            let example = r#"{"text": "commit this", "relevant": ["git-commit"]}"#;
            format!("line {} of {} is not like {example}", index + 1, path.display())
        })
    });
    let messages: Vec<_> = messages.collect::<Result<_>>()?;
    ensure!(!messages.is_empty(), "there is no message in {}", path.display());
    Ok(messages)
}

fn read_equivalents(path: &Path) -> Result<HashMap<String, String>> {
    let mut equivalents = HashMap::default();
    for line in crate::read_text(path)?.lines() {
        let first = line.split_whitespace().next().unwrap_or_default();
        equivalents.extend(line.split_whitespace().map(|name| (name.to_owned(), first.to_owned())));
    }
    Ok(equivalents)
}
