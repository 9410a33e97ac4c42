//! Whether a skill for one programming language is for the language at hand.

use super::{Kind, Situation};
use crate::chance::Measure;

pub(crate) struct Project<'a>(pub(crate) &'a Situation<'a>);

/// How a skill stands to the languages of the project and the message.
#[derive(Clone, Copy)]
pub(crate) enum Relation {
    General,
    SameLanguage,
    LanguageUnknown,
    OtherLanguage,
}

impl Relation {
    pub(crate) fn of(situation: &Situation, position: usize) -> Self {
        let of_skill = situation.index.languages_of(position);
        if of_skill.is_empty() {
            Self::General
        } else if situation.languages.is_empty() {
            Self::LanguageUnknown
        } else if situation.languages.overlaps(of_skill) {
            Self::SameLanguage
        } else {
            Self::OtherLanguage
        }
    }
}

impl Kind for Project<'_> {
    fn name(&self) -> &'static str {
        "project"
    }

    fn candidates(&self) -> Vec<usize> {
        Vec::new()
    }

    fn measure(&self, position: usize) -> Vec<Measure> {
        match Relation::of(self.0, position) {
            Relation::General | Relation::LanguageUnknown => Vec::new(),
            Relation::SameLanguage => vec![("same-language", 1.0)],
            Relation::OtherLanguage => vec![("other-language", 1.0)],
        }
    }

    fn describe(&self, position: usize) -> String {
        let words = match Relation::of(self.0, position) {
            Relation::General => "it is not tied to a programming language",
            Relation::LanguageUnknown => "nothing shows which programming language is in use",
            Relation::SameLanguage => "it is for a language of this project or message",
            Relation::OtherLanguage => "it is for a language that this project does not use",
        };
        words.to_owned()
    }
}
