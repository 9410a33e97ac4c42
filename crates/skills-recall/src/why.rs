//! Answers "why was my skill not picked?".

use std::fmt;

use serde::Serialize;
use skills_core::{Availability, Cause, Entry, HiddenBy, Layer, Lookup, text::one_line};

use crate::{Bar, Index, Query, recall::Choice};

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
    /// How well it fits the message.
    pub score: f32,
    /// The bar that scores were held to.
    #[serde(flatten)]
    pub bar: Bar,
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
    /// It fits the message too little.
    UnderFloor,
    /// Other skills took the places, or fit far better.
    Outranked,
}

/// What a word, or a pair of words, of the message adds to a skill's lexical score.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WordScore {
    /// The word.
    pub word: String,
    /// What it adds.
    pub score: f32,
}

/// A skill that came before the one in question.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rival {
    /// Its name.
    pub name: String,
    /// How well it fits the message.
    pub score: f32,
    /// The words that earned it the most.
    pub words: Vec<WordScore>,
}

impl Index {
    /// Why [`recall`](Self::recall) does or does not return the skill `name` for `query`.
    pub fn why(&self, name: &str, query: &Query) -> Explanation {
        let catalog = self.catalog();
        let bare = |skill: String, verdict| Explanation {
            skill,
            verdict,
            score: 0.0,
            bar: query.bar(),
            words: Vec::new(),
            rivals: Vec::new(),
            shadows: Vec::new(),
        };
        let entry = match (self.shadowed(name), catalog.find(name)) {
            (Some(verdict), _) => return bare(name.to_owned(), verdict),
            (None, Lookup::Found(entry)) => entry,
            (None, Lookup::Disabled(entry)) => {
                return bare(entry.name().to_string(), Verdict::Disabled);
            }
            (None, Lookup::Unknown) => {
                let near = catalog.near(name, |_| true).into_iter().map(|e| self.name_of(e));
                return bare(name.to_owned(), Verdict::Unknown { near: near.collect() });
            }
        };
        let scores = self.fused(query);
        let score_of = |entry: &Entry| self.position(entry).map_or(0.0, |at| scores[at]);
        let chosen = self.choose(query, &scores);
        let rival = |choice: &Choice| Rival {
            name: self.name_of(choice.entry),
            score: score_of(choice.entry),
            words: self.top_words(query.text, choice.entry),
        };
        // A linked skill only takes room that the matches left, so it outranks nothing.
        let ahead = (chosen.iter().take_while(|choice| !choice.is(entry)))
            .filter(|choice| !matches!(choice.cause, Cause::SeeAlso(_)));
        let shadows = (catalog.hidden().iter())
            .filter(|hidden| hidden.by == HiddenBy::Shadowing)
            .filter(|hidden| hidden.entry.name() == entry.name());
        Explanation {
            score: score_of(entry),
            words: self.top_words(query.text, entry),
            rivals: ahead.take(MAX_RIVALS).map(rival).collect(),
            shadows: shadows.map(|hidden| hidden.entry.layer).collect(),
            ..bare(self.name_of(entry), self.verdict(entry, score_of(entry), query, &chosen))
        }
    }

    fn verdict(&self, entry: &Entry, score: f32, query: &Query, chosen: &[Choice]) -> Verdict {
        if let Availability::Missing(missing) = &entry.availability {
            return Verdict::Unavailable { missing: missing.to_string() };
        }
        let has_match = chosen.iter().any(|choice| choice.cause == Cause::Match);
        let cause = chosen.iter().find(|choice| choice.is(entry)).map(|c| c.cause.clone());
        let winner = self.catalog().get(entry.name()).filter(|_| self.position(entry).is_none());
        match (cause, winner) {
            _ if query.is_in_prompt(entry) => Verdict::AlwaysOn,
            _ if query.was_given(entry) => Verdict::AlreadyGiven,
            (Some(cause), _) => Verdict::Recalled { cause },
            (None, Some(winner)) => shadowed_by(winner),
            _ if entry.meta().user_only => Verdict::UserOnly,
            _ if entry.notes.uncarried => Verdict::NotCarried,
            _ if score >= query.bar().floor => Verdict::Outranked,
            _ if has_match && score >= query.bar().floor * query.bar().ratio => Verdict::Outranked,
            _ => Verdict::UnderFloor,
        }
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
        let Self { score, bar: Bar { floor, .. }, .. } = self;
        let reason = match &self.verdict {
            Verdict::Recalled { cause: Cause::Mention } => "the message calls it by name".into(),
            Verdict::Recalled { cause: Cause::SeeAlso(from) } => format!("{from} links to it"),
            Verdict::Recalled { .. } => format!("it scores {score:.2}"),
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
                "it scores {score:.2}, under the floor of {floor:.2}; \
                 put the message's words in its description or triggers"
            ),
            Verdict::Outranked => {
                let rivals: Vec<_> = self.rivals.iter().map(|rival| rival.name.as_str()).collect();
                format!("it scores {score:.2}, and is outranked by {}", rivals.join(", "))
            }
        };
        let outcome = if self.is_recalled() { "is recalled" } else { "is not recalled" };
        f.write_str(&one_line(&format!("{} {outcome}: {reason}", self.skill)))
    }
}
