//! How a command ends.

use std::{io, process::ExitCode};

use serde_json::json;
use skills_core::Problem;

use crate::output;

/// What a command that ran to its end has to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Yes,
    /// A failed check, a refused call. The command has said why.
    No,
}

pub(crate) type Outcome = anyhow::Result<Answer>;

/// A mistake on the command line that `clap` cannot see.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct WrongUsage(pub(crate) String);

impl From<bool> for Answer {
    fn from(is_yes: bool) -> Self {
        if is_yes { Self::Yes } else { Self::No }
    }
}

pub(crate) fn code(outcome: Outcome, wants_json: bool) -> ExitCode {
    let error = match outcome {
        Ok(Answer::Yes) => return ExitCode::SUCCESS,
        Ok(Answer::No) => return ExitCode::FAILURE,
        Err(error) => error,
    };
    if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let in_library = || match error.downcast_ref() {
        Some(skillbook::Error::Config(problem)) => Some(problem),
        _ => None,
    };
    match error.downcast_ref::<Problem>().or_else(in_library) {
        Some(problem) => output::problem(problem),
        None => output::error(&format!("{error:#}")),
    }
    if wants_json {
        let _ = output::json(&json!({"ok": false, "error": format!("{error:#}")}));
    }
    ExitCode::from(if error.is::<WrongUsage>() { 2 } else { 1 })
}
