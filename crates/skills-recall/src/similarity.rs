//! Scores from outside the index, such as those of embeddings, and the bar that they must reach.

use serde::Serialize;

// These were fitted with all-MiniLM-L6-v2; docs/semantic-recall.md has the method.

/// What a cosine counts for, beside `ln(1 + lexical score)`.
pub(crate) const WEIGHT: f32 = 1.5;
const RATIO: f32 = 0.7;

/// How good a score must be for its skill to be recalled, in a query with a [`Similarity`].
/// Any other query goes by chances, and by an [`Eagerness`](crate::Eagerness).
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bar {
    /// Nothing is recalled unless the best score reaches this.
    pub floor: f32,
    /// Another skill must reach this share of the best score.
    pub ratio: f32,
}

/// A second opinion on a message, such as the cosines of embeddings. A skill's score becomes
/// `ln(1 + lexical score) + similarity`.
#[derive(Clone, Copy, Debug)]
pub struct Similarity<'a> {
    /// One for each of the catalog's entries, in order. A missing one counts as zero.
    pub scores: &'a [f32],
    /// The bar for the fused scores.
    pub bar: Bar,
}

impl Bar {
    /// The bar for lexical scores.
    pub const LEXICAL: Self = Self { floor: 0.7, ratio: 0.6 };
}

/// How near each skill of a catalog lies to one message.
#[derive(Clone, Debug, Default)]
pub struct Likeness {
    /// Weighted cosines, in the catalog's order.
    pub(crate) scores: Vec<f32>,
    /// The message's own vector.
    pub(crate) message: Vec<f32>,
}

impl Likeness {
    /// What [`Query::similarity`](crate::Query::similarity) takes, with the floor and ratio that
    /// suit fused scores.
    pub fn similarity(&self) -> Similarity<'_> {
        let bar = Bar { floor: floor(self.scores.len()), ratio: RATIO };
        Similarity { scores: &self.scores, bar }
    }

    /// In the catalog's order. There are none for a message without words.
    pub(crate) fn cosines(&self) -> Vec<f32> {
        self.scores.iter().map(|score| score / WEIGHT).collect()
    }
}

/// The more skills there are, the nearer one of them lies to small talk by chance.
fn floor(skills: usize) -> f32 {
    0.935 * (skills.max(1) as f32 / 3000.0).powf(0.055)
}
