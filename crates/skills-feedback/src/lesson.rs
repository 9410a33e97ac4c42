//! Lessons: messages, each with the skills that it needed, from which recall learns.

mod room;
mod store;
mod teacher;

use std::{collections::HashMap, str::FromStr};

use serde::Serialize;
use skills_core::{Digest, Scope, SkillKey, StoreError, text};

pub use self::{room::surplus, store::LessonStore, teacher::Teacher};
use crate::{Prompt, Redacted};

/// The most lessons that are kept, in all scopes together.
pub const MAX_LESSONS: usize = 5000;
/// A model that loads more skills than this for one message is browsing, so the rest teach nothing.
pub const MAX_LOADS_THAT_TEACH: usize = 3;
/// A kept prompt and a lesson are cut differently, so their starts tell whether they are one message.
const OPENING_CHARS: usize = 200;
const ID_DIGITS: usize = 8;

/// How a [`Lesson`] came about, which says how far its skills can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Origin {
    /// A person gave it, with all the skills that it needs.
    Example,
    /// The model loaded its skills, or the message called them. Others may have been needed too.
    Use,
    /// A person gave its turn a thumb.
    Thumb,
    /// A person typed it, and a model chose its skills.
    ModelLabelled,
    /// A model wrote it, as a message that would need its skill.
    ModelWritten,
}

impl Origin {
    /// `example`, `use`, `thumb`, `model-labelled` or `model-written`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Example => "example",
            Self::Use => "use",
            Self::Thumb => "thumb",
            Self::ModelLabelled => "model-labelled",
            Self::ModelWritten => "model-written",
        }
    }

    /// Whether a lesson of this origin takes the place of an `earlier` one of the same message.
    /// What merely happened does not overrule what a person said, nor does what a model made up
    /// overrule what happened.
    pub fn replaces(self, earlier: Self) -> bool {
        self.standing() >= earlier.standing()
    }

    fn standing(self) -> u8 {
        match self {
            Self::Example | Self::Thumb => 2,
            Self::Use | Self::ModelLabelled => 1,
            Self::ModelWritten => 0,
        }
    }
}

impl FromStr for Origin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        [Self::Example, Self::Use, Self::Thumb, Self::ModelLabelled, Self::ModelWritten]
            .into_iter()
            .find(|origin| origin.as_str() == text)
            .ok_or_else(|| format!("{text:?} is no origin of a lesson"))
    }
}

/// A message, and the skills that it needed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Lesson {
    /// The message, as an [excerpt](Redacted::excerpt).
    pub text: Redacted,
    /// The skills that it needed. With none, it needed no skill.
    pub skills: Vec<SkillKey>,
    /// The project in which it was learned.
    pub scope: Scope,
    /// The id of the person whose words they are.
    pub speaker: String,
    /// How it came about.
    pub origin: Origin,
    /// The id of the conversation that it came from, unless it is an example.
    pub session: Option<String>,
    /// The id of the thumb that made it, with which it is erased.
    pub feedback: Option<u64>,
}

impl Lesson {
    /// A lesson from no conversation.
    pub fn new(
        text: Redacted,
        skills: Vec<SkillKey>,
        scope: Scope,
        speaker: String,
        origin: Origin,
    ) -> Self {
        Self { text, skills, scope, speaker, origin, session: None, feedback: None }
    }

    /// What all lessons of one message in one scope share, whatever its spacing and letter case.
    /// Stores keep it, so it must not change from release to release.
    pub fn key(&self) -> Digest {
        Digest::of(format!("{}\0{}", self.scope, text::one_line(&self.text).to_lowercase()))
    }

    /// The start of its [key](Self::key), by which a skill cites it.
    pub fn id(&self) -> String {
        self.key().to_string().chars().take(ID_DIGITS).collect()
    }
}

/// Every lesson of every scope, oldest first: those in the store, and one for each message that
/// is kept only as a prompt that [teaches](Prompt::teaches), as the first release kept them.
pub async fn all(store: &dyn LessonStore) -> Result<Vec<Lesson>, StoreError> {
    let stored = store.lessons().await?;
    let mut lessons = from_prompts(store.teaching_prompts().await?);
    if !lessons.is_empty() {
        let known: foldhash::HashSet<_> = stored.iter().map(opening).collect();
        lessons.retain(|lesson| !known.contains(&opening(lesson)));
    }
    lessons.extend(stored);
    let excess = lessons.len().saturating_sub(MAX_LESSONS);
    Ok(lessons.split_off(excess))
}

/// A prompt is kept once for each of its skills, and a lesson once for all of them.
fn from_prompts(prompts: Vec<Prompt>) -> Vec<Lesson> {
    let mut lessons: Vec<Lesson> = Vec::new();
    let mut positions = HashMap::new();
    for Prompt { skill, text, session, speaker, .. } in prompts {
        let mut lesson = Lesson::new(text, Vec::new(), session.scope, speaker, Origin::Use);
        lesson.session = Some(session.id);
        let position = *positions.entry(lesson.key()).or_insert(lessons.len());
        if position == lessons.len() {
            lessons.push(lesson);
        }
        if !lessons[position].skills.contains(&skill) {
            lessons[position].skills.push(skill);
        }
    }
    lessons
}

fn opening(lesson: &Lesson) -> (Scope, String) {
    let start: String = text::one_line(&lesson.text).chars().take(OPENING_CHARS).collect();
    (lesson.scope.clone(), start.to_lowercase())
}
