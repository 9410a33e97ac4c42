//! The writing tools.

mod files;
mod lists;
mod skills;

use std::sync::Arc;

use skills_core::{
    BoxError, Change, Origin, Tool, text,
    tool::{Context, Reply},
};

use crate::{
    Action, Call, Consent, Decision, Error, Outcome, Registry, draft::Request, error::Result,
};

/// Sends what a tool asks for down the write path, with whom to ask for consent.
#[derive(Clone)]
struct ToolWriter {
    registry: Registry,
    consent: Option<Arc<dyn Consent>>,
}

impl Registry {
    /// The writing tools. They ask `consent`, or with none, leave proposals. They are cheap to
    /// make, so a server can make them for each request.
    ///
    /// `skill_save` and `skill_set` are among them, for the profiles that offer those instead.
    pub fn tools(&self, consent: Option<Arc<dyn Consent>>) -> Vec<Arc<dyn Tool>> {
        let writer = ToolWriter { registry: self.clone(), consent };
        vec![
            Arc::new(skills::Create(writer.clone())),
            Arc::new(skills::Update(writer.clone())),
            Arc::new(files::Edit(writer.clone())),
            Arc::new(files::WriteFile(writer.clone())),
            Arc::new(files::RemoveFile(writer.clone())),
            Arc::new(skills::Delete(writer.clone())),
            Arc::new(lists::Link(writer.clone())),
            Arc::new(lists::Unlink(writer.clone())),
            Arc::new(lists::SetGroup(writer.clone())),
            Arc::new(lists::DeleteGroup(writer.clone())),
            Arc::new(lists::CreateAgent(writer.clone())),
            Arc::new(lists::Carry(writer.clone())),
            Arc::new(skills::Save(writer.clone())),
            Arc::new(skills::Set(writer)),
        ]
    }

    /// Gives a person's answer to proposal `id`, and tells the model what came of it: for a host
    /// that can only ask once the tool call has ended.
    pub async fn answer(
        &self,
        call: Call<'_>,
        id: i64,
        decision: Decision,
    ) -> Result<Reply, BoxError> {
        reply(match decision {
            Decision::Approve => self.approve(call, id).await,
            Decision::Reject(reason) => {
                let rejected = self.reject(call, id, reason.as_deref()).await;
                rejected.map(|()| Outcome::Rejected { reason })
            }
            Decision::Defer => {
                let proposal = self.proposal(id).await;
                proposal.map(|proposal| Outcome::Proposed { id, summary: proposal.change.summary })
            }
        })
    }

    /// What remains when the skills addon is off: an `agent_create` with no `skills` field.
    pub fn tools_without_skills(&self, consent: Option<Arc<dyn Consent>>) -> Vec<Arc<dyn Tool>> {
        vec![Arc::new(lists::CreateBareAgent(ToolWriter { registry: self.clone(), consent }))]
    }
}

impl ToolWriter {
    async fn perform(&self, context: Context<'_>, tool: &str, action: Action) -> Result<Outcome> {
        self.write(context, terms(tool), Request::Action(action)).await
    }

    async fn write(
        &self,
        context: Context<'_>,
        terms: Change,
        request: Request,
    ) -> Result<Outcome> {
        let call = Call { consent: self.consent.as_deref(), ..context.into() };
        self.registry.write(call, terms, request).await
    }
}

const MAX_REASON_CHARS: usize = 300;

/// The terms of a call that may say why it was made. Those are the model's words, and say so.
fn reasoned(tool: &str, reason: Option<&str>) -> Change {
    let mut terms = terms(tool);
    if let Some(reason) = reason.map(str::trim).filter(|reason| !reason.is_empty()) {
        let reason = text::shorten(reason, MAX_REASON_CHARS);
        terms.reason = format!("The model called {tool}, and said: \"{reason}\"");
    }
    terms
}

fn terms(tool: &str) -> Change {
    Change::new(Origin::Tool, format!("The model called {tool}."), Vec::new())
}

/// Tells the model what happened. It is never told how a proposal gets approved.
fn reply(outcome: Result<Outcome>) -> Result<Reply, BoxError> {
    Ok(match outcome {
        Ok(Outcome::Applied { summary, .. }) => Reply::ok(format!("Done: {summary}.")),
        Ok(Outcome::Unchanged) => Reply::ok("Nothing changed: it was already so."),
        Ok(Outcome::Proposed { id, summary }) => {
            let mut reply = Reply::ok(format!(
                "Not applied yet: {summary} waits for the owner's consent, as proposal {id}. \
                 Tell them so and carry on; do not send it again."
            ));
            reply.proposal = Some(id);
            reply
        }
        Ok(Outcome::Rejected { reason }) => Reply::refused(match reason {
            Some(reason) => format!("The owner refused the change, and said: {reason}"),
            None => "The owner refused the change, and gave no reason.".to_owned(),
        }),
        Err(Error::Refused(cause)) => Reply::refused(cause),
        Err(error) => return Err(error.into()),
    })
}

/// Declares a writing tool. Its description is the Markdown file of its name.
macro_rules! tool {
    ($tool:ident, $name:literal, $effect:ident, |$writer:ident, $context:ident, $arguments:tt: $type:ty| $run:expr) => {
        pub(super) struct $tool(pub(super) super::ToolWriter);

        #[skills_core::async_trait]
        impl skills_core::tool::TypedTool for $tool {
            type Arguments = $type;
            const NAME: &'static str = $name;
            const DESCRIPTION: &'static str = include_str!(concat!($name, ".md"));
            const EFFECT: skills_core::tool::Effect = skills_core::tool::Effect::$effect;
            const ACCESS: skills_core::tool::Access = skills_core::tool::Access::Writers;

            async fn run(
                &self,
                $context: skills_core::tool::Context<'_>,
                $arguments: $type,
            ) -> Result<skills_core::tool::Reply, skills_core::BoxError> {
                let $writer = &self.0;
                $run
            }
        }
    };
}
use tool;
