//! Why a model gave no answer, in words that hold no key.

use std::time::Duration;

use genai::{chat::StopReason, webc};
use serde_json::Value;

use super::ChatSettings;
use crate::http::{asked_wait, root_cause};

/// A model could not be set up or gave no usable answer.
#[derive(Clone, Debug, thiserror::Error)]
#[error("model {model}: {failure}")]
pub struct ChatError {
    model: String,
    failure: ChatFailure,
}

impl ChatError {
    pub(super) fn new(settings: &ChatSettings, failure: ChatFailure) -> Self {
        let place = settings.origin().map(|origin| format!(" at {origin}")).unwrap_or_default();
        Self { model: format!("{:?}{place}", settings.name), failure }
    }

    /// What went wrong, on the last attempt.
    pub fn failure(&self) -> &ChatFailure {
        &self.failure
    }
}

/// The cause of a [`ChatError`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ChatFailure {
    /// The settings cannot work.
    #[error("{0}")]
    Settings(String),
    /// The provider needs a key, which is usually in this environment variable.
    #[error("no API key; set {0}")]
    NoKey(&'static str),
    /// The server could not be reached, or the connection was lost.
    #[error("the connection failed ({0}); check the address and that the server is running")]
    Connection(String),
    /// No answer came within this time.
    #[error("no answer within {0:?}; try again, or use a faster model")]
    TimedOut(Duration),
    /// The server answered with an error.
    #[error("status {status} ({message}); {}", remedy(*status, *retry_after))]
    Status {
        /// The HTTP status.
        status: u16,
        /// The server's words.
        message: String,
        /// How long the server asked us to wait.
        retry_after: Option<Duration>,
    },
    /// The model ran out of tokens.
    #[error("the answer was cut off at the token limit; ask for less, or raise the server's limit")]
    CutOff,
    /// The provider stopped the answer, for this reason.
    #[error("the provider stopped the answer ({0}); try other words")]
    Stopped(String),
    /// The reply is not what this API sends.
    #[error("the reply could not be read ({0}); check the base URL, or try again")]
    Malformed(String),
}

fn remedy(status: u16, retry_after: Option<Duration>) -> String {
    match (status, retry_after) {
        (_, Some(wait)) if wait.as_secs() > 0 => format!("try again in {} s", wait.as_secs()),
        (401 | 403, _) => "check the API key".to_owned(),
        (300..=399 | 404 | 405, _) => "check the model's name and the base URL".to_owned(),
        (408 | 429 | 500.., _) => "try again later".to_owned(),
        _ => "check that this model takes such a request".to_owned(),
    }
}

/// Keeps little of the error: `genai` puts whole requests, replies and URLs in its own.
pub(super) fn classify(error: genai::Error, settings: &ChatSettings) -> ChatFailure {
    let malformed = |cause: &str| ChatFailure::Malformed(settings.quote(cause));
    match error {
        genai::Error::WebModelCall { webc_error, .. } => match webc_error {
            webc::Error::ResponseFailedStatus { status, body, headers } => {
                let document = serde_json::from_str(&body).unwrap_or_default();
                ChatFailure::Status {
                    status: status.as_u16(),
                    message: settings.quote(complaint(&document).unwrap_or(&body)),
                    retry_after: asked_wait(&headers),
                }
            }
            webc::Error::Reqwest(error) => {
                ChatFailure::Connection(settings.quote(&root_cause(&error.without_url())))
            }
            webc::Error::ResponseFailedNotJson { content_type, .. } => {
                malformed(&format!("its type is {content_type:?}, not JSON"))
            }
            webc::Error::ResponseFailedInvalidJson { cause, .. } => {
                malformed(&format!("invalid JSON: {cause}"))
            }
            webc::Error::JsonValueExt(error) => malformed(&error.to_string()),
        },
        genai::Error::ChatResponseGeneration { response_body: body, cause, .. } => {
            // A tool call that was cut off fails to parse before its stop reason is read.
            let stop = body["choices"][0]["finish_reason"].as_str().unwrap_or_default();
            if StopReason::from(stop.to_owned()).is_max_tokens() {
                ChatFailure::CutOff
            } else if let Some(reason) = body["promptFeedback"]["blockReason"].as_str() {
                ChatFailure::Stopped(settings.quote(reason))
            } else {
                malformed(complaint(&body).unwrap_or(&cause))
            }
        }
        other => ChatFailure::Settings(settings.quote(&other.to_string())),
    }
}

/// The message of an error document, in any provider's shape.
pub(super) fn complaint(body: &Value) -> Option<&str> {
    [&body["error"]["message"], &body["error"], &body["message"]]
        .into_iter()
        .find_map(Value::as_str)
}
