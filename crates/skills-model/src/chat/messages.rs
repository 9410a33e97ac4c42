//! Our conversation in `genai`'s terms, and back.
//!
//! Schemas go as they are: tools are not declared strict, Gemini gets them in the fields that take
//! plain JSON Schema, and `genai` fits an answer's schema to each provider.

use genai::chat::{
    self, ChatMessage, ChatRequest, ChatResponse, ContentPart, MessageContent, StopReason, Tool,
    ToolResponse,
};
use serde_json::Value;
use skills_core::model::{Message, Request, Response, ToolCall};

use super::{ChatFailure, ChatSettings, error, openai};

pub(super) fn request(request: &Request) -> ChatRequest {
    let mut chat = ChatRequest::new(request.messages.iter().filter_map(message).collect());
    if !request.system.is_empty() {
        chat = chat.with_system(&request.system);
    }
    for spec in &request.tools {
        let mut schema = spec.schema.clone();
        if let Some(schema) = schema.as_object_mut() {
            // OpenAI refuses an object with no `properties`, as of a tool with no arguments.
            schema.entry("properties").or_insert_with(|| Value::Object(Default::default()));
        }
        let tool = Tool::new(spec.name.as_str()).with_description(&spec.description);
        chat = chat.append_tool(tool.with_schema(schema));
    }
    chat
}

fn message(message: &Message) -> Option<ChatMessage> {
    match message {
        Message::User(text) => Some(ChatMessage::user(text.as_str())),
        Message::Assistant(response) => assistant(response),
        Message::ToolResult { call, content } => {
            Some(ToolResponse::new(&call.id, content).with_fn_name(&call.name).into())
        }
        _ => None,
    }
}

/// `None` for an answer that said nothing, which providers refuse to take back.
fn assistant(response: &Response) -> Option<ChatMessage> {
    let mut parts = Vec::new();
    if !response.text.trim().is_empty() {
        parts.extend(signed_parts(&response.signatures));
        parts.push(ContentPart::from_text(&response.text));
    }
    for call in &response.tool_calls {
        parts.extend(signed_parts(&call.signatures));
        parts.push(ContentPart::ToolCall(chat::ToolCall {
            call_id: call.id.clone(),
            fn_name: call.name.clone(),
            fn_arguments: openai::sendable_arguments(call),
            thought_signatures: None,
        }));
    }
    (!parts.is_empty()).then(|| ChatMessage::assistant(MessageContent::from_parts(parts)))
}

fn signed_parts(signatures: &[String]) -> impl Iterator<Item = ContentPart> {
    signatures.iter().filter_map(|part| serde_json::from_str(part).ok())
}

/// The answer in a reply whose only fault is the model's own: the arguments of a call.
pub(super) fn salvage(error: &genai::Error) -> Option<Response> {
    let genai::Error::ChatResponseGeneration { response_body: body, .. } = error else {
        return None;
    };
    if error::is_cut_off(body) {
        return None;
    }
    let mut response = openai::with_broken_calls(body)?;
    response.text = without_thinking(&response.text).to_owned();
    openai::keep_reasoning(body, &mut response);
    Some(response)
}

/// Some servers leave a model's thinking at the start of its answer. Further on, the same tags
/// are part of what it says.
fn without_thinking(text: &str) -> &str {
    let thinking = text.trim_start().strip_prefix("<think>");
    match thinking.and_then(|thinking| thinking.split_once("</think>")) {
        Some((_, answer)) => answer.trim_start(),
        None => text,
    }
}

pub(super) fn response(
    reply: ChatResponse,
    settings: &ChatSettings,
) -> Result<Response, ChatFailure> {
    let mut response = Response::default();
    // The signed reasoning that leads up to a call must come back with it, unchanged.
    let mut reasoning = Vec::new();
    for part in reply.content {
        match part {
            ContentPart::Text(text) => response.text += &text,
            ContentPart::ToolCall(call) => {
                let mut call = ToolCall::new(call.call_id, call.fn_name, call.fn_arguments);
                call.signatures = std::mem::take(&mut reasoning);
                response.tool_calls.push(call);
            }
            // `genai` cannot read back the model's name that it puts in such a part.
            ContentPart::Custom(part) => {
                reasoning.extend(serde_json::to_string(&ContentPart::from_custom(part.data, None)));
            }
            other => reasoning.extend(serde_json::to_string(&other)),
        }
    }

    response.text = without_thinking(&response.text).to_owned();
    let is_empty = response == Response::default();
    let body = reply.captured_raw_body.unwrap_or_default();
    if let Some(refusal) = openai::refusal(&body) {
        return Err(ChatFailure::Stopped(settings.quote(refusal)));
    }
    openai::keep_reasoning(&body, &mut response);
    match reply.stop_reason {
        Some(StopReason::MaxTokens(_)) => Err(ChatFailure::CutOff),
        Some(StopReason::ContentFilter(reason)) => Err(ChatFailure::Stopped(reason)),
        // Compatible servers have their own words for a normal end.
        Some(StopReason::Other(reason)) if is_empty || reason == "error" => {
            Err(ChatFailure::Stopped(settings.quote(&reason)))
        }
        None if is_empty => {
            let cause = error::complaint(&body).unwrap_or("it holds no answer");
            Err(ChatFailure::Malformed(settings.quote(cause)))
        }
        _ => Ok(response),
    }
}
