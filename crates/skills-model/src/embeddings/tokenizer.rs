//! Turns text into a model's tokens, from `tokenizer.json` or from an index of it.

use std::{fs, path::Path};

use serde::{Deserialize, Serialize};
use skills_core::{BoxError, Digest};
use tokenizers::{
    AddedToken, DecoderWrapper, NormalizerWrapper, PostProcessorWrapper, PreTokenizerWrapper,
    TokenizerBuilder, TokenizerImpl, TruncationParams,
};

use super::{EmbeddingError, vocabulary::Vocabulary};

type Indexed = TokenizerImpl<
    Vocabulary,
    NormalizerWrapper,
    PreTokenizerWrapper,
    PostProcessorWrapper,
    DecoderWrapper,
>;

/// Both kinds give the same tokens. They cut a long text, and pad none.
pub(super) enum Tokenizer {
    /// Building its tables takes longer than embedding a message.
    Whole(Box<tokenizers::Tokenizer>),
    Indexed(Box<Indexed>),
}

/// A tokenizer in a form that is ready for use as soon as it is read.
#[derive(Serialize, Deserialize)]
pub(super) struct Index {
    /// [`Steps`] as JSON, since their types need a format that describes itself.
    steps: String,
    vocabulary: Vocabulary,
}

/// All that happens before and after words are split into pieces.
#[derive(Serialize, Deserialize)]
struct Steps {
    added_tokens: Vec<AddedToken>,
    normalizer: Option<NormalizerWrapper>,
    pre_tokenizer: Option<PreTokenizerWrapper>,
    post_processor: Option<PostProcessorWrapper>,
}

impl Tokenizer {
    /// The tokenizer in a `tokenizer.json`, and the fingerprint of that file.
    pub(super) fn read(path: &Path, max_tokens: usize) -> Result<(Self, Digest), EmbeddingError> {
        let bytes = fs::read(path).map_err(|error| EmbeddingError::file(path, error))?;
        let tokenizer = Self::parse(&bytes, max_tokens);
        let tokenizer = tokenizer.map_err(|error| EmbeddingError::file(path, error))?;
        Ok((tokenizer, Digest::of(bytes)))
    }

    fn parse(json: &[u8], max_tokens: usize) -> Result<Self, BoxError> {
        let mut tokenizer = tokenizers::Tokenizer::from_bytes(json)?;
        tokenizer.with_padding(None).with_truncation(cut_at(max_tokens))?;
        Ok(Self::Whole(tokenizer.into()))
    }

    pub(super) fn from_index(index: Index, max_tokens: usize) -> Result<Self, BoxError> {
        let steps: Steps = serde_json::from_str(&index.steps)?;
        let mut tokenizer: Indexed = TokenizerBuilder::new()
            .with_model(index.vocabulary)
            .with_normalizer(steps.normalizer)
            .with_pre_tokenizer(steps.pre_tokenizer)
            .with_post_processor(steps.post_processor)
            .with_truncation(cut_at(max_tokens))
            .build()?;
        tokenizer.add_tokens(steps.added_tokens)?;
        Ok(Self::Indexed(tokenizer.into()))
    }

    /// An index of a whole tokenizer, if its vocabulary is of a kind that can have one.
    pub(super) fn index(&self) -> Option<Index> {
        let Self::Whole(tokenizer) = self else { return None };
        // A token that the vocabulary lacks is numbered by its place in this list.
        let mut added = Vec::from_iter(tokenizer.get_added_tokens_decoder());
        added.sort_by_key(|(id, _)| *id);
        let steps = Steps {
            added_tokens: added.into_iter().map(|(_, token)| token).collect(),
            normalizer: tokenizer.get_normalizer().cloned(),
            pre_tokenizer: tokenizer.get_pre_tokenizer().cloned(),
            post_processor: tokenizer.get_post_processor().cloned(),
        };
        let steps = serde_json::to_string(&steps).ok()?;
        Some(Index { steps, vocabulary: Vocabulary::of(tokenizer.get_model())? })
    }

    pub(super) fn encode(&self, text: &str) -> Result<Vec<u32>, BoxError> {
        let encoding = match self {
            Self::Whole(tokenizer) => tokenizer.encode_fast(text, true)?,
            Self::Indexed(tokenizer) => tokenizer.encode_fast(text, true)?,
        };
        Ok(encoding.get_ids().to_vec())
    }
}

fn cut_at(max_tokens: usize) -> Option<TruncationParams> {
    Some(TruncationParams { max_length: max_tokens, ..Default::default() })
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::{Value, json};

    use super::*;

    const SPECIAL: [&str; 3] = ["[UNK]", "[CLS]", "[SEP]"];

    fn whole(model: &Value, pre_tokenizer: &Value) -> Tokenizer {
        let added = |id: usize, content: &str| {
            json!({"id": id, "content": content, "special": true, "normalized": false,
                   "single_word": false, "lstrip": false, "rstrip": false})
        };
        let file = json!({
            "added_tokens": [added(2, "[SEP]"), added(98, "<y>"), added(99, "<x>")],
            "normalizer": {"type": "Lowercase"},
            "pre_tokenizer": pre_tokenizer,
            "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
            "model": model,
        });
        Tokenizer::parse(file.to_string().as_bytes(), 24).unwrap()
    }

    fn assert_index_agrees(whole: &Tokenizer, texts: &[String]) {
        let stored = postcard::to_stdvec(&whole.index().unwrap()).unwrap();
        let indexed = Tokenizer::from_index(postcard::from_bytes(&stored).unwrap(), 24).unwrap();
        for text in texts {
            assert_eq!(indexed.encode(text).unwrap(), whole.encode(text).unwrap(), "{text:?}");
        }
    }

    fn texts() -> impl Strategy<Value = Vec<String>> {
        prop::collection::vec(r"([abé数]{1,4}|[Az#, ]| |\[SEP\]|\[UNK\]|<[xy]>){0,24}", 8)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn an_index_of_word_pieces_gives_the_same_tokens(
            pieces in prop::collection::btree_set("(##)?[abé数]{1,2}", 0..30),
            texts in texts(),
        ) {
            let pieces = SPECIAL.into_iter().chain(pieces.iter().map(String::as_str));
            let vocabulary = Value::from_iter(pieces.zip(0..));
            let model = json!({
                "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                "max_input_chars_per_word": 6, "vocab": vocabulary,
            });
            assert_index_agrees(&whole(&model, &json!({"type": "WhitespaceSplit"})), &texts);
        }

        /// Scores are few, so that splits tie, and a piece may be listed twice.
        #[test]
        fn an_index_of_unigrams_gives_the_same_tokens(
            pieces in prop::collection::vec(("▁?[abé数]{1,3}|▁", -30..0), 0..40),
            texts in texts(),
        ) {
            let mut vocabulary = Vec::from(SPECIAL.map(|piece| json!([piece, 0.0])));
            vocabulary.extend(pieces.iter().map(|(piece, score)| json!([piece, score])));
            let model = json!({"type": "Unigram", "unk_id": 0, "vocab": vocabulary});
            let spaces = json!({"type": "Metaspace", "replacement": "▁"});
            assert_index_agrees(&whole(&model, &spaces), &texts);
        }
    }

    #[test]
    fn another_kind_of_vocabulary_has_no_index() {
        let model = json!({"type": "WordLevel", "unk_token": "[UNK]", "vocab": {"[UNK]": 0}});
        assert!(whole(&model, &Value::Null).index().is_none());
    }
}
