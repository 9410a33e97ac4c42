//! Downloads from Hugging Face, into a cache that its own clients can share.
//!
//! `hf-hub` is not used: it brings the Xet storage client, which takes minutes to compile.

mod download;
mod pinned;
mod remote;
mod repository;

use std::{fmt, path::PathBuf, time::Duration};

use skills_core::BoxError;

use super::EmbeddingError;
use crate::http;
use repository::Repository;

/// A model hub, and the folder that keeps what came from it.
#[derive(Clone)]
pub struct Hub {
    cache: PathBuf,
    endpoint: String,
    token: Option<String>,
    timeout: Duration,
    is_offline: bool,
}

impl Hub {
    /// Hugging Face, with downloads kept under `cache`.
    ///
    /// The folder is laid out as `HF_HUB_CACHE` is, and may be that one.
    pub fn new(cache: impl Into<PathBuf>) -> Self {
        Self {
            cache: cache.into(),
            endpoint: "https://huggingface.co".to_owned(),
            token: None,
            timeout: Duration::from_secs(30),
            is_offline: false,
        }
    }

    /// A mirror's address, which people set as `HF_ENDPOINT`.
    pub fn endpoint(self, url: &str) -> Self {
        Self { endpoint: url.trim_end_matches('/').to_owned(), ..self }
    }

    /// A token for private models, which people set as `HF_TOKEN`.
    pub fn token(self, token: &str) -> Self {
        Self { token: Some(token.trim().to_owned()).filter(|token| !token.is_empty()), ..self }
    }

    /// How long the hub may stay silent. The default is 30 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Whether the network is forbidden, which people set as `HF_HUB_OFFLINE`.
    pub fn offline(self, is_offline: bool) -> Self {
        Self { is_offline, ..self }
    }

    /// The folder of a model that was fetched before. This uses no network.
    pub fn cached(&self, name: &str) -> Option<PathBuf> {
        Repository::new(&self.cache, name).ok()?.complete()
    }

    /// The folder of the model `OWNER/MODEL` or `OWNER/MODEL@COMMIT`, which is downloaded unless it
    /// is cached. This blocks.
    ///
    /// The two models that [`SentenceModel`](crate::SentenceModel) names are pinned to a commit and
    /// to checksums. Any other is taken as it is when first fetched, and is never updated.
    ///
    /// `progress` is told the bytes of the weights so far, and in all if the hub says. A model is
    /// cached only once it loads. A download that broke off goes on where it stopped.
    pub fn fetch(
        &self,
        name: &str,
        mut progress: impl FnMut(u64, Option<u64>),
    ) -> Result<PathBuf, EmbeddingError> {
        let repository = Repository::new(&self.cache, name)?;
        if let Some(folder) = repository.complete() {
            return Ok(folder);
        }
        if self.is_offline {
            return Err(EmbeddingError::Offline(name.to_owned()));
        }
        self.download(&repository, &mut progress).map_err(|error| explain(name, error))
    }

    fn download(&self, repository: &Repository, progress: Progress) -> Result<PathBuf, BoxError> {
        let _lock = repository
            .lock()
            .map_err(|error| format!("cannot write to {}: {error}", self.cache.display()))?;
        match repository.complete() {
            // Another process has finished it while this one waited.
            Some(folder) => Ok(folder),
            None => download::run(self, repository, progress),
        }
    }
}

type Progress<'a> = &'a mut dyn FnMut(u64, Option<u64>);

/// Names files by their model, since the folder that they were staged in is gone.
fn explain(name: &str, error: BoxError) -> EmbeddingError {
    let cause = match error.downcast().map(|error| *error) {
        Ok(EmbeddingError::Unsupported { what, .. }) => {
            return EmbeddingError::Unsupported { path: name.into(), what };
        }
        Ok(EmbeddingError::File { path, cause }) => {
            format!("{}: {cause}", path.file_name().unwrap_or_default().display())
        }
        Ok(error) => return error,
        Err(error) => http::root_cause(&*error),
    };
    EmbeddingError::Download { name: name.to_owned(), cause }
}

impl fmt::Debug for Hub {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hub").field("cache", &self.cache).finish_non_exhaustive()
    }
}
