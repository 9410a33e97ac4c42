//! A skill's direction, in one byte for each dimension.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use skills_core::{BoxError, Embedder};

/// Enough running sums for the compiler to use vector instructions.
const LANES: usize = 16;

/// A quarter of the size of floats, which every turn reads. Rounding moves a cosine by about 0.001.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Vector {
    /// Signed bytes.
    bytes: Arc<[u8]>,
    length: f32,
}

impl Vector {
    /// The direction of the sum of `parts`.
    pub(crate) fn mean(parts: &[Vec<f32>]) -> Self {
        let dimensions = 0..parts.first().map_or(0, Vec::len);
        let sum: Vec<f32> = dimensions.map(|at| parts.iter().map(|part| part[at]).sum()).collect();
        let largest = sum.iter().fold(f32::MIN_POSITIVE, |largest, x| largest.max(x.abs()));
        let bytes = sum.iter().map(|x| ((x / largest * 127.0).round() as i8).cast_unsigned());
        Self::from_bytes(&bytes.collect::<Vec<_>>())
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        let squares: i32 = bytes.iter().map(|byte| i32::from(byte.cast_signed()).pow(2)).sum();
        Self { bytes: bytes.into(), length: (squares.max(1) as f32).sqrt() }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// `unit` has length 1.
    pub(crate) fn cosine(&self, unit: &[f32]) -> Result<f32, BoxError> {
        if unit.len() != self.bytes.len() {
            return Err("the embedding model has changed, but its id has not".into());
        }
        let mut sums = [0.0; LANES];
        let mut add = |bytes: &[u8], unit: &[f32]| {
            for ((sum, byte), x) in sums.iter_mut().zip(bytes).zip(unit) {
                *sum += f32::from(byte.cast_signed()) * x;
            }
        };
        let bytes = self.bytes.as_chunks::<LANES>();
        let unit = unit.as_chunks::<LANES>();
        bytes.0.iter().zip(unit.0).for_each(|(bytes, unit)| add(bytes, unit));
        add(bytes.1, unit.1);
        Ok(sums.iter().sum::<f32>() / self.length)
    }
}

/// Runs the embedder, and holds it to its contract.
pub(crate) fn embed(embedder: &dyn Embedder, texts: &[&str]) -> Result<Vec<Vec<f32>>, BoxError> {
    let vectors = embedder.embed(texts)?;
    let is_sound = |vector: &Vec<f32>| {
        vector.len() == vectors[0].len()
            && (1..=usize::from(u16::MAX)).contains(&vector.len())
            && vector.iter().all(|x| x.is_finite())
    };
    if vectors.len() != texts.len() || !vectors.iter().all(is_sound) {
        return Err("the embedding model did not give one sound vector for each text".into());
    }
    Ok(vectors)
}
