//! The whole encoder, from tokens to vectors.

use std::path::Path;

use safetensors::tensor::TensorInfo;

use crate::{
    Config, Error,
    layer::{Layer, Norm, Scratch},
    states::States,
    weights::{Tensor, Weights},
};

/// How the states of a text's tokens become one vector.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Pooling {
    /// The first token's.
    First,
    /// The direction of their mean.
    Mean,
}

/// A model that is ready to run.
pub struct Bert {
    config: Config,
    weights: Weights,
    words: TensorInfo,
    segments: Tensor,
    positions: Tensor,
    norm: Norm,
    layers: Vec<Layer>,
}

impl Bert {
    /// Maps a safetensors file. While the model lives, the file may be replaced or deleted, but
    /// must not be written to.
    pub fn load(config: &Config, file: &Path) -> Result<Self, Error> {
        config.check()?;
        let mut weights = Weights::open(file)?;
        let table = |name| format!("embeddings.{name}_embeddings.weight");
        let width = config.hidden_size;
        let words = weights.find(&table("word"), &[config.vocab_size, width])?;
        let segments = weights.take(&table("token_type"), &[config.type_vocab_size, width])?;
        let positions =
            weights.take(&table("position"), &[config.max_position_embeddings, width])?;
        let norm = Norm::load(config, &mut weights, "embeddings")?;
        let mut layers = Vec::new();
        for number in 0..config.num_hidden_layers {
            layers.push(Layer::load(config, &mut weights, number)?);
        }
        Ok(Self { config: *config, weights, words, segments, positions, norm, layers })
    }

    /// The bytes of every tensor but the table of words, in a fixed order, for a fingerprint.
    #[doc(hidden)]
    pub fn tensors(&self) -> impl Iterator<Item = &[u8]> {
        self.weights.taken()
    }

    /// One vector for each text of token ids. Its length means nothing.
    ///
    /// The texts stand side by side in each product, so none is padded. A few hundred tokens in
    /// all are the fastest.
    pub fn encode(&self, texts: &[Vec<u32>], pooling: Pooling) -> Result<Vec<Vec<f32>>, Error> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let tokens = texts.iter().map(Vec::len).sum();
        let mut states = States::zeros(self.config.hidden_size, tokens);
        let mut spans = Vec::new();
        let mut start = 0;
        for text in texts {
            if !(1..=self.config.positions()).contains(&text.len()) {
                let cause = format!("it cannot take a text of {} tokens", text.len());
                return Err(Error::Unreadable(cause));
            }
            for (position, token) in text.iter().enumerate() {
                states.set(start + position, &self.first_state(*token, position)?);
            }
            spans.push(start..start + text.len());
            start += text.len();
        }

        self.norm.apply(&mut states);
        let mut scratch = Scratch::new(&self.config, tokens);
        for layer in &self.layers {
            layer.apply(&mut states, &spans, &mut scratch);
        }
        let vectors = spans.into_iter().map(|span| match pooling {
            Pooling::First => states.sum(span.start..span.start + 1),
            Pooling::Mean => states.sum(span),
        });
        Ok(vectors.collect())
    }

    /// The sum of the embeddings of the word, its position and the first segment.
    fn first_state(&self, token: u32, position: usize) -> Result<Vec<f32>, Error> {
        let mut state = self.weights.row(&self.words, token as usize)?.into_owned();
        let position = &self.positions[position * self.config.hidden_size..];
        for ((value, position), segment) in state.iter_mut().zip(position).zip(&*self.segments) {
            *value += position + segment;
        }
        Ok(state)
    }
}
