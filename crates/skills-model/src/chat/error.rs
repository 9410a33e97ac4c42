//! Why a model gave no answer, in words that hold no key.

use std::time::Duration;

use genai::{chat::StopReason, webc};
use serde_json::Value;

use super::{ChatFailure, ChatSettings};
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

/// Keeps little of the error: `genai` puts whole requests, replies and URLs in its own.
pub(super) fn classify(error: genai::Error, settings: &ChatSettings) -> ChatFailure {
    let malformed = |cause: &str| ChatFailure::Malformed(settings.quote(cause));
    match error {
        genai::Error::WebModelCall { webc_error, .. } => match webc_error {
            webc::Error::ResponseFailedStatus { status, body, headers } => {
                let document: Value = serde_json::from_str(&body).unwrap_or_default();
                // Gemini's compatible endpoint wraps its error in a list.
                let document = document.get(0).unwrap_or(&document);
                let message = settings.quote(complaint(document).unwrap_or(&body));
                if is_out_of_quota(status.as_u16(), &document["error"]) {
                    return ChatFailure::OutOfQuota(message);
                }
                let retry_after = asked_wait(&headers).or_else(|| retry_delay(&document["error"]));
                ChatFailure::Status { status: status.as_u16(), message, retry_after }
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
            if is_cut_off(&body) {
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

/// A tool call that was cut off fails to parse before `genai` reads why the answer stopped.
pub(super) fn is_cut_off(body: &Value) -> bool {
    let stop = body["choices"][0]["finish_reason"].as_str().unwrap_or_default();
    StopReason::from(stop.to_owned()).is_max_tokens()
        || body["incomplete_details"]["reason"] == "max_output_tokens"
}

/// OpenAI gives this the same status as a passing rate limit.
fn is_out_of_quota(status: u16, error: &Value) -> bool {
    status == 429 && [&error["code"], &error["type"]].contains(&&"insufficient_quota".into())
}

/// The wait in Google's `RetryInfo`, such as `20.5s`.
fn retry_delay(error: &Value) -> Option<Duration> {
    let details = error["details"].as_array()?;
    let delay = details.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

/// The message of an error document, in any provider's shape.
pub(super) fn complaint(body: &Value) -> Option<&str> {
    [&body["error"]["message"], &body["error"], &body["message"]]
        .into_iter()
        .find_map(Value::as_str)
}
