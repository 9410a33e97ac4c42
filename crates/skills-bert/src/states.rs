//! The matrix that flows through the encoder.

use std::{
    ops::Range,
    slice::{ChunksExact, ChunksExactMut},
};

use crate::product::View;

/// A row for each dimension and a column for each token, of all texts of a batch.
///
/// That is the transpose of the usual layout. It makes the weights the left side of each product,
/// which is read where it lies.
pub(crate) struct States {
    pub(crate) values: Vec<f32>,
    /// At least one.
    pub(crate) tokens: usize,
}

impl States {
    pub(crate) fn zeros(dimensions: usize, tokens: usize) -> Self {
        Self { values: vec![0.0; dimensions * tokens], tokens }
    }

    pub(crate) fn dimensions(&self) -> usize {
        self.values.len() / self.tokens
    }

    pub(crate) fn rows(&self) -> ChunksExact<'_, f32> {
        self.values.chunks_exact(self.tokens)
    }

    pub(crate) fn rows_mut(&mut self) -> ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.tokens)
    }

    pub(crate) fn view(&self) -> View<'_> {
        View::whole(&self.values, self.dimensions(), self.tokens)
    }

    /// Some dimensions of some tokens.
    pub(crate) fn part(&self, dimensions: &Range<usize>, tokens: &Range<usize>) -> View<'_> {
        View {
            values: &self.values[dimensions.start * self.tokens + tokens.start..],
            rows: dimensions.len(),
            columns: tokens.len(),
            stride: self.tokens,
        }
    }

    pub(crate) fn set(&mut self, token: usize, state: &[f32]) {
        for (row, value) in self.rows_mut().zip(state) {
            row[token] = *value;
        }
    }

    /// The sum of these tokens' states.
    pub(crate) fn sum(&self, tokens: Range<usize>) -> Vec<f32> {
        self.rows().map(|row| row[tokens.clone()].iter().sum()).collect()
    }
}
