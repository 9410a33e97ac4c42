//! Asks a hub for one model's files, again if need be, and from where it stopped.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
    thread,
    time::Duration,
};

use reqwest::{
    Method, StatusCode,
    blocking::{Client, RequestBuilder, Response},
    header::RANGE,
    redirect::Policy,
};
use skills_core::BoxError;

use super::{Hub, Progress, repository::is_commit};
use crate::{embeddings::EmbeddingError, http};

const RETRIES: u32 = 3;
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub(super) struct Remote<'a> {
    hub: &'a Hub,
    name: &'a str,
    client: Client,
    /// A hub describes a large file in the redirect to where it is stored.
    unredirected: Client,
}

/// What a hub says of a file. A mirror may say nothing.
pub(super) struct Description {
    pub(super) commit: Option<String>,
    pub(super) sha256: Option<String>,
}

impl<'a> Remote<'a> {
    pub(super) fn new(hub: &'a Hub, name: &'a str) -> Result<Self, BoxError> {
        http::prepare_tls();
        let builder = || {
            let builder = Client::builder().timeout(hub.timeout);
            if http::is_local(&hub.endpoint) { builder.no_proxy() } else { builder }
        };
        let client = builder().build()?;
        let unredirected = builder().redirect(Policy::none()).build()?;
        Ok(Self { hub, name, client, unredirected })
    }

    pub(super) fn describe(&self, revision: &str, file: &str) -> Result<Description, BoxError> {
        let response = send(|| self.request(&self.unredirected, Method::HEAD, revision, file))?;
        let header = |name| Some(response.headers().get(name)?.to_str().ok()?.trim_matches('"'));
        let commit = header("x-repo-commit").filter(|commit| is_commit(commit));
        // A small file has Git's shorter hash here.
        let sha256 = header("x-linked-etag").filter(|tag| tag.len() == 64);
        Ok(Description { commit: commit.map(str::to_owned), sha256: sha256.map(str::to_owned) })
    }

    /// Adds to `target` what it lacks of the file.
    pub(super) fn get(
        &self,
        revision: &str,
        file: &'static str,
        target: &Path,
        progress: Progress,
    ) -> Result<(), BoxError> {
        let mut breaks = 0;
        loop {
            let held = size(target);
            let response = self.ask_from(held, revision, file)?;
            let Err(error) = receive(response, target, progress) else { return Ok(()) };
            // A connection that brought nothing is not worth another wait.
            if breaks == RETRIES || size(target) == held {
                return Err(error.into());
            }
            breaks += 1;
        }
    }

    fn ask_from(
        &self,
        start: u64,
        revision: &str,
        file: &'static str,
    ) -> Result<Response, BoxError> {
        let response = send(|| {
            let request = self.request(&self.client, Method::GET, revision, file);
            if start > 0 { request.header(RANGE, format!("bytes={start}-")) } else { request }
        })?;
        match response.status().as_u16() {
            200 | 206 => Ok(response),
            // We hold as much as there is, or more, and cannot tell which.
            416 if start > 0 => self.ask_from(0, revision, file),
            status @ (401 | 403 | 404) => {
                Err(EmbeddingError::NotOnHub { name: self.name.to_owned(), file, status }.into())
            }
            status => Err(format!("status {status}").into()),
        }
    }

    fn request(
        &self,
        client: &Client,
        method: Method,
        revision: &str,
        file: &str,
    ) -> RequestBuilder {
        let url = format!("{}/{}/resolve/{revision}/{file}", self.hub.endpoint, self.name);
        let request = client.request(method, url);
        match &self.hub.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }
}

/// Asks again while the hub is busy. With no network it fails at once, so that nobody waits.
fn send(request: impl Fn() -> RequestBuilder) -> Result<Response, BoxError> {
    let mut retries = 0;
    loop {
        let response = request().send().map_err(reqwest::Error::without_url)?;
        let status = response.status().as_u16();
        if !matches!(status, 408 | 429 | 500 | 502..=504) {
            return Ok(response);
        }
        let wait = http::asked_wait(response.headers()).unwrap_or(FIRST_WAIT * 2_u32.pow(retries));
        if retries == RETRIES || wait > LONGEST_WAIT {
            return Err(format!("status {status}").into());
        }
        thread::sleep(wait);
        retries += 1;
    }
}

fn receive(mut response: Response, target: &Path, progress: Progress) -> io::Result<()> {
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    // A server is free to send all of a file when it is asked for the rest.
    let mut file = match response.status() {
        StatusCode::PARTIAL_CONTENT => File::options().append(true).create(true).open(target)?,
        _ => File::create(target)?,
    };
    let mut done = size(target);
    let total = response.content_length().map(|rest| done.saturating_add(rest));
    let mut buffer = vec![0; 1 << 16];
    while let count @ 1.. = response.read(&mut buffer)? {
        file.write_all(&buffer[..count])?;
        done += count as u64;
        progress(done, total);
    }
    file.sync_all()
}

fn size(file: &Path) -> u64 {
    fs::metadata(file).map_or(0, |metadata| metadata.len())
}
