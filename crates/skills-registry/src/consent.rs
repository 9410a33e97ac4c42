//! How a host asks its user about a change.

use skills_core::{Origin, async_trait};

/// Asks a person about a change. No lock is held meanwhile, so it may take as long as they need.
#[async_trait]
pub trait Consent: Send + Sync {
    /// Shows the question, and waits for the answer.
    async fn ask(&self, question: &Question) -> Decision;
}

/// A change that needs a yes. Its texts hold no control characters but line ends and tabs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Question {
    /// Who drafted the change.
    pub origin: Origin,
    /// The agent (role) that asks, unless it is the default one.
    pub agent: Option<String>,
    /// What it does, such as `create deploy`.
    pub summary: String,
    /// Why.
    pub reason: String,
    /// What in it calls for a close look.
    pub warnings: Vec<String>,
    /// The exact change and its place, as a unified diff.
    pub diff: String,
}

/// A person's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// Apply it.
    Approve,
    /// Do not. The reason goes back to the model.
    Reject(Option<String>),
    /// No answer came, so it waits as a proposal.
    Defer,
}
