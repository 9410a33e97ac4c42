//! One layer of the encoder: attention, then a network that sees each token alone.

use std::ops::Range;

use rten_simd::SimdUnaryOp;
use rten_vecmath::{Exp, Gelu};

use crate::{
    Config, Error,
    product::{View, add_product},
    states::States,
    weights::{Tensor, Weights},
};

pub(crate) struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    mix: Linear,
    mix_norm: Norm,
    widen: Linear,
    narrow: Linear,
    norm: Norm,
    heads: usize,
}

struct Linear {
    weight: Tensor,
    bias: Tensor,
}

pub(crate) struct Norm {
    weight: Tensor,
    bias: Tensor,
    epsilon: f32,
}

/// Room for what a layer computes on its way, which every layer uses again.
pub(crate) struct Scratch {
    query: States,
    key: States,
    value: States,
    attended: States,
    wide: States,
}

impl Scratch {
    pub(crate) fn new(config: &Config, tokens: usize) -> Self {
        Self {
            query: States::zeros(config.hidden_size, tokens),
            key: States::zeros(config.hidden_size, tokens),
            value: States::zeros(config.hidden_size, tokens),
            attended: States::zeros(config.hidden_size, tokens),
            wide: States::zeros(config.intermediate_size, tokens),
        }
    }
}

impl Layer {
    pub(crate) fn load(
        config: &Config,
        weights: &mut Weights,
        number: usize,
    ) -> Result<Self, Error> {
        let width = config.hidden_size;
        let wide = config.intermediate_size;
        let layer = format!("encoder.layer.{number}");
        let mut linear = |name, shape| Linear::load(weights, &format!("{layer}.{name}"), shape);
        Ok(Self {
            query: linear("attention.self.query", [width, width])?,
            key: linear("attention.self.key", [width, width])?,
            value: linear("attention.self.value", [width, width])?,
            mix: linear("attention.output.dense", [width, width])?,
            widen: linear("intermediate.dense", [wide, width])?,
            narrow: linear("output.dense", [width, wide])?,
            mix_norm: Norm::load(config, weights, &format!("{layer}.attention.output"))?,
            norm: Norm::load(config, weights, &format!("{layer}.output"))?,
            heads: config.num_attention_heads,
        })
    }

    /// `texts` says which tokens belong together.
    pub(crate) fn apply(&self, states: &mut States, texts: &[Range<usize>], scratch: &mut Scratch) {
        self.query.write(states, &mut scratch.query);
        self.key.write(states, &mut scratch.key);
        self.value.write(states, &mut scratch.value);
        scratch.attended.values.fill(0.0);
        for text in texts {
            self.attend(text, scratch);
        }
        self.mix.add(&scratch.attended, states);
        self.mix_norm.apply(states);

        self.widen.write(states, &mut scratch.wide);
        Gelu {}.map_mut(&mut scratch.wide.values);
        self.narrow.add(&scratch.wide, states);
        self.norm.apply(states);
    }

    /// Gives each token of one text a blend of the values of all its tokens.
    fn attend(&self, text: &Range<usize>, scratch: &mut Scratch) {
        let length = text.len();
        let width = scratch.query.dimensions() / self.heads;
        let scale = (width as f32).sqrt().recip();
        // A row for each token that is attended to.
        let mut keys = vec![0.0; length * width];
        let mut shares = States::zeros(length, length);
        for head in 0..self.heads {
            let dimensions = head * width..(head + 1) * width;
            let columns = scratch.key.part(&dimensions, text);
            for dimension in 0..width {
                for (key, value) in keys.chunks_exact_mut(width).zip(columns.row(dimension)) {
                    key[dimension] = value * scale;
                }
            }

            shares.values.fill(0.0);
            let queries = scratch.query.part(&dimensions, text);
            add_product(View::whole(&keys, length, width), queries, &mut shares.values, length);
            softmax(&mut shares);

            let values = scratch.value.part(&dimensions, text);
            let stride = scratch.attended.tokens;
            let blends = &mut scratch.attended.values[dimensions.start * stride + text.start..];
            add_product(values, shares.view(), blends, stride);
        }
    }
}

impl Linear {
    /// `shape` is the number of outputs, then of inputs.
    fn load(weights: &mut Weights, name: &str, shape: [usize; 2]) -> Result<Self, Error> {
        let weight = weights.take(&format!("{name}.weight"), &shape)?;
        let bias = weights.take(&format!("{name}.bias"), &shape[..1])?;
        Ok(Self { weight, bias })
    }

    fn write(&self, inputs: &States, outputs: &mut States) {
        for (row, bias) in outputs.rows_mut().zip(&*self.bias) {
            row.fill(*bias);
        }
        self.add_weighted(inputs, outputs);
    }

    /// Adds its outputs to what is there, which makes a residual connection.
    fn add(&self, inputs: &States, outputs: &mut States) {
        for (row, bias) in outputs.rows_mut().zip(&*self.bias) {
            for value in row {
                *value += bias;
            }
        }
        self.add_weighted(inputs, outputs);
    }

    fn add_weighted(&self, inputs: &States, outputs: &mut States) {
        let weight = View::whole(&self.weight, outputs.dimensions(), inputs.dimensions());
        add_product(weight, inputs.view(), &mut outputs.values, inputs.tokens);
    }
}

impl Norm {
    pub(crate) fn load(config: &Config, weights: &mut Weights, name: &str) -> Result<Self, Error> {
        let weight = weights.take(&format!("{name}.LayerNorm.weight"), &[config.hidden_size])?;
        let bias = weights.take(&format!("{name}.LayerNorm.bias"), &[config.hidden_size])?;
        Ok(Self { weight, bias, epsilon: config.layer_norm_eps })
    }

    /// Normalises each token. The loops run along the rows, so they do many tokens at once.
    pub(crate) fn apply(&self, states: &mut States) {
        let share = (states.dimensions() as f32).recip();
        let mut means = vec![0.0; states.tokens];
        for row in states.rows() {
            for (mean, value) in means.iter_mut().zip(row) {
                *mean += value * share;
            }
        }
        let mut squares = vec![0.0; states.tokens];
        for row in states.rows_mut() {
            for ((value, mean), square) in row.iter_mut().zip(&means).zip(&mut squares) {
                *value -= mean;
                *square += *value * *value;
            }
        }
        let scales = squares.iter().map(|square| (square * share + self.epsilon).sqrt().recip());
        let scales: Vec<f32> = scales.collect();
        for ((row, weight), bias) in states.rows_mut().zip(&*self.weight).zip(&*self.bias) {
            for (value, scale) in row.iter_mut().zip(&scales) {
                *value = *value * scale * weight + bias;
            }
        }
    }
}

/// Turns each token's column of scores into shares that add up to one.
fn softmax(scores: &mut States) {
    // Counting from the highest score keeps the powers from overflowing.
    let mut highest = vec![f32::MIN; scores.tokens];
    for row in scores.rows() {
        for (highest, score) in highest.iter_mut().zip(row) {
            *highest = if score > highest { *score } else { *highest };
        }
    }
    for row in scores.rows_mut() {
        for (score, highest) in row.iter_mut().zip(&highest) {
            *score -= highest;
            // Lower ones count for nothing, and would reach the slow subnormal numbers.
            *score = if *score < -40.0 { -40.0 } else { *score };
        }
    }
    Exp {}.map_mut(&mut scores.values);

    let mut sums = vec![0.0; scores.tokens];
    for row in scores.rows() {
        for (sum, power) in sums.iter_mut().zip(row) {
            *sum += power;
        }
    }
    let scales: Vec<f32> = sums.into_iter().map(f32::recip).collect();
    for row in scores.rows_mut() {
        for (power, scale) in row.iter_mut().zip(&scales) {
            *power *= scale;
        }
    }
}
