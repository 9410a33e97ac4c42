//! What `review` shows of the trigger tests that proposals would break.

use std::collections::HashMap;

use serde_json::{Value, json};
use skillbook::{
    Skillbook,
    skills_recall::Outcome,
    skills_registry::{Proposal, Question},
};
use skills_core::text::{one_line, shorten};

use crate::output;

/// The tests that would break, by the proposal's id.
pub(super) struct Trial(HashMap<i64, Vec<Outcome>>);

impl Trial {
    /// Tests that cannot be run are no reason to withhold the proposals.
    pub(super) async fn of(book: &Skillbook, proposals: &[Proposal]) -> Self {
        Self(book.changes().broken_tests(proposals).await.unwrap_or_else(|error| {
            output::warning(&format!("the trigger tests could not be run: {error}"));
            HashMap::new()
        }))
    }

    /// Gives each proposal's document its `broken_tests`.
    pub(super) fn add_to(&self, documents: &mut [Value]) {
        for document in documents {
            document["broken_tests"] = json!(document["id"].as_i64().map(|id| self.broken(id)));
        }
    }

    /// The question, with a warning for each test that the proposal would break.
    pub(super) fn warning_in(&self, mut question: Question, proposal: &Proposal) -> Question {
        for Outcome { case, .. } in self.broken(proposal.change.id) {
            let would = if case.recalls { "would no longer" } else { "would now" };
            question.warnings.push(one_line(&format!(
                "it breaks a trigger test: {:?} {would} recall {}",
                shorten(&case.prompt, 200),
                case.skill
            )));
        }
        question
    }

    fn broken(&self, id: i64) -> &[Outcome] {
        self.0.get(&id).map_or(&[], Vec::as_slice)
    }
}
