//! Answers "why was my skill not picked?".

use std::fmt;

use serde::Serialize;
use skills_core::{Availability, Cause, Entry, HiddenBy, Layer, Lookup, text::one_line};

use crate::{
    Bar, Contribution, Index, Query, Recaller, WordScore,
    assessment::Assessment,
    choice::{self, Choice, Choices},
};

const MAX_WORDS: usize = 8;
const MAX_RIVALS: usize = 3;

/// Why one skill was or was not recalled for one message. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The skill's name, or the name that was asked for if there is no such skill.
    pub skill: String,
    /// What decided.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// How well its words fit the message.
    pub score: f32,
    /// The bar for scores, which decides only in a query with a [`Similarity`](crate::Similarity).
    #[serde(flatten)]
    pub bar: Bar,
    /// The probability that it is wanted.
    pub chance: f32,
    /// The chance that it needs, unless the bar decides.
    pub least_chance: Option<f32>,
    /// What each kind of evidence did to its chance.
    pub evidence: Vec<Contribution>,
    /// The words that earned it the most.
    pub words: Vec<WordScore>,
    /// The best of the skills that came before it.
    pub rivals: Vec<Rival>,
    /// The layers whose skills of the same name it hides. An edit to one of those has no effect.
    pub shadows: Vec<Layer>,
}

/// What decided whether a skill was recalled.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// It was recalled.
    Recalled {
        /// On what grounds.
        cause: Cause,
    },
    /// No skill has this name.
    Unknown {
        /// Names that are close.
        near: Vec<String>,
    },
    /// It is on a disabled list.
    Disabled,
    /// Another skill has its name.
    Shadowed {
        /// That skill, as `category/name`.
        by: String,
        /// That skill's layer.
        layer: Layer,
    },
    /// This machine does not meet its requirements.
    Unavailable {
        /// What is missing, in words.
        missing: String,
    },
    /// Only a person may call it.
    UserOnly,
    /// The asking agent does not carry it.
    NotCarried,
    /// Its body is in every prompt.
    AlwaysOn,
    /// The conversation holds it.
    AlreadyGiven,
    /// It is too unlikely to be wanted.
    UnderFloor,
    /// Other skills took the places, or one that is likelier does the same job.
    Outranked,
    /// The message forbids it by name.
    Refused,
    /// The message opens with a call or a command, and the rest is its input.
    Arguments,
    /// The conversation has another skill for the same job.
    SameJob {
        /// That skill.
        by: String,
    },
}

/// A skill that came before the one in question.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rival {
    /// Its name.
    pub name: String,
    /// How well its words fit the message.
    pub score: f32,
    /// The probability that it is wanted.
    pub chance: f32,
    /// The words that earned it the most.
    pub words: Vec<WordScore>,
}

impl Recaller {
    /// Why [`recall`](Self::recall) does or does not return the skill `name` for `query`.
    pub fn why(&self, name: &str, query: &Query) -> Explanation {
        self.assess(query, |assessment| explain(assessment, name))
    }
}

fn explain(assessment: &Assessment, name: &str) -> Explanation {
    let index = assessment.situation.index;
    let query = assessment.query();
    let catalog = index.catalog();
    let bare = |skill: String, verdict| Explanation {
        skill,
        verdict,
        score: 0.0,
        bar: query.bar(),
        chance: 0.0,
        least_chance: query.similarity.is_none().then_some(assessment.weighing.least_chance),
        evidence: Vec::new(),
        words: Vec::new(),
        rivals: Vec::new(),
        shadows: Vec::new(),
    };
    let entry = match (index.shadowed(name), catalog.find(name)) {
        (Some(verdict), _) => return bare(name.to_owned(), verdict),
        (None, Lookup::Found(entry)) => entry,
        (None, Lookup::Disabled(entry)) => {
            return bare(entry.name().to_string(), Verdict::Disabled);
        }
        (None, Lookup::Unknown) => {
            let near = catalog.near(name, |_| true).into_iter().map(|e| index.name_of(e));
            return bare(name.to_owned(), Verdict::Unknown { near: near.collect() });
        }
    };

    let choices = choice::choose(assessment);
    let mut explanation = bare(index.name_of(entry), verdict(assessment, entry, &choices));
    if let Some(position) = index.position(entry) {
        explanation.score = assessment.score(position);
        explanation.chance = assessment.chance(position);
        explanation.evidence = assessment.contributions(position);
        explanation.words = index.top_words(query.text, entry);
    }
    // A linked skill only takes room that the matches left, so it outranks nothing.
    let ahead = (choices.chosen.iter().take_while(|choice| !choice.is(entry)))
        .filter(|choice| !matches!(choice.cause, Cause::SeeAlso(_)));
    explanation.rivals = ahead.take(MAX_RIVALS).map(|choice| rival(assessment, choice)).collect();
    explanation.shadows = (catalog.hidden().iter())
        .filter(|hidden| hidden.by == HiddenBy::Shadowing && hidden.entry.name() == entry.name())
        .map(|hidden| hidden.entry.layer)
        .collect();
    explanation
}

fn rival(assessment: &Assessment, choice: &Choice) -> Rival {
    let index = assessment.situation.index;
    Rival {
        name: index.name_of(choice.entry),
        score: choice.position.map_or(0.0, |position| assessment.score(position)),
        chance: choice.chance,
        words: index.top_words(assessment.query().text, choice.entry),
    }
}

fn verdict(assessment: &Assessment, entry: &Entry, choices: &Choices) -> Verdict {
    if let Availability::Missing(missing) = &entry.availability {
        return Verdict::Unavailable { missing: missing.to_string() };
    }
    let index = assessment.situation.index;
    let query = assessment.query();
    if query.is_in_prompt(entry) {
        return Verdict::AlwaysOn;
    }
    match choices.chosen.iter().find(|choice| choice.is(entry)) {
        Some(choice) if choice.is_new(query) => {
            return Verdict::Recalled { cause: choice.cause.clone() };
        }
        _ if query.knows(entry) => return Verdict::AlreadyGiven,
        _ => {}
    }
    let Some(position) = index.position(entry) else {
        return index.catalog().get(entry.name()).map_or(Verdict::UnderFloor, shadowed_by);
    };
    let redundant = choices.redundant.iter().find(|(second, _)| std::ptr::eq(*second, entry));
    if entry.meta().user_only {
        Verdict::UserOnly
    } else if entry.notes.uncarried {
        Verdict::NotCarried
    } else if choices.refuses(entry) {
        Verdict::Refused
    } else if choice::opens_with_call(assessment) {
        Verdict::Arguments
    } else if let Some((_, first)) = redundant {
        Verdict::SameJob { by: first.name().to_string() }
    } else if is_good_enough(assessment, position, choices) && !choices.chosen.is_empty() {
        Verdict::Outranked
    } else {
        Verdict::UnderFloor
    }
}

/// Whether the skill would be recalled if there were room.
fn is_good_enough(assessment: &Assessment, position: usize, choices: &Choices) -> bool {
    let Some(similarity) = assessment.query().similarity else {
        return assessment.chance(position) >= assessment.weighing.least_chance;
    };
    let has_match = choices.chosen.iter().any(|choice| choice.cause == Cause::Match);
    let share = if has_match { similarity.bar.ratio } else { 1.0 };
    assessment.score(position) >= similarity.bar.floor * share
}

impl Index {
    /// Why [`recall`](Self::recall) does or does not return the skill `name` for `query`.
    pub fn why(&self, name: &str, query: &Query) -> Explanation {
        Recaller::new(self.clone()).why(name, query)
    }

    /// The verdict for a `category/name` or an alias that only a shadowed skill has.
    fn shadowed(&self, name: &str) -> Option<Verdict> {
        let catalog = self.catalog();
        let hidden = catalog.hidden().iter().filter(|hidden| hidden.by == HiddenBy::Shadowing);
        let loser = hidden.map(|hidden| &hidden.entry).find(|entry| {
            entry.qualified_name() == name || entry.meta().aliases.iter().any(|a| a == name)
        })?;
        catalog.get(loser.name()).filter(|_| catalog.resolve(name).is_none()).map(shadowed_by)
    }

    fn top_words(&self, text: &str, entry: &Entry) -> Vec<WordScore> {
        let mut words = self.position(entry).map_or(Vec::new(), |at| self.word_scores(text, at));
        words.sort_by(|a, b| b.score.total_cmp(&a.score));
        words.truncate(MAX_WORDS);
        words
    }
}

fn shadowed_by(winner: &Entry) -> Verdict {
    Verdict::Shadowed { by: winner.qualified_name().into_owned(), layer: winner.layer }
}

impl Explanation {
    /// Whether the skill was recalled.
    pub fn is_recalled(&self) -> bool {
        matches!(self.verdict, Verdict::Recalled { .. })
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (standing, needed) = match self.least_chance {
            Some(least) => (format!("its chance is {}", percent(self.chance)), percent(least)),
            None => (format!("it scores {:.2}", self.score), format!("{:.2}", self.bar.floor)),
        };
        let reason = match &self.verdict {
            Verdict::Recalled { cause: Cause::Mention } => "the message calls it by name".into(),
            Verdict::Recalled { cause: Cause::SeeAlso(from) } => format!("{from} links to it"),
            Verdict::Recalled { .. } => standing,
            Verdict::Unknown { near } if near.is_empty() => "there is no such skill".into(),
            Verdict::Unknown { near } => {
                format!("there is no such skill; the closest: {}", near.join(", "))
            }
            Verdict::Disabled => "it is disabled".into(),
            Verdict::Shadowed { by, layer } => {
                format!("{by}, in the {layer} layer, has the same name; rename one of them")
            }
            Verdict::Unavailable { missing } => format!("it is unavailable ({missing})"),
            Verdict::UserOnly => {
                "it has disable-model-invocation, so only a mention by name loads it".into()
            }
            Verdict::NotCarried => "this agent does not carry it".into(),
            Verdict::AlwaysOn => "it is always on, so the prompt holds it already".into(),
            Verdict::AlreadyGiven => "this session holds it already".into(),
            Verdict::UnderFloor => format!(
                "{standing}, and it needs {needed}; put the message's words in its description \
                 or triggers, or teach the message with `skillbook learn`"
            ),
            Verdict::Outranked => {
                let rivals: Vec<_> = self.rivals.iter().map(|rival| rival.name.as_str()).collect();
                format!("{standing}, but it is outranked by {}", rivals.join(", "))
            }
            Verdict::Refused => "the message says not to use it".into(),
            Verdict::Arguments => {
                "the message opens with a command, so the rest is that command's input".into()
            }
            Verdict::SameJob { by } => format!("this session has {by} for the same job"),
        };
        let outcome = if self.is_recalled() { "is recalled" } else { "is not recalled" };
        f.write_str(&one_line(&format!("{} {outcome}: {reason}", self.skill)))
    }
}

/// Rounded down, so that a chance just under what it needs does not read as equal to that.
fn percent(chance: f32) -> String {
    format!("{:.0}%", (100.0 * chance + 0.001).floor())
}
