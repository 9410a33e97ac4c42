//! The BERT encoder, for inference.
//!
//! It is written on `ndarray` because that is all it needs: a tensor framework takes minutes to
//! compile. The texts of a batch are stacked as rows, so none is padded.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayViewMut1, aview1, linalg::general_mat_mul, s};
use safetensors::tensor::TensorInfo;
use serde::Deserialize;
use skills_core::{BoxError, Digest};

use super::{EmbeddingError, weights::Weights};

#[derive(Clone, Copy, Debug, Deserialize)]
pub(super) struct Config {
    vocab_size: usize,
    type_vocab_size: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    layer_norm_eps: f32,
    pub(super) max_position_embeddings: usize,
}

impl Config {
    /// Room for the tokens that open and close a text, and for some between.
    pub(super) const FEWEST_POSITIONS: usize = 8;

    pub(super) fn checked(self) -> Result<Self, String> {
        let fits = self.hidden_size > 0
            && self.hidden_size.is_multiple_of(self.num_attention_heads)
            && self.type_vocab_size > 0
            && self.max_position_embeddings >= Self::FEWEST_POSITIONS;
        fits.then_some(self).ok_or_else(|| "its sizes do not fit together".to_owned())
    }
}

pub(super) struct Bert {
    config: Config,
    weights: Weights,
    words: TensorInfo,
    /// What each position adds, with the first segment's embedding folded in.
    positions: Array2<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    mix: Linear,
    mix_norm: Norm,
    widen: Linear,
    narrow: Linear,
    norm: Norm,
}

struct Linear {
    weight: Array2<f32>,
    bias: Array1<f32>,
}

struct Norm {
    weight: Array1<f32>,
    bias: Array1<f32>,
    epsilon: f32,
}

impl Bert {
    pub(super) fn load(config: &Config, mut weights: Weights) -> Result<Self, EmbeddingError> {
        let table = |name| format!("embeddings.{name}_embeddings.weight");
        let width = config.hidden_size;
        let words = weights.find(&table("word"), &[config.vocab_size, width])?;
        let segments = weights.take(&table("token_type"), [config.type_vocab_size, width])?;
        let positions =
            weights.take(&table("position"), [config.max_position_embeddings, width])?;
        let positions = positions + segments.row(0);
        let norm = Norm::load(config, &mut weights, "embeddings")?;
        let layers = (0..config.num_hidden_layers).map(|n| Layer::load(config, &mut weights, n));
        let layers = layers.collect::<Result<_, _>>()?;
        Ok(Self { config: *config, weights, words, positions, norm, layers })
    }

    /// The fingerprint of its settings and of all weights but the table of words.
    pub(super) fn digest(&self) -> Digest {
        Digest::of(format!("{:?} {}", self.config, self.weights.digest))
    }

    /// The last state of every token, and the rows that belong to each text.
    pub(super) fn encode(
        &self,
        texts: &[Vec<u32>],
    ) -> Result<(Array2<f32>, Vec<Range<usize>>), BoxError> {
        let rows = texts.iter().map(Vec::len).sum();
        let mut states = Array2::zeros([rows, self.config.hidden_size]);
        let mut spans: Vec<Range<usize>> = Vec::new();
        for tokens in texts {
            if !(1..=self.positions.nrows()).contains(&tokens.len()) {
                return Err("the embedding model's tokenizer does not fit it; get it again".into());
            }
            let start = spans.last().map_or(0, |span| span.end);
            for (position, token) in tokens.iter().enumerate() {
                let word = self.weights.row(&self.words, *token as usize)?;
                let state = &aview1(&word) + &self.positions.row(position);
                states.row_mut(start + position).assign(&state);
            }
            spans.push(start..start + tokens.len());
        }
        let heads = self.config.num_attention_heads;
        let layers = self.layers.iter();
        let states = layers.fold(self.norm.apply(states), |x, layer| layer.apply(x, &spans, heads));
        Ok((states, spans))
    }
}

impl Layer {
    fn load(config: &Config, weights: &mut Weights, number: usize) -> Result<Self, EmbeddingError> {
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let layer = format!("encoder.layer.{number}");
        let mut linear = |name, outputs, inputs| -> Result<_, EmbeddingError> {
            let weight = weights.take(&format!("{layer}.{name}.weight"), [outputs, inputs])?;
            Ok(Linear { weight, bias: weights.take(&format!("{layer}.{name}.bias"), outputs)? })
        };
        Ok(Self {
            query: linear("attention.self.query", width, width)?,
            key: linear("attention.self.key", width, width)?,
            value: linear("attention.self.value", width, width)?,
            mix: linear("attention.output.dense", width, width)?,
            widen: linear("intermediate.dense", wide, width)?,
            narrow: linear("output.dense", width, wide)?,
            mix_norm: Norm::load(config, weights, &format!("{layer}.attention.output"))?,
            norm: Norm::load(config, weights, &format!("{layer}.output"))?,
        })
    }

    fn apply(&self, states: Array2<f32>, spans: &[Range<usize>], heads: usize) -> Array2<f32> {
        let attended = self.mix.apply(&self.attend(&states, spans, heads));
        let states = self.mix_norm.apply(states + attended);
        let thought = self.narrow.apply(&self.widen.apply(&states).mapv_into(gelu));
        self.norm.apply(states + thought)
    }

    fn attend(&self, states: &Array2<f32>, spans: &[Range<usize>], heads: usize) -> Array2<f32> {
        let [query, key, value] = [&self.query, &self.key, &self.value].map(|f| f.apply(states));
        let width = states.ncols() / heads;
        let scale = (width as f32).sqrt().recip();
        let mut mixed = Array2::zeros(states.raw_dim());
        for span in spans {
            let mut shares = Array2::zeros([span.len(), span.len()]);
            for head in 0..heads {
                let part = s![span.clone(), head * width..(head + 1) * width];
                general_mat_mul(scale, &query.slice(part), &key.slice(part).t(), 0.0, &mut shares);
                shares.rows_mut().into_iter().for_each(softmax);
                general_mat_mul(1.0, &shares, &value.slice(part), 0.0, &mut mixed.slice_mut(part));
            }
        }
        mixed
    }
}

impl Linear {
    fn apply(&self, inputs: &Array2<f32>) -> Array2<f32> {
        inputs.dot(&self.weight.t()) + &self.bias
    }
}

impl Norm {
    fn load(config: &Config, weights: &mut Weights, name: &str) -> Result<Self, EmbeddingError> {
        let mut take = |part| weights.take(&format!("{name}.LayerNorm.{part}"), config.hidden_size);
        Ok(Self { weight: take("weight")?, bias: take("bias")?, epsilon: config.layer_norm_eps })
    }

    fn apply(&self, mut states: Array2<f32>) -> Array2<f32> {
        let width = states.ncols() as f32;
        for mut row in states.rows_mut() {
            row -= row.sum() / width;
            row *= (row.dot(&row) / width + self.epsilon).sqrt().recip();
        }
        states * &self.weight + &self.bias
    }
}

fn softmax(mut row: ArrayViewMut1<f32>) {
    let highest = row.fold(f32::MIN, |highest, x| highest.max(*x));
    row.mapv_inplace(|x| (x - highest).exp());
    row *= row.sum().recip();
}

/// Takes `erf` from Abramowitz and Stegun, formula 7.1.28, which has no branch and so vectorizes.
fn gelu(x: f32) -> f32 {
    const TERMS: [f32; 7] =
        [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 4.228201e-2, 7.052308e-2, 1.0];
    // Past this `erf` is 1, and the power below would reach the slow subnormal numbers.
    let z = (x.abs() * std::f32::consts::FRAC_1_SQRT_2).min(5.0);
    let erf = 1.0 - TERMS.iter().fold(0.0, |sum, term| sum * z + term).powi(16).recip();
    0.5 * (x + x.abs() * erf)
}
