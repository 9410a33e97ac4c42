//! Sentence embeddings, computed on the CPU.

mod error;
mod folder;
mod hub;
mod prepared;
mod tokenizer;
mod vocabulary;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use skills_bert::{Bert, Pooling};
use skills_core::{BoxError, Digest, Embedder, parallel};

pub use error::EmbeddingError;
use folder::Folder;
pub use hub::Hub;
use prepared::{Prepared, Slot};
use tokenizer::Tokenizer;

/// Tokens that share their matrix products. With fewer, more time goes into fetching the weights;
/// with more, the states no longer fit the CPU's cache.
const BATCH_TOKENS: usize = 320;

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
    weights: PathBuf,
    pooling: Pooling,
}

impl SentenceModel {
    /// The name on Hugging Face of a small model for English, of 91 MB.
    pub const DEFAULT: &str = "sentence-transformers/all-MiniLM-L6-v2";

    /// The name on Hugging Face of a model for about fifty languages, of 480 MB.
    pub const MULTILINGUAL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

    /// Loads the model in a folder that holds `config.json`, `tokenizer.json` and
    /// `model.safetensors`, and any of sentence-transformers' own settings.
    ///
    /// The weights are mapped into memory. While the model is open their file may be replaced or
    /// deleted, but must not be written to.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, EmbeddingError> {
        let folder = Folder::read(folder.as_ref())?;
        let bert = folder.encoder()?;
        let (tokenizer, id) = read_whole(&folder, &bert)?;
        Ok(Self::assemble(&folder, bert, tokenizer, id))
    }

    /// The same model as [`open`](Self::open) gives, for a process that is short-lived.
    ///
    /// The first call keeps an index of the vocabulary in the folder `cache`, and later ones take
    /// a few milliseconds. An index that is stale, damaged or cannot be written costs only time.
    pub fn open_with_cache(
        folder: impl AsRef<Path>,
        cache: impl AsRef<Path>,
    ) -> Result<Self, EmbeddingError> {
        let folder = Folder::read(folder.as_ref())?;
        let slot = Slot::of(&folder, cache.as_ref())?;
        let bert = folder.encoder()?;
        if let Some(Prepared { id, tokenizer }) = slot.read()
            && let Ok(tokenizer) = Tokenizer::from_index(tokenizer, folder.max_tokens())
        {
            return Ok(Self::assemble(&folder, bert, tokenizer, id));
        }

        let (tokenizer, id) = read_whole(&folder, &bert)?;
        if let Some(index) = tokenizer.index() {
            slot.write(&Prepared { id: id.clone(), tokenizer: index });
        }
        Ok(Self::assemble(&folder, bert, tokenizer, id))
    }

    fn assemble(folder: &Folder, bert: Bert, tokenizer: Tokenizer, id: String) -> Self {
        Self {
            id,
            tokenizer,
            max_tokens: folder.max_tokens(),
            bert,
            weights: folder.weights(),
            pooling: folder.pooling,
        }
    }

    fn tokenize(&self, text: &str) -> Result<Vec<u32>, BoxError> {
        let end = text.floor_char_boundary(self.max_tokens * BYTES_PER_TOKEN);
        self.tokenizer.encode(&text[..end])
    }

    fn embed_batch(&self, texts: &[Vec<u32>]) -> Result<Vec<Vec<f32>>, BoxError> {
        let vectors = self.bert.encode(texts, self.pooling);
        let vectors = vectors.map_err(|error| EmbeddingError::of_weights(&self.weights, error))?;
        vectors.into_iter().map(unit).collect()
    }
}

impl Embedder for SentenceModel {
    fn id(&self) -> &str {
        &self.id
    }

    /// Reads as much of each text as the model takes: 256 tokens for the default one.
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, BoxError> {
        let mut tokens = Vec::new();
        for text in texts {
            tokens.push(self.tokenize(text)?);
        }
        let batches = batches(&tokens).into_iter();
        let mut vectors = Vec::with_capacity(texts.len());
        for batch in parallel::map(batches, usize::MAX, |batch| self.embed_batch(batch)) {
            vectors.extend(batch?);
        }
        Ok(vectors)
    }
}

impl fmt::Debug for SentenceModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SentenceModel").field("id", &self.id).finish_non_exhaustive()
    }
}

/// The tokenizer and the model's id, which take reading all of the vocabulary and the layers.
fn read_whole(folder: &Folder, bert: &Bert) -> Result<(Tokenizer, String), EmbeddingError> {
    let max_tokens = folder.max_tokens();
    let (tokenizer, vocabulary) = Tokenizer::read(&folder.tokenizer(), max_tokens)?;
    let mut weights = Digest::of([]);
    for tensor in bert.tensors() {
        weights = Digest::of([weights.to_bytes(), Digest::of(tensor).to_bytes()].as_flattened());
    }
    let encoder = Digest::of(format!("{:?} {weights}", folder.config));
    let parts = format!("{encoder} {vocabulary} {max_tokens} {:?}", folder.pooling);
    Ok((tokenizer, format!("bert-{}", Digest::of(parts))))
}

/// Runs of texts that have at most [`BATCH_TOKENS`] together, or are a single text.
fn batches(texts: &[Vec<u32>]) -> Vec<&[Vec<u32>]> {
    let mut batches = Vec::new();
    let mut start = 0;
    let mut tokens = 0;
    for (index, text) in texts.iter().enumerate() {
        if index > start && tokens + text.len() > BATCH_TOKENS {
            batches.push(&texts[start..index]);
            start = index;
            tokens = 0;
        }
        tokens += text.len();
    }
    batches.push(&texts[start..]);
    batches
}

fn unit(vector: Vec<f32>) -> Result<Vec<f32>, BoxError> {
    let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt();
    if !length.is_normal() {
        return Err("the embedding model's weights are damaged; get the model again".into());
    }
    Ok(vector.into_iter().map(|x| x / length).collect())
}
