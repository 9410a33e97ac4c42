//! The BERT encoder, for inference on the CPU.
//!
//! Knows nothing of text or of where a model comes from: `skills-model` adds those. It is a crate
//! of its own so that a debug build can optimise it, and little else.
//!
//! A tensor framework would take minutes to compile, and would copy or rearrange all weights before
//! the first message. Here they are used where they lie in the file.
//!
//! [`Bert`] loads the weights that a [`Config`] describes, and turns token ids into vectors.
//!
//! ```no_run
//! use skills_bert::{Bert, Config, Pooling};
//!
//! let config: Config = serde_json::from_slice(&std::fs::read("minilm/config.json")?)?;
//! let bert = Bert::load(&config, "minilm/model.safetensors".as_ref())?;
//! let vectors = bert.encode(&[vec![101, 4897, 2067, 102]], Pooling::Mean)?;
//! assert_eq!(vectors[0].len(), 384);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bert;
mod config;
mod layer;
mod product;
mod states;
mod weights;

pub use bert::{Bert, Pooling};
pub use config::Config;

/// Why a model cannot be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The weights cannot be read, or do not fit the settings or the tokens.
    #[error("{0}")]
    Unreadable(String),
    /// The weights are of a kind that is not supported.
    #[error("{0}")]
    Unsupported(String),
}
