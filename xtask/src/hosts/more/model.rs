//! A mock of the Gemini API and of streamed chat completions.

use std::sync::mpsc::{self, Sender};

use scripted_model::{Reply, Request, Server};
use serde_json::{Value, json};

use super::Call;

/// A model that makes each call that it is sent, and otherwise says a last word.
pub(super) fn start() -> (Server, Sender<Call>) {
    let (script, calls) = mpsc::channel();
    let mut count = 0;
    let server = Server::answering(move |request| {
        count += 1;
        // A request without tools is for a title or a summary.
        let call = request.body["tools"].get(0).and_then(|_| calls.try_recv().ok());
        if request.body["contents"].is_array() {
            gemini(request, call)
        } else if request.body["messages"].is_array() {
            chat(request, call, count)
        } else {
            Reply::error(404, "only the model is here")
        }
    });
    (server, script)
}

fn gemini(request: &Request, call: Option<Call>) -> Reply {
    let part = match call {
        Some((name, arguments)) => json!({"functionCall": {"name": name, "args": arguments}}),
        None => json!({"text": "Done."}),
    };
    let candidate = json!({"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"});
    let response = json!({"candidates": [candidate]});
    if request.path.contains("stream") { stream(&response) } else { Reply::json(response) }
}

fn chat(request: &Request, call: Option<Call>, count: usize) -> Reply {
    if request.body["stream"] != true {
        return Reply::text("Done.");
    }
    let (delta, reason) = match call {
        Some((name, arguments)) => {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            let id = format!("call_{count}");
            let call = json!({"index": 0, "id": id, "type": "function", "function": function});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
        None => (json!({"role": "assistant", "content": "Done."}), "stop"),
    };
    stream(&json!({
        "id": "mock",
        "object": "chat.completion.chunk",
        "created": 0,
        "model": "mock",
        "choices": [{"index": 0, "delta": delta, "finish_reason": reason}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }))
}

/// A stream of one server-sent event, which has no name.
fn stream(event: &Value) -> Reply {
    Reply::raw(format!("data: {event}\n\n")).header("content-type", "text/event-stream")
}
