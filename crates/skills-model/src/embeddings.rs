//! Sentence embeddings, computed on the CPU.

mod bert;
mod error;
mod folder;
mod hub;
mod weights;

use std::{fmt, path::Path};

use ndarray::{ArrayView2, Axis, s};
use rayon::prelude::*;
use skills_core::{BoxError, Digest, Embedder};
use tokenizers::Tokenizer;

use bert::Bert;
pub use error::EmbeddingError;
use folder::{Folder, Pooling};
pub use hub::Hub;
use weights::Weights;

/// Texts that share their matrix products. More would no longer fit the CPU's cache.
const BATCH: usize = 4;

/// Text past this many bytes for each token that the model takes is not even tokenized.
const BYTES_PER_TOKEN: usize = 32;

/// A sentence-transformers model of the BERT family, such as MiniLM.
///
/// ```no_run
/// use skills_core::Embedder;
/// use skills_model::{Hub, SentenceModel};
///
/// let folder = Hub::new("models").fetch(SentenceModel::DEFAULT, |_done, _total| {})?;
/// let vectors = SentenceModel::open(folder)?.embed(&["roll back the deploy"])?;
/// assert_eq!(vectors[0].len(), 384);
/// # Ok::<(), skills_core::BoxError>(())
/// ```
pub struct SentenceModel {
    id: String,
    tokenizer: Tokenizer,
    max_tokens: usize,
    bert: Bert,
    pooling: Pooling,
}

impl SentenceModel {
    /// The name on Hugging Face of a small model for English, of 91 MB.
    pub const DEFAULT: &str = "sentence-transformers/all-MiniLM-L6-v2";

    /// Loads the model in a folder that holds `config.json`, `tokenizer.json` and
    /// `model.safetensors`, and any of sentence-transformers' own settings.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, EmbeddingError> {
        let folder = Folder::read(folder.as_ref())?;
        let (max_tokens, pooling) = (folder.max_tokens(), folder.pooling);
        let (tokenizer, weights) = rayon::join(
            || folder.tokenizer(),
            || Bert::load(&folder.config, Weights::open(&folder.weights())?),
        );
        let ((tokenizer, vocabulary), bert) = (tokenizer?, weights?);
        let parts = format!("{} {vocabulary} {max_tokens} {pooling:?}", bert.digest());
        Ok(Self { id: format!("bert-{}", Digest::of(parts)), tokenizer, max_tokens, bert, pooling })
    }

    fn embed_batch(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, BoxError> {
        let mut tokens = Vec::new();
        for text in texts {
            let start = &text[..text.floor_char_boundary(self.max_tokens * BYTES_PER_TOKEN)];
            tokens.push(self.tokenizer.encode_fast(start, true)?.get_ids().to_vec());
        }
        let (states, spans) = self.bert.encode(&tokens)?;
        spans.into_iter().map(|span| self.pool(states.slice(s![span, ..]))).collect()
    }

    fn pool(&self, states: ArrayView2<f32>) -> Result<Vec<f32>, BoxError> {
        let vector = match self.pooling {
            Pooling::First => states.row(0).to_owned(),
            Pooling::Mean => states.sum_axis(Axis(0)),
        };
        let length = vector.dot(&vector).sqrt();
        if !length.is_normal() {
            return Err("the embedding model's weights are damaged; get the model again".into());
        }
        Ok((vector / length).to_vec())
    }
}

impl Embedder for SentenceModel {
    fn id(&self) -> &str {
        &self.id
    }

    /// Reads as much of each text as the model takes: 256 tokens for the default one.
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, BoxError> {
        let batches = texts.par_chunks(BATCH).map(|batch| self.embed_batch(batch));
        Ok(batches.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }
}

impl fmt::Debug for SentenceModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SentenceModel").field("id", &self.id).finish_non_exhaustive()
    }
}
