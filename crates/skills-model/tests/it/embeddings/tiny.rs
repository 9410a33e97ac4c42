//! A generated model of two layers, and a plain twin that computes what it should give.

use std::{collections::BTreeMap, fs};

use safetensors::{Dtype, tensor::TensorView};
use serde_json::json;
use tempfile::TempDir;

const WORDS: [&str; 8] = ["[UNK]", "[CLS]", "[SEP]", "roll", "back", "the", "deploy", "##s"];
const WIDTH: usize = 8;
const HEADS: usize = 2;
pub(super) const POSITIONS: usize = 16;

type Rows = Vec<Vec<f64>>;

pub(super) struct Tiny(BTreeMap<String, (Vec<usize>, Vec<f32>)>);

impl Tiny {
    pub(super) fn new(mut seed: u32) -> Self {
        let mut tensors = BTreeMap::new();
        let mut add = |name: String, shape: &[usize]| {
            let values = (0..shape.iter().product()).map(|_| {
                seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                // Multiples of 1/128, which every type of weight holds exactly.
                (seed >> 24) as f32 / 128.0 - 1.0
            });
            tensors.insert(name, (shape.to_vec(), values.collect()));
        };
        for (table, rows) in [("word", WORDS.len()), ("position", POSITIONS), ("token_type", 2)] {
            add(format!("embeddings.{table}_embeddings.weight"), &[rows, WIDTH]);
        }
        let mut parts = vec![("embeddings.LayerNorm".to_owned(), vec![WIDTH])];
        for layer in 0..2 {
            let mut part = |name: &str, shape| {
                parts.push((format!("encoder.layer.{layer}.{name}"), shape));
            };
            for name in ["self.query", "self.key", "self.value", "output.dense"] {
                part(&format!("attention.{name}"), vec![WIDTH, WIDTH]);
            }
            part("attention.output.LayerNorm", vec![WIDTH]);
            part("intermediate.dense", vec![12, WIDTH]);
            part("output.dense", vec![WIDTH, 12]);
            part("output.LayerNorm", vec![WIDTH]);
        }
        for (name, shape) in parts {
            add(format!("{name}.weight"), &shape);
            add(format!("{name}.bias"), &shape[..1]);
        }
        Self(tensors)
    }

    pub(super) fn save(&self, dtype: Dtype) -> TempDir {
        let config = json!({
            "model_type": "bert", "vocab_size": WORDS.len(), "type_vocab_size": 2,
            "hidden_size": WIDTH, "intermediate_size": 12, "num_hidden_layers": 2,
            "num_attention_heads": HEADS, "layer_norm_eps": 1e-12,
            "max_position_embeddings": POSITIONS,
        });
        let vocabulary: BTreeMap<_, _> = WORDS.into_iter().zip(0..).collect();
        let tokenizer = json!({
            "normalizer": {"type": "Lowercase"},
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
            "model": {
                "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                "max_input_chars_per_word": 100, "vocab": vocabulary,
            },
        });
        let bytes = |value: &f32| match dtype {
            Dtype::F16 => half::f16::from_f32(*value).to_le_bytes().to_vec(),
            Dtype::BF16 => half::bf16::from_f32(*value).to_le_bytes().to_vec(),
            _ => value.to_le_bytes().to_vec(),
        };
        let data: Vec<Vec<u8>> =
            self.0.values().map(|(_, values)| values.iter().flat_map(bytes).collect()).collect();
        let views = self.0.iter().zip(&data).map(|((name, (shape, _)), data)| {
            (name, TensorView::new(dtype, shape.clone(), data).unwrap())
        });

        let folder = TempDir::new().unwrap();
        let write = |name, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
        write("config.json", config.to_string().as_bytes());
        write("tokenizer.json", tokenizer.to_string().as_bytes());
        write("model.safetensors", &safetensors::serialize(views, None).unwrap());
        folder
    }

    /// The last state of each token.
    pub(super) fn states(&self, tokens: &[usize]) -> Rows {
        let table = |name| self.rows(&format!("embeddings.{name}_embeddings.weight"));
        let words: Rows = tokens.iter().map(|token| table("word")[*token].clone()).collect();
        let segment = vec![table("token_type")[0].clone(); tokens.len()];
        let mut x = self.norm("embeddings", add(&add(&words, &table("position")), &segment));
        for layer in ["encoder.layer.0", "encoder.layer.1"] {
            let linear = |name: &str, x: &Rows| self.linear(&format!("{layer}.{name}"), x);
            let [q, k, v] =
                ["query", "key", "value"].map(|name| linear(&format!("attention.self.{name}"), &x));
            let attended = linear("attention.output.dense", &attend(&q, &k, &v));
            x = self.norm(&format!("{layer}.attention.output"), add(&x, &attended));
            let mut wide = linear("intermediate.dense", &x);
            wide.iter_mut().flatten().for_each(|value| *value *= normal_cdf(*value));
            x = self.norm(&format!("{layer}.output"), add(&x, &linear("output.dense", &wide)));
        }
        x
    }

    fn rows(&self, name: &str) -> Rows {
        let (shape, values) = &self.0[name];
        let rows = values.chunks(*shape.last().unwrap());
        rows.map(|row| row.iter().map(|value| f64::from(*value)).collect()).collect()
    }

    fn linear(&self, name: &str, x: &Rows) -> Rows {
        let [weight, bias] = ["weight", "bias"].map(|part| self.rows(&format!("{name}.{part}")));
        let row = |x: &Vec<f64>| weight.iter().zip(&bias[0]).map(|(w, b)| dot(w, x) + b).collect();
        x.iter().map(row).collect()
    }

    fn norm(&self, name: &str, mut x: Rows) -> Rows {
        let [weight, bias] =
            ["weight", "bias"].map(|p| self.rows(&format!("{name}.LayerNorm.{p}")));
        for row in &mut x {
            let mean = row.iter().sum::<f64>() / WIDTH as f64;
            let spread = (dot(row, row) / WIDTH as f64 - mean * mean).sqrt();
            *row =
                (0..WIDTH).map(|i| (row[i] - mean) / spread * weight[0][i] + bias[0][i]).collect();
        }
        x
    }
}

fn attend(queries: &Rows, keys: &Rows, values: &Rows) -> Rows {
    let size = WIDTH / HEADS;
    let cell = |query: &[f64], column: usize| {
        let head = column / size * size;
        let fit = |key: &[f64]| dot(&query[head..][..size], &key[head..]) / (size as f64).sqrt();
        let shares: Vec<_> = keys.iter().map(|key| fit(key).exp()).collect();
        let column: Vec<_> = values.iter().map(|value| value[column]).collect();
        dot(&shares, &column) / shares.iter().sum::<f64>()
    };
    queries.iter().map(|query| (0..WIDTH).map(|column| cell(query, column)).collect()).collect()
}

/// By the midpoint rule.
fn normal_cdf(x: f64) -> f64 {
    let step = x / 1000.0;
    let density = |i: i32| (-((f64::from(i) + 0.5) * step).powi(2) / 2.0).exp();
    0.5 + (0..1000).map(density).sum::<f64>() * step / std::f64::consts::TAU.sqrt()
}

fn add(a: &Rows, b: &Rows) -> Rows {
    a.iter().zip(b).map(|(a, b)| a.iter().zip(b).map(|(a, b)| a + b).collect()).collect()
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
