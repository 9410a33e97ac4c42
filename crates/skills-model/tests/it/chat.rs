//! The chat model against a server on loopback.

mod failures;
mod settings;
mod shapes;

use std::time::Duration;

use scripted_model::{Reply, Server};
use serde_json::json;
use skills_core::{
    Model,
    model::{Request, Response},
};
use skills_model::{ChatError, ChatModel, ChatSettings};

const KEY: &str = "plain-words-as-a-key";
const PROVIDERS: [&str; 4] = ["openai", "anthropic", "gemini", "ollama"];

fn settings(provider: &str, server: &Server) -> ChatSettings {
    let settings = ChatSettings::new(format!("{provider}::small"));
    settings.base_url(server.url()).key(KEY).retries(2, Duration::ZERO)
}

async fn ask(settings: ChatSettings) -> Result<Response, ChatError> {
    let answer = ChatModel::new(settings)?.complete(&Request::new("Be brief.", "Hello")).await;
    answer.map_err(|error| *error.downcast().unwrap())
}

/// A reply in the provider's shape that says "Hi", and is whole or cut off.
fn hi(provider: &str, whole: bool) -> Reply {
    match provider {
        "anthropic" => Reply::json(json!({
            "content": [{"type": "text", "text": "Hi"}],
            "stop_reason": if whole { "end_turn" } else { "max_tokens" },
        })),
        "gemini" => Reply::json(json!({"candidates": [{
            "content": {"role": "model", "parts": [{"text": "Hi"}]},
            "finishReason": if whole { "STOP" } else { "MAX_TOKENS" },
        }]})),
        _ if whole => Reply::text("Hi"),
        _ => Reply::cut_off("Hi"),
    }
}
