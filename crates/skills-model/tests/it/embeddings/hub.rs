use std::{fs, time::Duration};

use safetensors::Dtype;
use scripted_model::{Reply, Server};
use skills_core::Embedder;
use skills_model::{EmbeddingError, Hub, SentenceModel};
use tempfile::TempDir;

use super::tiny::Tiny;

/// A hub that holds `acme/tiny`, and lets `alter` change the reply for each file.
fn hub(alter: impl Fn(&str, Reply) -> Reply + Send + 'static) -> (Hub, Server, TempDir) {
    let model = Tiny::new(1).save(Dtype::F32);
    let server = Server::answering(move |request| {
        let file = request.path.strip_prefix("/v1/acme/tiny/resolve/main/").unwrap_or("absent");
        let bytes = fs::read(model.path().join(file));
        alter(file, bytes.map_or_else(|_| Reply::error(404, "not found"), Reply::raw))
    });
    let cache = TempDir::new().unwrap();
    (Hub::new(cache.path()).endpoint(&server.url()), server, cache)
}

#[test]
fn a_model_is_downloaded_once() {
    let (hub, server, _cache) = hub(|_, reply| reply);
    let hub = hub.token("secret");
    assert_eq!(hub.cached("acme/tiny"), None);

    let mut last = None;
    let folder = hub.fetch("acme/tiny", |done, total| last = Some((done, total))).unwrap();
    let size = fs::metadata(folder.join("model.safetensors")).unwrap().len();
    assert_eq!(last, Some((size, Some(size))));
    assert_eq!(SentenceModel::open(&folder).unwrap().embed(&["roll"]).unwrap()[0].len(), 8);
    assert_eq!(server.requests()[0].headers["authorization"], "Bearer secret");

    drop(server);
    assert_eq!(hub.cached("acme/tiny"), Some(folder.clone()));
    assert_eq!(hub.fetch("acme/tiny", |_, _| {}), Ok(folder));
}

#[test]
fn a_failed_download_leaves_nothing_behind() {
    let faults: [fn(Reply) -> Reply; 3] =
        [Reply::dropped, |_| Reply::error(503, "busy"), |_| Reply::raw("<html>Sign in</html>")];
    for fault in faults {
        let (hub, _server, cache) =
            hub(move |file, reply| if file == "model.safetensors" { fault(reply) } else { reply });
        let error = hub.fetch("acme/tiny", |_, _| {}).unwrap_err();
        assert!(matches!(error, EmbeddingError::Download { .. }), "{error}");
        assert_eq!(fs::read_dir(&cache).unwrap().count(), 0);
    }
}

#[test]
fn a_silent_hub_times_out() {
    let (hub, _server, _cache) = hub(|_, _| Reply::hang());
    let error = hub.timeout(Duration::from_millis(20)).fetch("acme/tiny", |_, _| {}).unwrap_err();
    assert!(error.to_string().contains("timed out"), "{error}");
}

#[test]
fn a_model_of_another_kind_is_refused_before_its_weights_are_fetched() {
    let other = Reply::raw(r#"{"model_type": "mpnet"}"#);
    let (hub, server, _cache) =
        hub(move |file, reply| if file == "config.json" { other.clone() } else { reply });
    let error = hub.fetch("acme/tiny", |_, _| {}).unwrap_err().to_string();
    assert!(error.starts_with("acme/tiny asks for model_type \"mpnet\""), "{error}");
    assert!(server.requests().iter().all(|request| request.path.ends_with(".json")));
}

#[test]
fn a_wrong_name_is_explained() {
    let (hub, server, _cache) = hub(|_, reply| reply);
    for name in ["", "tiny", "../tiny", "acme/..", "acme/tiny/x", "/models/tiny", "a\\b/c"] {
        assert_eq!(hub.fetch(name, |_, _| {}), Err(EmbeddingError::Name(name.into())));
    }
    assert!(server.requests().is_empty());
    let error = hub.fetch("acme/huge", |_, _| {}).unwrap_err().to_string();
    assert!(error.starts_with("the hub has no config.json for acme/huge (status 404)"), "{error}");
}

#[test]
#[ignore = "downloads 91 MB from Hugging Face"]
fn the_default_model_agrees_with_onnx_runtime() {
    let hub = Hub::new(env!("CARGO_TARGET_TMPDIR"));
    let model = SentenceModel::open(hub.fetch(SentenceModel::DEFAULT, |_, _| {}).unwrap()).unwrap();
    let vectors = model.embed(&["Roll back the deploy."]).unwrap();
    // From `onnx/model.onnx` of Xenova/all-MiniLM-L6-v2, with mean pooling.
    for (value, expected) in
        vectors[0].iter().zip([0.05188, -0.00097, 0.04981, -0.03142, 0.04187, -0.06231])
    {
        assert!((value - expected).abs() < 1e-4, "{:?}", &vectors[0][..6]);
    }
}
