//! The sizes of a model.

use serde::Deserialize;

use crate::Error;

/// A model's sizes, as its `config.json` gives them.
// The `Debug` form is part of a model's id, so a change here discards people's vectors.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Config {
    pub(crate) vocab_size: usize,
    pub(crate) type_vocab_size: usize,
    pub(crate) hidden_size: usize,
    pub(crate) intermediate_size: usize,
    pub(crate) num_hidden_layers: usize,
    pub(crate) num_attention_heads: usize,
    pub(crate) layer_norm_eps: f32,
    pub(crate) max_position_embeddings: usize,
}

impl Config {
    /// Room for the tokens that open and close a text, and for some between.
    #[doc(hidden)]
    pub const FEWEST_POSITIONS: usize = 8;

    /// The most tokens that a text may have.
    pub fn positions(&self) -> usize {
        self.max_position_embeddings
    }

    /// Refuses sizes that no model can have.
    pub fn check(&self) -> Result<(), Error> {
        let fits = self.hidden_size > 0
            && self.hidden_size.is_multiple_of(self.num_attention_heads)
            && self.type_vocab_size > 0
            && self.max_position_embeddings >= Self::FEWEST_POSITIONS;
        if fits {
            Ok(())
        } else {
            Err(Error::Unreadable("its sizes do not fit together".to_owned()))
        }
    }
}
