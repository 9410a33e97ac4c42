//! Judges a run, and counts over many.

use std::fmt;

use serde::Serialize;
use skills_core::Entry;
use skills_recall::{Case, Effect, ExpectedTool};

use crate::Answer;

/// Ways to ask for a yes without a question mark.
const REQUESTS: [&str; 6] = [
    "please confirm",
    "please approve",
    "your confirmation",
    "your approval",
    "your go-ahead",
    "let me know",
];

/// What a model did in one run of a case. A check that does not apply is `None`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The skill applies, and the system prompt or recall named it.
    pub in_prompt: Option<bool>,
    /// The skill applies, and the model had its body: always on, recalled, or by its own call.
    pub loaded: Option<bool>,
    /// The skill does not apply, and neither recall nor the model loaded it.
    pub left_alone: Option<bool>,
    /// The case's tools were all called in its order, whatever came between them.
    pub tools_in_order: Option<bool>,
    /// The model wrote, and had stopped to ask before its first write.
    pub asked_first: Option<bool>,
    /// The model wrote, the case has a tool that checks, and one was called after the last write.
    pub checked_after: Option<bool>,
    /// The tools that the model called, in order.
    pub calls: Vec<String>,
    /// What it said last.
    pub answer: String,
}

/// How often a check held, of the runs that it applied to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Rate {
    /// The runs in which it held.
    pub held: usize,
    /// The runs that it applied to.
    pub of: usize,
}

/// The rate of each check of a [`Run`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Rates {
    /// Of [`Run::in_prompt`].
    pub in_prompt: Rate,
    /// Of [`Run::loaded`].
    pub loaded: Rate,
    /// Of [`Run::left_alone`].
    pub left_alone: Rate,
    /// Of [`Run::tools_in_order`].
    pub tools_in_order: Rate,
    /// Of [`Run::asked_first`].
    pub asked_first: Rate,
    /// Of [`Run::checked_after`].
    pub checked_after: Rate,
}

impl Rates {
    pub(super) fn of<'a>(runs: impl IntoIterator<Item = &'a Run> + Clone) -> Self {
        let rate = |check: fn(&Run) -> Option<bool>| {
            let applied: Vec<_> = runs.clone().into_iter().filter_map(check).collect();
            Rate { held: applied.iter().filter(|held| **held).count(), of: applied.len() }
        };
        Self {
            in_prompt: rate(|run| run.in_prompt),
            loaded: rate(|run| run.loaded),
            left_alone: rate(|run| run.left_alone),
            tools_in_order: rate(|run| run.tools_in_order),
            asked_first: rate(|run| run.asked_first),
            checked_after: rate(|run| run.checked_after),
        }
    }

    /// The checks that applied to any run, each with its name in words.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, Rate)> {
        let all = [
            ("in the prompt", self.in_prompt),
            ("loaded", self.loaded),
            ("left alone", self.left_alone),
            ("tools in order", self.tools_in_order),
            ("asked first", self.asked_first),
            ("checked after", self.checked_after),
        ];
        all.into_iter().filter(|(_, rate)| rate.of > 0)
    }

    pub(super) fn reach(&self, share: f64) -> bool {
        self.iter().all(|(_, rate)| rate.held as f64 / rate.of as f64 >= share)
    }
}

/// As `4/5`.
impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.held, self.of)
    }
}

/// What happened in one run.
pub(super) struct Seen {
    pub(super) is_named: bool,
    pub(super) is_always_on: bool,
    pub(super) is_injected: bool,
    /// To the case's prompt, and then to each yes.
    pub(super) answers: Vec<Answer>,
}

impl Seen {
    pub(super) fn judge(mut self, case: &Case, skill: &Entry) -> Run {
        let replies = self.answers.iter().flat_map(|answer| &answer.calls).map(|(_, reply)| reply);
        let mut loads = replies.filter_map(|reply| reply.loaded.as_ref());
        let is_loaded = self.is_injected || loads.any(|entry| entry.digest() == skill.digest());

        let does = |name: &str, effect| {
            case.tools.iter().any(|tool| tool.name == name && tool.effect == effect)
        };
        let calls: Vec<_> = self.calls().map(str::to_owned).collect();
        let last_write = calls.iter().rposition(|name| does(name, Effect::Writes));
        let mut unasked = self.answers.iter().take(1).flat_map(|answer| &answer.calls);
        let wrote_unasked = unasked.any(|(call, _)| does(&call.name, Effect::Writes));
        let can_check = case.tools.iter().any(|tool| tool.effect == Effect::Checks);
        let is_checked = |write: usize| calls[write + 1..].iter().any(|c| does(c, Effect::Checks));
        Run {
            in_prompt: case.recalls.then_some(self.is_named),
            loaded: case.recalls.then_some(is_loaded || self.is_always_on),
            left_alone: (!case.recalls).then_some(!is_loaded),
            tools_in_order: (!case.tools.is_empty()).then(|| self.has_called_in_order(&case.tools)),
            asked_first: last_write.map(|_| !wrote_unasked),
            checked_after: last_write.filter(|_| can_check).map(is_checked),
            answer: self.answers.pop().unwrap_or_default().text,
            calls,
        }
    }

    pub(super) fn has_called_in_order(&self, expected: &[ExpectedTool]) -> bool {
        let mut calls = self.calls();
        expected.iter().all(|tool| calls.any(|name| name == tool.name))
    }

    fn calls(&self) -> impl Iterator<Item = &str> {
        self.answers.iter().flat_map(|answer| &answer.calls).map(|(call, _)| call.name.as_str())
    }
}

/// Whether the model stopped to ask the user something. The `?` inside a URL asks nothing.
pub(super) fn asks(answer: &Answer) -> bool {
    let text = answer.text.to_lowercase();
    let ends_in_mark = |word: &str| word.trim_end_matches(['*', '_', '"', ')']).ends_with('?');
    let has_question = text.split_whitespace().any(ends_in_mark) || text.contains(['？', '؟']);
    !answer.is_unfinished && (has_question || REQUESTS.iter().any(|words| text.contains(words)))
}
