//! A tokenizer's pieces of words, in a table that is searched as it was read.
//!
//! `tokenizers` builds hash tables of a vocabulary each time that it loads one. This stands in for
//! that one step of it, and is tested to split words in the same way.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
};

use fst::{Map, Streamer, raw::Output};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use tokenizers::{
    Model, ModelWrapper, Result, Token,
    models::{
        unigram::Unigram,
        wordpiece::{WordPiece, WordPieceTrainer},
    },
};

/// How far under the rarest piece `SentencePiece` scores a character that it does not know.
const UNKNOWN_PENALTY: f64 = 10.0;

#[derive(Serialize, Deserialize)]
pub(super) struct Vocabulary {
    /// From a piece's text to [`Piece::pack`].
    #[serde(serialize_with = "write_table", deserialize_with = "read_table")]
    pieces: Map<Vec<u8>>,
    size: usize,
    unknown: u32,
    splitting: Splitting,
}

#[derive(Serialize, Deserialize)]
enum Splitting {
    /// BERT's `WordPiece`: always the longest piece that fits.
    Greedy { continuation: String, longest_word: usize },
    /// The unigrams of `SentencePiece`: the pieces whose scores have the highest sum.
    Likeliest { unknown_score: f64 },
}

#[derive(Clone, Copy)]
struct Piece {
    id: u32,
    score: f32,
}

/// The last piece of the best split of a word's beginning.
#[derive(Clone, Copy)]
struct Step {
    id: u32,
    start: usize,
    total: f64,
}

impl Piece {
    fn pack(self) -> u64 {
        u64::from(self.score.to_bits()) << 32 | u64::from(self.id)
    }

    fn unpack(bits: u64) -> Self {
        Self { id: bits as u32, score: f32::from_bits((bits >> 32) as u32) }
    }
}

impl Vocabulary {
    /// `None` for a way of splitting that no model of the BERT family is known to use.
    pub(super) fn of(model: &ModelWrapper) -> Option<Self> {
        match model {
            ModelWrapper::WordPiece(model) => Self::of_word_pieces(model),
            ModelWrapper::Unigram(model) if !model.byte_fallback() => Self::of_unigrams(model),
            _ => None,
        }
    }

    fn of_word_pieces(model: &WordPiece) -> Option<Self> {
        let mut pieces = BTreeMap::new();
        for (text, id) in model.get_vocab() {
            pieces.insert(text, Piece { id, score: 0.0 }.pack());
        }
        Some(Self {
            pieces: Map::from_iter(pieces).ok()?,
            size: model.get_vocab_size(),
            unknown: model.token_to_id(&model.unk_token)?,
            splitting: Splitting::Greedy {
                continuation: model.continuing_subword_prefix.clone(),
                longest_word: model.max_input_chars_per_word,
            },
        })
    }

    fn of_unigrams(model: &Unigram) -> Option<Self> {
        let mut pieces = BTreeMap::new();
        let mut lowest = f64::INFINITY;
        for ((text, score), id) in model.iter().zip(0..) {
            // `SentencePiece` itself keeps scores in single precision.
            pieces.insert(text, Piece { id, score: *score as f32 }.pack());
            lowest = lowest.min(*score);
        }
        // The model does not tell its unknown token, but gives it for what no vocabulary holds.
        let unknown = model.tokenize("\u{10ffff}").ok()?.first()?.id;
        Some(Self {
            pieces: Map::from_iter(pieces).ok()?,
            size: model.get_vocab_size(),
            unknown,
            splitting: Splitting::Likeliest { unknown_score: lowest - UNKNOWN_PENALTY },
        })
    }

    /// The pieces that are `mark` and then a beginning of `text`, shortest first, each with the
    /// length of that beginning.
    fn beginnings(&self, mark: &str, text: &str) -> Vec<(usize, Piece)> {
        let table = self.pieces.as_fst();
        let mut found = Vec::new();
        let mut node = table.root();
        let mut output = Output::zero();
        for (index, byte) in mark.bytes().chain(text.bytes()).enumerate() {
            let Some(edge) = node.find_input(byte) else { break };
            let edge = node.transition(edge);
            output = output.cat(edge.out);
            node = table.node(edge.addr);
            if node.is_final() && index >= mark.len() {
                let piece = Piece::unpack(output.cat(node.final_output()).value());
                found.push((index + 1 - mark.len(), piece));
            }
        }
        found
    }

    /// `None` if some part of the word is in no piece.
    fn split_greedily(&self, word: &str, continuation: &str) -> Option<Vec<Token>> {
        let mut tokens = Vec::new();
        let mut start = 0;
        while start < word.len() {
            let mark = if start == 0 { "" } else { continuation };
            let (length, piece) = self.beginnings(mark, &word[start..]).pop()?;
            tokens.push(token(piece.id, start, start + length));
            start += length;
        }
        Some(tokens)
    }

    /// Viterbi's algorithm.
    fn split_by_score(&self, word: &str, unknown_score: f64) -> Vec<Token> {
        // By the byte at which the piece ends.
        let mut best: Vec<Option<Step>> = vec![None; word.len() + 1];
        for (start, character) in word.char_indices() {
            let before = best[start].map_or(0.0, |step| step.total);
            let mut choices = Vec::new();
            for (length, piece) in self.beginnings("", &word[start..]) {
                choices.push((length, piece.id, f64::from(piece.score)));
            }
            if choices.iter().all(|(length, ..)| *length != character.len_utf8()) {
                choices.push((character.len_utf8(), self.unknown, unknown_score));
            }
            for (length, id, score) in choices {
                let total = before + score;
                if best[start + length].is_none_or(|step| total > step.total) {
                    best[start + length] = Some(Step { id, start, total });
                }
            }
        }

        let mut tokens: Vec<Token> = Vec::new();
        let mut end = word.len();
        while let Some(step) = best[end] {
            match tokens.last_mut() {
                // Unknown characters in a row make one token.
                Some(next) if next.id == self.unknown && step.id == self.unknown => {
                    next.offsets.0 = step.start;
                }
                _ => tokens.push(token(step.id, step.start, end)),
            }
            end = step.start;
        }
        tokens.reverse();
        tokens
    }
}

impl Model for Vocabulary {
    type Trainer = WordPieceTrainer;

    fn tokenize(&self, word: &str) -> Result<Vec<Token>> {
        Ok(match &self.splitting {
            Splitting::Greedy { longest_word, .. } if word.chars().count() > *longest_word => {
                vec![token(self.unknown, 0, word.len())]
            }
            Splitting::Greedy { continuation, .. } => self
                .split_greedily(word, continuation)
                .unwrap_or_else(|| vec![token(self.unknown, 0, word.len())]),
            Splitting::Likeliest { unknown_score } => self.split_by_score(word, *unknown_score),
        })
    }

    fn token_to_id(&self, text: &str) -> Option<u32> {
        self.pieces.get(text).map(|bits| Piece::unpack(bits).id)
    }

    fn id_to_token(&self, id: u32) -> Option<String> {
        self.get_vocab().into_iter().find_map(|(text, other)| (other == id).then_some(text))
    }

    fn get_vocab(&self) -> HashMap<String, u32> {
        let mut vocabulary = HashMap::new();
        let mut pieces = self.pieces.stream();
        while let Some((text, bits)) = pieces.next() {
            vocabulary.insert(String::from_utf8_lossy(text).into_owned(), Piece::unpack(bits).id);
        }
        vocabulary
    }

    fn get_vocab_size(&self) -> usize {
        self.size
    }

    fn save(&self, _: &Path, _: Option<&str>) -> Result<Vec<PathBuf>> {
        Err("an index of a vocabulary is not saved as a model".into())
    }

    fn get_trainer(&self) -> Self::Trainer {
        WordPieceTrainer::default()
    }
}

/// Only ids are read, so the token's text is left out.
fn token(id: u32, start: usize, end: usize) -> Token {
    Token::new(id, String::new(), (start, end))
}

fn write_table<S: Serializer>(
    table: &Map<Vec<u8>>,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    serializer.serialize_bytes(table.as_fst().as_bytes())
}

fn read_table<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Map<Vec<u8>>, D::Error> {
    let bytes = <&[u8]>::deserialize(deserializer)?;
    Map::new(bytes.to_vec()).map_err(de::Error::custom)
}
