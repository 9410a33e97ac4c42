use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use safetensors::Dtype;
use scripted_model::{Reply, Server};
use skills_core::Embedder;
use skills_model::{EmbeddingError, Hub, SentenceModel};
use tempfile::TempDir;

use super::tiny::Tiny;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const REPOSITORY: &str = "models--acme--tiny";

fn busy(status: u16) -> Reply {
    Reply::error(status, "busy").header("retry-after", "0")
}

/// A bare mirror that holds `acme/tiny`, and lets `alter` change the reply for each file.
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
fn a_failed_download_of_an_unknown_commit_leaves_nothing_behind() {
    let faults: [fn(Reply) -> Reply; 3] =
        [Reply::dropped, |_| busy(503), |_| Reply::raw("<html>Sign in</html>")];
    for fault in faults {
        let (hub, _server, cache) =
            hub(move |file, reply| if file == "model.safetensors" { fault(reply) } else { reply });
        let error = hub.fetch("acme/tiny", |_, _| {}).unwrap_err();
        assert!(matches!(error, EmbeddingError::Download { .. }), "{error}");
        assert!(!cache.path().join(REPOSITORY).exists());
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
    for name in
        ["", "tiny", "../tiny", "acme/..", "acme/tiny/x", "/models/tiny", "a\\b/c", "a/b@../c"]
    {
        assert_eq!(hub.fetch(name, |_, _| {}), Err(EmbeddingError::Name(name.into())));
    }
    assert!(server.requests().is_empty());
    let error = hub.fetch("acme/huge", |_, _| {}).unwrap_err().to_string();
    assert!(error.starts_with("the hub has no config.json for acme/huge (status 404)"), "{error}");
}

/// A hub that tells commits and checksums, and serves ranges, as Hugging Face does.
fn full_hub(alter: impl Fn(&str, Reply) -> Reply + Send + 'static) -> (Hub, Server, TempDir) {
    let model = Tiny::new(1).save(Dtype::F32);
    let server = Server::answering(move |request| {
        let (_, place) = request.path.split_once("/resolve/").unwrap();
        let (_, file) = place.split_once('/').unwrap();
        let Ok(bytes) = fs::read(model.path().join(file)) else {
            return Reply::error(404, "not found");
        };
        let reply = match request.headers.get("range") {
            Some(range) => {
                let start: usize = range.trim_matches(|c: char| !c.is_numeric()).parse().unwrap();
                Reply::raw(&bytes[start..]).status(206)
            }
            None => Reply::raw(&bytes[..]),
        };
        let hash = ring::digest::digest(&ring::digest::SHA256, &bytes);
        let hash = String::from_iter(hash.as_ref().iter().map(|byte| format!("{byte:02x}")));
        let tag = format!("\"{hash}\"");
        alter(file, reply).header("x-repo-commit", COMMIT).header("x-linked-etag", &tag)
    });
    let cache = TempDir::new().unwrap();
    (Hub::new(cache.path()).endpoint(&server.url()), server, cache)
}

fn fetch(hub: &Hub) -> Result<std::path::PathBuf, EmbeddingError> {
    hub.fetch("acme/tiny", |_, _| {})
}

#[test]
fn a_download_is_of_one_commit_and_is_laid_out_as_other_clients_expect() {
    let (hub, server, cache) = full_hub(|_, reply| reply);
    let repository = cache.path().join(REPOSITORY);
    assert_eq!(fetch(&hub), Ok(repository.join("snapshots").join(COMMIT)));
    assert_eq!(fs::read_to_string(repository.join("refs/main")).unwrap(), COMMIT);
    assert!(repository.join(".no_exist").join(COMMIT).join("modules.json").exists());
    assert!(server.requests()[1..].iter().all(|request| request.path.contains(COMMIT)));
}

#[test]
fn a_named_commit_is_asked_for_and_leaves_main_alone() {
    let (hub, server, _cache) = full_hub(|_, reply| reply);
    let commit = "f".repeat(40);
    let name = format!("acme/tiny@{commit}");
    let folder = hub.fetch(&name, |_, _| {}).unwrap();
    assert!(server.requests().iter().all(|request| request.path.contains(&commit)));
    assert_eq!(hub.cached(&name), Some(folder));
    assert_eq!(hub.cached("acme/tiny"), None);
}

#[test]
fn what_another_client_fetched_is_used_and_completed() {
    let (hub, server, cache) = full_hub(|file, reply| match file {
        "model.safetensors" => Reply::raw("only its checksum is served"),
        _ => reply,
    });
    let repository = cache.path().join(REPOSITORY);
    let snapshot = repository.join("snapshots").join(COMMIT);
    fs::create_dir_all(repository.join("snapshots")).unwrap();
    fs::rename(Tiny::new(1).save(Dtype::F32), &snapshot).unwrap();
    fs::create_dir(repository.join("refs")).unwrap();
    fs::write(repository.join("refs/main"), COMMIT).unwrap();
    assert_eq!(hub.cached("acme/tiny"), None, "the model may have settings that were not fetched");

    assert_eq!(fetch(&hub), Ok(snapshot.clone()));
    drop(server);
    assert_eq!(fetch(&hub.offline(true)), Ok(snapshot));
}

#[test]
fn a_download_of_the_first_release_is_still_found() {
    let (hub, server, cache) = hub(|_, reply| reply);
    let folder = cache.path().join("acme--tiny");
    fs::rename(Tiny::new(1).save(Dtype::F32), &folder).unwrap();
    assert_eq!(fetch(&hub), Ok(folder));
    assert!(server.requests().is_empty());
}

#[test]
fn offline_nothing_is_asked() {
    let (hub, server, _cache) = hub(|_, reply| reply);
    assert_eq!(fetch(&hub.offline(true)), Err(EmbeddingError::Offline("acme/tiny".into())));
    assert!(server.requests().is_empty());
}

#[test]
fn a_busy_hub_is_asked_again_unless_it_wants_a_long_wait() {
    let is_busy = AtomicBool::new(false);
    let (hub, _server, _cache) =
        full_hub(
            move |_, reply| {
                if is_busy.fetch_not(Ordering::Relaxed) { reply } else { busy(429) }
            },
        );
    fetch(&hub).unwrap();

    let later = Reply::error(429, "busy").header("retry-after", "3600");
    let (hub, server, _cache) = full_hub(move |_, _| later.clone());
    assert!(fetch(&hub).unwrap_err().to_string().contains("status 429"));
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_download_that_breaks_off_goes_on_where_it_stopped() {
    let (hub, server, _cache) =
        full_hub(|file, reply| if file == "model.safetensors" { reply.dropped() } else { reply });
    fetch(&hub).unwrap_err();
    assert_eq!(hub.cached("acme/tiny"), None);
    assert_eq!(server.requests().iter().filter(|r| r.headers.contains_key("range")).count(), 3);

    let (_, mended, _) = full_hub(|_, reply| reply);
    let mut reports = Vec::new();
    let hub = hub.endpoint(&mended.url());
    let folder = hub.fetch("acme/tiny", |done, total| reports.push((done, total))).unwrap();
    let size = fs::metadata(folder.join("model.safetensors")).unwrap().len();
    assert_eq!(reports.last(), Some(&(size, Some(size))));
    assert!(mended.requests().last().unwrap().headers.contains_key("range"));
}

#[test]
fn weights_with_another_checksum_are_refused() {
    let other = fs::read(Tiny::new(2).save(Dtype::F32).path().join("model.safetensors")).unwrap();
    let (hub, _server, cache) = full_hub(move |file, reply| match file {
        "model.safetensors" => Reply::raw(&other[..]),
        _ => reply,
    });
    let error = fetch(&hub).unwrap_err().to_string();
    assert!(error.contains("model.safetensors: it has the wrong checksum"), "{error}");
    assert!(!cache.path().join(REPOSITORY).exists());
}

#[test]
fn a_pinned_model_is_taken_from_its_commit_and_with_its_own_checksums() {
    for (name, commit) in
        [(SentenceModel::DEFAULT, "1110a243"), (SentenceModel::MULTILINGUAL, "e8f8c211")]
    {
        let (hub, server, _cache) = full_hub(|_, reply| reply);
        let error = hub.fetch(name, |_, _| {}).unwrap_err().to_string();
        assert!(error.contains("config.json: it has the wrong checksum"), "{error}");
        assert!(server.requests()[0].path.contains(&format!("/resolve/{commit}")));
    }
}

#[test]
fn of_several_that_fetch_at_once_one_downloads() {
    let (alone, server, _cache) = full_hub(|_, reply| reply);
    fetch(&alone).unwrap();
    let needed = server.requests().len();

    let (hub, server, _cache) = full_hub(|_, reply| reply);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| fetch(&hub).unwrap());
        }
    });
    assert_eq!(server.requests().len(), needed);
}
