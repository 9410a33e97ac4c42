//! What a package raises as its exception.

use std::{borrow::Cow, fmt};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use skillbook::{Error, skills_core::Problem};

#[derive(Debug, Serialize)]
pub(crate) struct Failure {
    /// A stable kebab-case name for this kind of failure.
    code: Cow<'static, str>,
    message: String,
}

impl Failure {
    /// The caller gave a wrong argument.
    pub(crate) fn argument(cause: impl fmt::Display) -> Self {
        Self { code: "invalid-argument".into(), message: cause.to_string() }
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self { message: problem.to_string(), code: problem.code }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Config(problem) => return problem.into(),
            Error::Store(_) => "state-unavailable",
            Error::Registry(skillbook::skills_registry::Error::Refused(_)) => "refused",
            _ => "failed",
        };
        Self { code: code.into(), message: error.to_string() }
    }
}

/// Reads a package's JSON. A failure names the argument that is wrong.
pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> Result<T, Failure> {
    // In two steps, so that no message speaks of lines in a text that the caller never saw.
    let value: Value = serde_json::from_str(json).map_err(Failure::argument)?;
    serde_path_to_error::deserialize(value).map_err(Failure::argument)
}
