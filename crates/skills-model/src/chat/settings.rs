//! Which model to ask, where, and how long to wait for it.

use std::{fmt, time::Duration};

use genai::{
    ModelIden, ModelName,
    adapter::AdapterKind,
    resolver::{AuthData, Endpoint},
};
use reqwest::Url;
use skills_core::{secrets, text};

use super::{ChatFailure, retry::Retries};

const OLLAMA: &str = "http://localhost:11434";

/// What a [`ChatModel`](super::ChatModel) is made from.
///
/// | name | base URL | API |
/// |---|---|---|
/// | `gpt-…`, `claude-…`, `gemini-…` and others that `genai` knows | none | that provider's |
/// | any other | none | Ollama on this machine |
/// | any | given | OpenAI-compatible |
/// | `PROVIDER::MODEL`, such as `anthropic::claude-haiku-4-5` | either | that provider's |
#[derive(Clone)]
pub struct ChatSettings {
    pub(super) name: String,
    base_url: Option<String>,
    key: Option<String>,
    pub(super) timeout: Duration,
    pub(super) retries: Retries,
}

/// Where requests go. With no endpoint, it is the provider's own.
#[derive(Clone)]
pub(super) struct Route {
    pub(super) model: ModelIden,
    pub(super) endpoint: Option<Endpoint>,
    pub(super) auth: AuthData,
}

impl ChatSettings {
    /// This model, with no key, five minutes for an answer, and three retries.
    pub fn new(name: impl Into<String>) -> Self {
        let retries = Retries { count: 3, first_wait: Duration::from_millis(500) };
        let timeout = Duration::from_secs(300);
        Self { name: name.into(), base_url: None, key: None, timeout, retries }
    }

    /// Sends requests here, such as `http://localhost:8080/v1`.
    pub fn base_url(self, url: impl Into<String>) -> Self {
        Self { base_url: Some(url.into()), ..self }
    }

    /// The API key. Space around it is dropped, and a blank one counts as none.
    pub fn key(self, key: impl AsRef<str>) -> Self {
        let key = Some(key.as_ref().trim()).filter(|key| !key.is_empty());
        Self { key: key.map(str::to_owned), ..self }
    }

    /// How long one attempt may take. One that runs out is not repeated.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How often to try again after status 408, 429 or 5xx, or a lost connection.
    ///
    /// The wait doubles each time, unless the provider names one. No wait is longer than a minute:
    /// a provider that asks for more gets no retry.
    pub fn retries(self, count: u32, first_wait: Duration) -> Self {
        Self { retries: Retries { count, first_wait }, ..self }
    }

    /// The environment variable that usually holds this provider's key, for the caller to read.
    ///
    /// There is none with a base URL, so that a provider's key goes elsewhere only on request.
    pub fn key_variable(&self) -> Option<&'static str> {
        self.base_url.is_none().then(|| self.provider().ok()?.default_key_env_name())?
    }

    fn provider(&self) -> Result<AdapterKind, ChatFailure> {
        let name = ModelName::new(self.name.as_str());
        let (prefix, model) = name.namespace_and_name();
        let provider = match prefix {
            _ if model.trim().is_empty() => Err("the name is empty".to_owned()),
            Some(prefix) => AdapterKind::from_lower_str(prefix).ok_or_else(|| {
                format!("no provider {prefix:?}; use openai, anthropic, gemini or ollama")
            }),
            None if self.base_url.is_some() => Ok(AdapterKind::OpenAI),
            None => AdapterKind::from_model(model).map_err(|error| error.to_string()),
        };
        provider.map_err(ChatFailure::Settings)
    }

    pub(super) fn route(&self) -> Result<Route, ChatFailure> {
        let mut provider = self.provider()?;
        let mut url = self.base_url.as_deref().map(folder_url).transpose()?;
        if provider == AdapterKind::Ollama {
            // `genai` sends neither a key nor an answer schema to Ollama's own API.
            provider = AdapterKind::OpenAI;
            let url = url.get_or_insert(folder_url(OLLAMA)?);
            if !url.path().ends_with("/v1/") {
                url.set_path(&format!("{}v1/", url.path()));
            }
        }
        match (provider, &mut url) {
            (AdapterKind::Anthropic, Some(url)) => add_version(url, "v1"),
            (AdapterKind::Gemini, Some(url)) => add_version(url, "v1beta"),
            _ => {}
        }
        let key = match (&self.key, self.key_variable()) {
            (Some(key), _) if key.bytes().all(|byte| byte.is_ascii_graphic()) => key,
            (Some(_), _) => {
                let cause = "the key holds a space or an unusual character; copy it again";
                return Err(ChatFailure::Settings(cause.to_owned()));
            }
            (None, Some(variable)) => return Err(ChatFailure::NoKey(variable)),
            // `genai` insists on a key, and a server that needs none ignores it.
            (None, None) => "none",
        };
        Ok(Route {
            model: ModelIden::new(provider, self.name.as_str()),
            endpoint: url.map(|url| Endpoint::from_owned(url.as_str())),
            auth: AuthData::from_single(key),
        })
    }

    /// The base URL's scheme, host and port. The rest of it may hold a credential.
    pub(super) fn origin(&self) -> Option<String> {
        let local = matches!(self.provider(), Ok(AdapterKind::Ollama)).then_some(OLLAMA);
        let url = folder_url(self.base_url.as_deref().or(local)?).ok()?;
        Some(url.origin().ascii_serialization())
    }

    /// A provider's words, fit for an error: one short line with no key.
    pub(super) fn quote(&self, words: &str) -> String {
        let words = match &self.key {
            Some(key) => words.replace(key, secrets::REDACTED),
            None => words.to_owned(),
        };
        text::shorten(&text::one_line(&secrets::redact(&words)), 300).into_owned()
    }
}

impl fmt::Debug for ChatSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChatSettings")
            .field("name", &self.name)
            .field("origin", &self.origin())
            .field("has_key", &self.key.is_some())
            .finish_non_exhaustive()
    }
}

/// Anthropic's and Google's own clients take a base URL without the API's version.
fn add_version(url: &mut Url, version: &str) {
    let last = url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let number = last.strip_prefix('v').unwrap_or_default();
    if !number.starts_with(|c: char| c.is_ascii_digit()) {
        url.set_path(&format!("{}{version}/", url.path()));
    }
}

/// Ends the path with a slash, without which its last part would be replaced.
fn folder_url(url: &str) -> Result<Url, ChatFailure> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let cause = "the base URL is not valid; write it like http://localhost:8080/v1";
    let mut url = url.ok_or_else(|| ChatFailure::Settings(cause.to_owned()))?;
    let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
    let path = path.trim_end_matches("/messages");
    url.set_path(&format!("{path}/"));
    Ok(url)
}
