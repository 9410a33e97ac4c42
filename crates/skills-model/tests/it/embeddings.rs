//! The sentence model, on a generated one.

mod hub;
mod reference;
mod tiny;

use std::{fs, path::Path, time::UNIX_EPOCH};

use safetensors::Dtype;
use skills_core::Embedder;
use skills_model::SentenceModel;
use tempfile::TempDir;

use tiny::{POSITIONS, Tiny, dot};

fn assert_same_direction(vector: &[f32], expected: &[f64]) {
    assert_eq!(vector.len(), expected.len());
    let length = dot(expected, expected).sqrt();
    for (value, expected) in vector.iter().zip(expected) {
        assert!((f64::from(*value) - expected / length).abs() < 1e-4, "{vector:?}");
    }
}

fn edit(path: &Path, from: &str, to: &str) {
    fs::write(path, fs::read_to_string(path).unwrap().replace(from, to)).unwrap();
}

#[test]
fn vectors_equal_those_of_a_plain_twin_for_every_type_of_weight() {
    let cases: [(&str, &[usize]); 5] = [
        ("Roll back the deploys", &[1, 3, 4, 5, 6, 7, 2]),
        ("", &[1, 2]),
        ("deploy 数据", &[1, 6, 0, 2]),
        ("back roll", &[1, 4, 3, 2]),
        ("roll back", &[1, 3, 4, 2]),
    ];
    let tiny = Tiny::new(1);
    for dtype in [Dtype::F32, Dtype::F16, Dtype::BF16] {
        let folder = tiny.save(dtype);
        let vectors = SentenceModel::open(&folder).unwrap().embed(&cases.map(|c| c.0)).unwrap();
        assert_eq!(vectors.len(), cases.len());
        for (vector, (_, tokens)) in vectors.iter().zip(cases) {
            let states = tiny.states(tokens);
            let sum: Vec<_> = (0..8).map(|i| states.iter().map(|row| row[i]).sum()).collect();
            assert_same_direction(vector, &sum);
        }
    }
}

#[test]
fn the_folder_chooses_the_pooling_and_the_length() {
    let tiny = Tiny::new(1);
    let folder = tiny.save(Dtype::F32);
    let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
    fs::create_dir(folder.path().join("1_Pooling")).unwrap();
    write("1_Pooling/config.json", r#"{"pooling_mode_cls_token": true}"#);
    write("sentence_bert_config.json", r#"{"max_seq_length": 8}"#);

    let vectors = SentenceModel::open(&folder).unwrap().embed(&[&"the ".repeat(9)]).unwrap();
    assert_same_direction(&vectors[0], &tiny.states(&[1, 5, 5, 5, 5, 5, 5, 2])[0]);
}

#[test]
fn a_huge_text_is_read_as_far_as_the_model_can() {
    let folder = Tiny::new(1).save(Dtype::F32);
    let model = SentenceModel::open(&folder).unwrap();
    let embed = |count| model.embed(&[&"é ".repeat(count)]).unwrap();
    assert_eq!(embed(1_000_000), embed(POSITIONS));
}

#[test]
fn the_id_follows_the_content_and_not_the_place() {
    let id = |seed| SentenceModel::open(Tiny::new(seed).save(Dtype::F32)).unwrap().id().to_owned();
    assert_eq!(id(1), id(1));
    assert_ne!(id(1), id(2));
}

#[test]
fn a_missing_or_damaged_file_is_named() {
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        let folder = Tiny::new(1).save(Dtype::F32);
        let path = folder.path().join(name);
        let whole = fs::read(&path).unwrap();
        let pointer = b"version https://git-lfs.github.com/spec/v1";
        for bytes in [Some(&whole[..whole.len() - 1]), Some(b""), Some(pointer), None] {
            bytes.map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes)).unwrap();
            let error = SentenceModel::open(&folder).unwrap_err().to_string();
            assert!(error.starts_with(&format!("could not read {}", path.display())), "{error}");
        }
    }
}

#[test]
fn a_model_of_another_kind_or_size_is_refused() {
    for (from, to, cause) in [
        ("\"bert\"", "\"mpnet\"", "asks for model_type \"mpnet\""),
        ("heads\":2", "heads\":0", "its sizes do not fit together"),
        ("layers\":2", "layers\":3", "it has no encoder.layer.2"),
        ("size\":12", "size\":13", "is [12, 8], not [13, 8]"),
    ] {
        let folder = Tiny::new(1).save(Dtype::F32);
        edit(&folder.path().join("config.json"), from, to);
        let error = SentenceModel::open(&folder).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_tokenizer_of_another_model_is_an_error() {
    let folder = Tiny::new(1).save(Dtype::F32);
    edit(&folder.path().join("tokenizer.json"), "\"roll\":3", "\"roll\":99");
    let error = SentenceModel::open(&folder).unwrap().embed(&["roll"]).unwrap_err();
    assert!(error.to_string().contains("lacks the tokenizer's word 99"), "{error}");
}

#[test]
fn a_text_has_the_same_vector_among_any_others() {
    let folder = Tiny::new(1).save(Dtype::F32);
    let model = SentenceModel::open(&folder).unwrap();
    // Enough tokens for several batches.
    let texts = Vec::from_iter((0..200).map(|n| "roll ".repeat(n % 7) + &"the ".repeat(n % 5)));
    let texts = Vec::from_iter(texts.iter().map(String::as_str));
    let vectors = model.embed(&texts).unwrap();
    assert_eq!(vectors.len(), texts.len());
    for (text, vector) in texts.iter().zip(vectors) {
        let alone = model.embed(&[text]).unwrap().remove(0);
        assert_same_direction(&vector, &Vec::from_iter(alone.into_iter().map(f64::from)));
    }
    assert!(model.embed(&[]).unwrap().is_empty());
}

#[test]
fn weights_that_are_not_aligned_give_the_same_vectors() {
    let folder = Tiny::new(1).save(Dtype::F32);
    let embed = || SentenceModel::open(&folder).unwrap().embed(&["roll back"]).unwrap();
    let expected = embed();

    let path = folder.path().join("model.safetensors");
    let mut bytes = fs::read(&path).unwrap();
    let header = u64::from_le_bytes(*bytes.first_chunk().unwrap());
    bytes.splice(..8, (header + 1).to_le_bytes());
    bytes.insert(8 + header as usize, b' ');
    fs::write(&path, bytes).unwrap();
    assert_eq!(embed(), expected);
}

/// Opens the model with the cache, and compares it with one that is opened without.
#[track_caller]
fn assert_cache_agrees(folder: &Path, cache: &Path) {
    let plain = SentenceModel::open(folder).unwrap();
    let cached = SentenceModel::open_with_cache(folder, cache).unwrap();
    let texts = ["Roll back the deploys, 数据", &"the ".repeat(POSITIONS)];
    assert_eq!(cached.id(), plain.id());
    assert_eq!(cached.embed(&texts).unwrap(), plain.embed(&texts).unwrap());
}

fn only_file(folder: &Path) -> std::path::PathBuf {
    let mut files = Vec::from_iter(fs::read_dir(folder).unwrap());
    assert_eq!(files.len(), 1);
    files.remove(0).unwrap().path()
}

#[test]
fn an_index_is_written_once_and_then_used() {
    let folder = Tiny::new(1).save(Dtype::F32);
    let cache = TempDir::new().unwrap();
    assert_cache_agrees(folder.path(), cache.path());

    let index = only_file(cache.path());
    fs::File::options().write(true).open(&index).unwrap().set_modified(UNIX_EPOCH).unwrap();
    assert_cache_agrees(folder.path(), cache.path());
    assert_eq!(fs::metadata(index).unwrap().modified().unwrap(), UNIX_EPOCH);
}

#[test]
fn an_index_that_is_stale_damaged_or_unwritable_gives_no_other_answer() {
    let folder = Tiny::new(1).save(Dtype::F32);
    let folder = folder.path();
    let cache = TempDir::new().unwrap();
    let cache = cache.path();
    assert_cache_agrees(folder, cache);

    let other = Tiny::new(2).save(Dtype::F32);
    fs::rename(other.path().join("model.safetensors"), folder.join("model.safetensors")).unwrap();
    assert_cache_agrees(folder, cache);
    edit(&folder.join("tokenizer.json"), "\"roll\"", "\"rolls\"");
    assert_cache_agrees(folder, cache);
    fs::write(folder.join("sentence_bert_config.json"), r#"{"max_seq_length": 8}"#).unwrap();
    assert_cache_agrees(folder, cache);

    let index = only_file(cache);
    let whole = fs::read(&index).unwrap();
    for at in (0..whole.len()).step_by(23) {
        let mut flipped = whole.clone();
        flipped[at] ^= 1;
        for damaged in [&flipped, &whole[..at]] {
            fs::write(&index, damaged).unwrap();
            assert_cache_agrees(folder, cache);
        }
    }
    assert_cache_agrees(folder, &index);
}
