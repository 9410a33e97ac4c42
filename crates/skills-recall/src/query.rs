//! A message, and how skills are to be chosen for it.

use skills_core::{Entry, Given};

use crate::similarity::{Bar, Likeness, Similarity};

/// Two or three skills help an agent more than a longer list does.
const DEFAULT_LIMIT: usize = 3;

/// A message to find skills for.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Query<'a> {
    pub(crate) text: &'a str,
    pub(crate) limit: usize,
    pub(crate) similarity: Option<Similarity<'a>>,
    pub(crate) likeness: Option<&'a Likeness>,
    pub(crate) previous: Option<&'a str>,
    /// What was learned from this very message must not answer it.
    pub(crate) is_test: bool,
    given: Option<&'a Given>,
    pointed: Option<&'a Given>,
    includes_always_on: bool,
    always_on_held: Option<&'a Given>,
}

impl<'a> Query<'a> {
    /// Asks for at most three skills, for a conversation that holds only the always-on ones.
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            limit: DEFAULT_LIMIT,
            similarity: None,
            likeness: None,
            previous: None,
            is_test: false,
            given: None,
            pointed: None,
            includes_always_on: false,
            always_on_held: None,
        }
    }

    /// Asks for at most this many skills. Mentioned ones count, but none of them is cut.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Drops the skills that the conversation holds. No weaker one takes their place.
    pub fn given(self, given: &'a Given) -> Self {
        Self { given: Some(given), ..self }
    }

    /// Names the skills that the conversation knows of, if only by a pointer. None of them is
    /// pointed to again, but one that is not [given](Self::given) may still come whole.
    pub fn pointed(self, pointed: &'a Given) -> Self {
        Self { pointed: Some(pointed), ..self }
    }

    /// Takes into account the message before this one. Give an empty text if there was one, but
    /// it is not known.
    pub fn after(self, previous: &'a str) -> Self {
        Self { previous: Some(previous), ..self }
    }

    /// Takes into account how near each skill lies in meaning.
    pub fn likeness(self, likeness: &'a Likeness) -> Self {
        Self { likeness: Some(likeness), ..self }
    }

    /// The message.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The message before it, if that is known.
    pub fn previous(&self) -> Option<&'a str> {
        self.previous
    }

    /// Leaves out what was learned from this very message, as a trigger test does.
    #[doc(hidden)]
    pub fn untaught(self) -> Self {
        Self { is_test: true, ..self }
    }

    /// Recalls always-on skills too, for a caller whose prompt does not hold them.
    pub fn with_always_on(self) -> Self {
        Self { includes_always_on: true, ..self }
    }

    /// Names the always-on skills whose bodies the prompt holds. Any other, such as one that the
    /// budget left out, is recalled as an ordinary skill is.
    pub fn always_on_held(self, held: &'a Given) -> Self {
        Self { always_on_held: Some(held), ..self }
    }

    /// Fuses the lexical scores with others, and holds them to a [`Bar`] in place of chances.
    pub fn similarity(self, similarity: Similarity<'a>) -> Self {
        Self { similarity: Some(similarity), ..self }
    }

    pub(crate) fn bar(&self) -> Bar {
        self.second_opinion().map_or(Bar::LEXICAL, |similarity| similarity.bar)
    }

    /// What the lexical scores are fused with.
    pub(crate) fn second_opinion(&self) -> Option<Similarity<'a>> {
        self.similarity.or_else(|| self.likeness.map(Likeness::similarity))
    }

    /// Whether the conversation has the skill, whole or as a pointer.
    pub(crate) fn knows(&self, entry: &Entry) -> bool {
        self.holds(entry) || self.pointed.is_some_and(|pointed| pointed.contains(entry))
    }

    pub(crate) fn was_given(&self, entry: &Entry) -> bool {
        self.given.is_some_and(|given| given.contains(entry))
    }

    pub(crate) fn is_in_prompt(&self, entry: &Entry) -> bool {
        let is_expected = entry.meta().always && entry.is_offered() && !self.includes_always_on;
        is_expected && self.always_on_held.is_none_or(|held| held.contains(entry))
    }

    pub(crate) fn holds(&self, entry: &Entry) -> bool {
        self.was_given(entry) || self.is_in_prompt(entry)
    }
}
