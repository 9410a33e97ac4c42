//! The ways in which asking a model fails, each with its remedy.

use std::time::Duration;

/// The cause of a [`ChatError`](super::ChatError).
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
    /// The account has no credit left, which no wait mends. These are the server's words.
    #[error("the account's quota is used up ({0}); check its plan and billing")]
    OutOfQuota(String),
}

fn remedy(status: u16, retry_after: Option<Duration>) -> String {
    match (status, retry_after) {
        (_, Some(wait)) if wait.as_secs() > 0 => format!("try again in {} s", wait.as_secs()),
        (402, _) => "check the account's plan and billing".to_owned(),
        (401 | 403, _) => "check the API key".to_owned(),
        (300..=399 | 404 | 405, _) => "check the model's name and the base URL".to_owned(),
        (408 | 429 | 500.., _) => "try again later".to_owned(),
        _ => "check that this model takes such a request".to_owned(),
    }
}
