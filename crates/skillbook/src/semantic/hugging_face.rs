//! The settings that Hugging Face's own clients take from the environment.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use skills_loader::Environment;
use skills_model::Hub;

/// The folder in which those clients keep models.
pub(super) fn cache(environment: &Environment) -> Option<PathBuf> {
    path(environment, "HF_HUB_CACHE")
        .or_else(|| path(environment, "HUGGINGFACE_HUB_CACHE"))
        .or_else(|| Some(home(environment)?.join("hub")))
}

pub(super) fn hub(cache: PathBuf, environment: &Environment) -> Hub {
    let mut hub = Hub::new(cache).offline(is_on(environment, "HF_HUB_OFFLINE"));
    if let Some(endpoint) = text(environment, "HF_ENDPOINT") {
        hub = hub.endpoint(endpoint);
    }
    if let Some(token) = token(environment) {
        hub = hub.token(&token);
    }
    let timeout = text(environment, "HF_HUB_DOWNLOAD_TIMEOUT");
    if let Some(seconds @ 1..) = timeout.and_then(|seconds| seconds.parse::<u32>().ok()) {
        hub = hub.timeout(Duration::from_secs(seconds.into()));
    }
    hub
}

/// This is under `~/.cache` on every system.
fn home(environment: &Environment) -> Option<PathBuf> {
    if let Some(home) = path(environment, "HF_HOME") {
        return Some(home);
    }
    let caches = path(environment, "XDG_CACHE_HOME");
    let caches = caches.or_else(|| Some(environment.home()?.join(".cache")))?;
    Some(caches.join("huggingface"))
}

fn token(environment: &Environment) -> Option<String> {
    if is_on(environment, "HF_HUB_DISABLE_IMPLICIT_TOKEN") {
        return None;
    }
    if let Some(token) = text(environment, "HF_TOKEN") {
        return Some(token.to_owned());
    }
    // What `hf auth login` saves.
    let file = path(environment, "HF_TOKEN_PATH");
    let file = file.or_else(|| Some(home(environment)?.join("token")))?;
    fs::read_to_string(file).ok()
}

fn text<'a>(environment: &'a Environment, name: &str) -> Option<&'a str> {
    environment.variable(name)?.to_str()
}

fn is_on(environment: &Environment, name: &str) -> bool {
    let value = text(environment, name).unwrap_or_default().to_lowercase();
    matches!(value.as_str(), "1" | "on" | "true" | "yes")
}

fn path(environment: &Environment, name: &str) -> Option<PathBuf> {
    let path = Path::new(environment.variable(name)?);
    match path.strip_prefix("~") {
        Ok(below) => Some(environment.home()?.join(below)),
        Err(_) => Some(environment.resolve(path)),
    }
}
