//! What `genai` loses of OpenAI's two shapes, Chat Completions and Responses, read from the reply
//! as it came.

use genai::chat::ContentPart;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skills_core::model::{Message, Request, Response, ToolCall};

/// What Gemini's compatible endpoint signs a call with. It is kept among the call's signatures.
#[derive(Serialize, Deserialize)]
struct Extra {
    extra_content: Value,
}

/// The model's words, if it declined to answer.
pub(super) fn refusal(body: &Value) -> Option<&str> {
    let mut parts = items(&body["output"]).flat_map(|item| items(&item["content"]));
    let refusal = chosen(body)["refusal"].as_str();
    let refusal = refusal.or_else(|| parts.find_map(|part| part["refusal"].as_str()));
    refusal.filter(|refusal| !refusal.is_empty())
}

/// Reads a reply that `genai` gave up on, if it has tool calls. Arguments that are not JSON stay
/// text, which the tool refuses in words that let the model try again.
pub(super) fn with_broken_calls(body: &Value) -> Option<Response> {
    let mut response = Response::default();
    response.text += chosen(body)["content"].as_str().unwrap_or_default();
    for call in items(&chosen(body)["tool_calls"]) {
        response.tool_calls.push(tool_call(&call["id"], &call["function"])?);
    }
    for item in items(&body["output"]) {
        if item["type"] == "function_call" {
            response.tool_calls.push(tool_call(&item["call_id"], item)?);
        } else if item["type"] == "message" {
            response.text.extend(items(&item["content"]).filter_map(|part| part["text"].as_str()));
        }
    }
    let first = response.tool_calls.first_mut()?;
    for detail in items(&chosen(body)["reasoning_details"]) {
        let part = ContentPart::from_custom(detail.clone(), None);
        first.signatures.extend(serde_json::to_string(&part));
    }
    Some(response)
}

fn tool_call(id: &Value, function: &Value) -> Option<ToolCall> {
    let arguments = match &function["arguments"] {
        Value::Null => json!({}),
        Value::String(text) if text.trim().is_empty() => json!({}),
        Value::String(text) => serde_json::from_str(text).unwrap_or_else(|_| json!(text)),
        other => other.clone(),
    };
    Some(ToolCall::new(id.as_str()?, function["name"].as_str()?, arguments))
}

/// Adds to `response` what the provider will want back with it.
pub(super) fn keep_reasoning(body: &Value, response: &mut Response) {
    // Only a server that sends this field takes it back. Those that call it `reasoning` may not.
    if let Some(reasoning) = chosen(body)["reasoning_content"].as_str() {
        let part = ContentPart::ReasoningContent(reasoning.to_owned());
        let signatures = match response.tool_calls.first_mut() {
            Some(call) => &mut call.signatures,
            None => &mut response.signatures,
        };
        signatures.extend(serde_json::to_string(&part));
    }
    for (call, sent) in response.tool_calls.iter_mut().zip(items(&chosen(body)["tool_calls"])) {
        if let Ok(extra) = Extra::deserialize(sent) {
            call.signatures.extend(serde_json::to_string(&extra));
        }
    }
}

/// The conversation in the shape of Chat Completions, if a call in it has an [`Extra`]. `genai`
/// has no way to send one.
pub(super) fn messages_with_extras(request: &Request) -> Option<Value> {
    let has_extra = |message: &Message| match message {
        Message::Assistant(response) => response.tool_calls.iter().any(|c| extra(c).is_some()),
        _ => false,
    };
    if !request.messages.iter().any(has_extra) {
        return None;
    }
    let mut messages = Vec::new();
    if !request.system.is_empty() {
        messages.push(json!({"role": "system", "content": request.system}));
    }
    for message in &request.messages {
        match message {
            Message::User(text) => messages.push(json!({"role": "user", "content": text})),
            Message::Assistant(response) => messages.extend(assistant(response)),
            Message::ToolResult { call, content } => {
                messages.push(json!({"role": "tool", "tool_call_id": call.id, "content": content}));
            }
            _ => {}
        }
    }
    Some(messages.into())
}

fn assistant(response: &Response) -> Option<Value> {
    let mut message = json!({"role": "assistant", "content": response.text});
    if response.tool_calls.is_empty() {
        return (!response.text.trim().is_empty()).then_some(message);
    }
    let mut calls = Vec::new();
    for call in &response.tool_calls {
        let arguments = sendable_arguments(call).to_string();
        let function = json!({"name": call.name, "arguments": arguments});
        let mut sent = json!({"id": call.id, "type": "function", "function": function});
        if let Some(extra) = extra(call) {
            sent["extra_content"] = extra.extra_content;
        }
        calls.push(sent);
    }
    message["tool_calls"] = calls.into();
    Some(message)
}

/// Servers refuse a whole conversation in which a call's arguments are not an object.
pub(super) fn sendable_arguments(call: &ToolCall) -> Value {
    if call.arguments.is_object() { call.arguments.clone() } else { json!({}) }
}

fn extra(call: &ToolCall) -> Option<Extra> {
    call.signatures.iter().find_map(|signature| serde_json::from_str(signature).ok())
}

fn chosen(body: &Value) -> &Value {
    &body["choices"][0]["message"]
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
