//! Downloads from Hugging Face.
//!
//! `hf-hub` is not used: it has no time-out, and trusts only its own list of certificates, which
//! fails behind a company's proxy.

use std::{
    fmt,
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use reqwest::blocking::Client;
use skills_core::BoxError;

use super::{
    EmbeddingError, SentenceModel,
    folder::{CONFIG, Folder, OPTIONAL, TOKENIZER, WEIGHTS},
};
use crate::http;

/// A model hub, and the folder that keeps what came from it.
#[derive(Clone)]
pub struct Hub {
    cache: PathBuf,
    endpoint: String,
    token: Option<String>,
    timeout: Duration,
}

impl Hub {
    /// Hugging Face, with downloads kept under `cache`.
    pub fn new(cache: impl Into<PathBuf>) -> Self {
        let endpoint = "https://huggingface.co".to_owned();
        Self { cache: cache.into(), endpoint, token: None, timeout: Duration::from_secs(30) }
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

    /// The folder of a model that was fetched before. This uses no network.
    pub fn cached(&self, name: &str) -> Option<PathBuf> {
        self.folder(name).ok().filter(|folder| folder.is_dir())
    }

    /// The folder of the model `OWNER/MODEL`, which is downloaded unless it is cached. This blocks.
    ///
    /// `progress` is told the bytes of the weights so far, and in all if the hub says. The folder
    /// appears only when it holds a model that loads, and is never updated.
    pub fn fetch(
        &self,
        name: &str,
        mut progress: impl FnMut(u64, Option<u64>),
    ) -> Result<PathBuf, EmbeddingError> {
        let folder = self.folder(name)?;
        if !folder.is_dir() {
            self.download(name, &folder, &mut progress).map_err(|error| explain(name, error))?;
        }
        Ok(folder)
    }

    fn folder(&self, name: &str) -> Result<PathBuf, EmbeddingError> {
        let is_plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let parts = name.split_once('/').filter(|(a, b)| is_plain(a) && is_plain(b));
        let (owner, model) = parts.ok_or_else(|| EmbeddingError::Name(name.to_owned()))?;
        Ok(self.cache.join(format!("{owner}--{model}")))
    }

    fn download(&self, name: &str, folder: &Path, progress: Progress) -> Result<(), BoxError> {
        http::prepare_tls();
        let client = Client::builder().timeout(self.timeout).build()?;
        let staging = fs::create_dir_all(&self.cache)
            .and_then(|()| tempfile::tempdir_in(&self.cache))
            .map_err(|error| format!("cannot write to {}: {error}", self.cache.display()))?;
        let get =
            |file, progress: Progress| self.get(&client, name, file, staging.path(), progress);

        get(CONFIG, &mut |_, _| {})?;
        for file in OPTIONAL {
            get(file, &mut |_, _| {})?;
        }
        Folder::read(staging.path())?;
        get(TOKENIZER, &mut |_, _| {})?;
        get(WEIGHTS, progress)?;
        SentenceModel::open(staging.path())?;
        match fs::rename(staging.path(), folder) {
            Err(error) if !folder.is_dir() => Err(error.into()),
            // Another process may have finished first.
            _ => Ok(()),
        }
    }

    fn get(
        &self,
        client: &Client,
        name: &str,
        file: &'static str,
        folder: &Path,
        progress: Progress,
    ) -> Result<(), BoxError> {
        let mut request = client.get(format!("{}/{name}/resolve/main/{file}", self.endpoint));
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        let mut response = request.send().map_err(reqwest::Error::without_url)?;
        match response.status().as_u16() {
            200 => {}
            404 if OPTIONAL.contains(&file) => return Ok(()),
            status @ (401 | 403 | 404) => {
                return Err(EmbeddingError::NotOnHub { name: name.to_owned(), file, status }.into());
            }
            status => return Err(format!("status {status}").into()),
        }

        let path = folder.join(file);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let mut target = File::create(path)?;
        let (mut done, total) = (0, response.content_length());
        let mut buffer = vec![0; 1 << 16];
        while let count @ 1.. = response.read(&mut buffer)? {
            target.write_all(&buffer[..count])?;
            done += count as u64;
            progress(done, total);
        }
        Ok(target.sync_all()?)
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
