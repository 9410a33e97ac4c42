//! Asks the client's user about a change.
//!
//! The change is a proposal before the question is put, so it outlasts a client that cancels,
//! fails or never answers.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use rmcp::{
    RoleServer,
    model::{
        CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
        InputRequest, InputRequiredResult, ProtocolVersion,
    },
    service::RequestContext,
};
use serde_json::json;
use skillbook::skills_registry::{Decision, Question};

use crate::known_clients;

const KEY: &str = "consent";

/// What came of putting a question.
pub(crate) enum Asked {
    Answered(Decision),
    /// The client is to ask its user, and then repeat the call.
    Later(InputRequiredResult),
}

/// The proposals that clients were asked about, by the state that their repeated calls will echo.
#[derive(Default)]
pub(crate) struct Questions(Mutex<HashMap<String, i64>>);

impl Questions {
    pub(crate) async fn ask(
        &self,
        proposal: i64,
        question: &Question,
        context: &RequestContext<RoleServer>,
    ) -> Asked {
        let Ok(form) = form(question) else { return Asked::Answered(Decision::Defer) };
        if context
            .protocol_version()
            .is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
        {
            let state = format!("proposal-{proposal}");
            self.open().insert(state.clone(), proposal);
            let requests = [(KEY.to_owned(), InputRequest::Elicitation(ElicitRequest::new(form)))];
            return Asked::Later(InputRequiredResult::new(Some(requests.into()), Some(state)));
        }
        let answer = context.ct.run_until_cancelled(context.peer.create_elicitation(form)).await;
        Asked::Answered(decision(answer.and_then(Result::ok), context))
    }

    /// The answer that a repeated call brings. It counts only for a question that was put, once.
    pub(crate) fn answer_in(
        &self,
        call: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Option<(i64, Decision)> {
        let proposal = self.open().remove(call.request_state.as_ref()?)?;
        let answer = call.input_responses.as_ref().and_then(|answers| answers.get(KEY));
        let answer = answer.and_then(|answer| serde_json::from_value(answer.clone()).ok());
        Some((proposal, decision(answer, context)))
    }

    fn open(&self) -> MutexGuard<'_, HashMap<String, i64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether the client can show a form. One that names no mode means forms.
pub(crate) fn can_ask(context: &RequestContext<RoleServer>) -> bool {
    let modes = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    modes.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

fn form(question: &Question) -> serde_json::Result<ElicitRequestParams> {
    let warnings: String =
        question.warnings.iter().map(|text| format!("Warning: {text}\n")).collect();
    let Question { summary, reason, diff, .. } = question;
    let message = format!("The agent wants to {summary}.\nReason: {reason}\n{warnings}\n{diff}");
    let requested_schema = serde_json::from_value(json!({"type": "object", "properties": {
        "approve": {"type": "boolean", "title": "Apply this change", "default": true},
        "reason": {"type": "string", "title": "If not, why not"},
    }}))?;
    Ok(ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema })
}

fn decision(answer: Option<ElicitResult>, context: &RequestContext<RoleServer>) -> Decision {
    let Some(ElicitResult { action, content, .. }) = answer else { return Decision::Defer };
    let content = content.unwrap_or_default();
    let reason = content["reason"].as_str().filter(|reason| !reason.trim().is_empty());
    let is_ticked = content["approve"].is_null() || content["approve"] == true;
    match action {
        ElicitationAction::Accept if is_ticked => Decision::Approve,
        // Nobody may have seen the question. A person can still refuse in the form itself.
        ElicitationAction::Decline
            if reason.is_none() && known_clients::declines_unasked(context) =>
        {
            Decision::Defer
        }
        ElicitationAction::Accept | ElicitationAction::Decline => {
            Decision::Reject(reason.map(str::to_owned))
        }
        _ => Decision::Defer,
    }
}
