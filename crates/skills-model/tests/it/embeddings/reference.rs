//! The real default model, against the vectors that ONNX Runtime gives. `tests/reference` has the
//! script that made them.

use std::env;

use skills_core::Embedder;
use skills_model::{Hub, SentenceModel};
use tempfile::TempDir;

const TEXTS: &str = include_str!("../../reference/texts.txt");
const VECTORS: &str = include_str!("../../reference/vectors.jsonl");

#[test]
#[ignore = "downloads 91 MB from Hugging Face"]
fn the_default_model_agrees_with_onnx_runtime() {
    let mut hub = Hub::new(env!("CARGO_TARGET_TMPDIR"));
    if let Ok(endpoint) = env::var("HF_ENDPOINT") {
        hub = hub.endpoint(&endpoint);
    }
    if let Ok(seconds) = env::var("HF_HUB_DOWNLOAD_TIMEOUT") {
        hub = hub.timeout(std::time::Duration::from_secs(seconds.parse().unwrap()));
    }
    let folder = hub.fetch(SentenceModel::DEFAULT, |_, _| {}).unwrap();

    let texts = Vec::from_iter(TEXTS.lines());
    assert_eq!(texts.len(), VECTORS.lines().count());
    let cache = TempDir::new().unwrap();
    // The first time reads the whole tokenizer, and the second its index.
    for _ in 0..2 {
        let model = SentenceModel::open_with_cache(&folder, &cache).unwrap();
        let vectors = model.embed(&texts).unwrap();
        for ((text, vector), expected) in texts.iter().zip(vectors).zip(VECTORS.lines()) {
            let expected: Vec<f64> = serde_json::from_str(expected).unwrap();
            assert_eq!(vector.len(), expected.len());
            for (value, expected) in vector.into_iter().zip(expected) {
                assert!((f64::from(value) - expected).abs() < 1e-4, "{text:?}");
            }
        }
    }
}
