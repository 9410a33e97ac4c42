//! A model's folder, as sentence-transformers saves it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use skills_bert::{Bert, Config, Pooling};

use super::EmbeddingError;

pub(super) const CONFIG: &str = "config.json";
pub(super) const TOKENIZER: &str = "tokenizer.json";
pub(super) const WEIGHTS: &str = "model.safetensors";
pub(super) const MODULES: &str = "modules.json";
pub(super) const POOLING: &str = "1_Pooling/config.json";
pub(super) const SENTENCE: &str = "sentence_bert_config.json";

/// The files that a plain BERT folder lacks.
pub(super) const OPTIONAL: [&str; 3] = [MODULES, POOLING, SENTENCE];

/// The settings of a model that can be run here.
pub(super) struct Folder {
    pub(super) path: PathBuf,
    pub(super) config: Config,
    pub(super) pooling: Pooling,
    sentence: Sentence,
}

#[derive(Default, Deserialize)]
struct Sentence {
    max_seq_length: Option<usize>,
}

#[derive(Deserialize)]
struct Module {
    r#type: String,
}

impl Folder {
    /// Reads the small files only, so that a download can stop before the large ones.
    pub(super) fn read(path: &Path) -> Result<Self, EmbeddingError> {
        let unsupported = |file, what| EmbeddingError::Unsupported { path: path.join(file), what };

        let config: Value = json(&path.join(CONFIG))?;
        let usual = [
            ("model_type", "bert"),
            ("hidden_act", "gelu"),
            ("position_embedding_type", "absolute"),
        ];
        for (key, usual) in usual {
            if let Some(value) = config.get(key).filter(|value| *value != usual) {
                return Err(unsupported(CONFIG, format!("{key} {value}")));
            }
        }
        let config = Config::deserialize(config);
        let config = config.map_err(|error| EmbeddingError::file(&path.join(CONFIG), error))?;
        config.check().map_err(|error| EmbeddingError::file(&path.join(CONFIG), error))?;

        for Module { r#type } in optional::<Vec<_>>(&path.join(MODULES))? {
            if ![".Transformer", ".Pooling", ".Normalize"].iter().any(|end| r#type.ends_with(end)) {
                return Err(unsupported(MODULES, format!("the module {type:?}")));
            }
        }

        let pooling: Map<String, Value> = optional(&path.join(POOLING))?;
        let modes = pooling.iter().filter_map(|(key, value)| match value {
            Value::Bool(true) => key.strip_prefix("pooling_mode_"),
            Value::String(mode) if key == "pooling_mode" => Some(mode),
            _ => None,
        });
        let pooling = match modes.collect::<Vec<_>>()[..] {
            [] | ["mean" | "mean_tokens"] => Pooling::Mean,
            ["cls" | "cls_token"] => Pooling::First,
            ref modes => return Err(unsupported(POOLING, format!("pooling by {modes:?}"))),
        };
        let sentence = optional(&path.join(SENTENCE))?;
        Ok(Self { path: path.to_owned(), config, pooling, sentence })
    }

    pub(super) fn max_tokens(&self) -> usize {
        let asked = self.sentence.max_seq_length.unwrap_or(usize::MAX);
        asked.clamp(Config::FEWEST_POSITIONS, self.config.positions())
    }

    pub(super) fn encoder(&self) -> Result<Bert, EmbeddingError> {
        let path = self.weights();
        Bert::load(&self.config, &path).map_err(|error| EmbeddingError::of_weights(&path, error))
    }

    pub(super) fn weights(&self) -> PathBuf {
        self.path.join(WEIGHTS)
    }

    pub(super) fn tokenizer(&self) -> PathBuf {
        self.path.join(TOKENIZER)
    }
}

fn json<T: DeserializeOwned>(path: &Path) -> Result<T, EmbeddingError> {
    let bytes = fs::read(path).map_err(|error| EmbeddingError::file(path, error))?;
    serde_json::from_slice(&bytes).map_err(|error| EmbeddingError::file(path, error))
}

fn optional<T: DeserializeOwned + Default>(path: &Path) -> Result<T, EmbeddingError> {
    if path.exists() { json(path) } else { Ok(T::default()) }
}
