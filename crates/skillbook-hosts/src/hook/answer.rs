//! What the hook has to say.

use skills_core::{
    Problem,
    text::{one_line, shorten},
};

use super::{Event, EventKind};

/// How many problems a session's start shows.
const MAX_WARNINGS: usize = 3;

/// What the hook has to say to one [`Event`]. Any part of it may be empty.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Answer {
    /// The text for the model.
    pub context: String,
    /// The lines for the person, which the model does not see.
    pub notices: Vec<String>,
    /// What was repaired or left out on the way, for a log.
    pub problems: Vec<Problem>,
    /// Why the hook could not do its work, if it could not.
    pub failure: Option<String>,
}

impl Answer {
    /// Gives the model nothing. Hosts hide a hook's errors, so the person is told when a
    /// conversation starts.
    pub fn failed(event: &Event, cause: &str) -> Self {
        let cause = one_line(cause);
        let mut answer = Self::default();
        if matches!(event.kind, EventKind::Start(_)) {
            let cause = shorten(&cause, 300);
            let notice = format!("Skillbook is not working: {cause}. Run `skillbook doctor`.");
            answer.notices.push(notice);
        }
        answer.failure = Some(cause);
        answer
    }

    pub(super) fn with_context(context: &str) -> Self {
        Self { context: context.trim_end().to_owned(), ..Self::default() }
    }

    /// Tells the person of the first few problems.
    pub(super) fn warn_of(&mut self, problems: &[Problem]) {
        for problem in problems.iter().take(MAX_WARNINGS) {
            let line = one_line(&problem.to_string());
            self.notices.push(format!("Skillbook: {}.", shorten(&line, 600)));
        }
        if !problems.is_empty() {
            self.notices.push("`skillbook doctor` shows all that is wrong.".to_owned());
        }
    }
}
