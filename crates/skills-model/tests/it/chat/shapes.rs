use scripted_model::{Reply, Server};
use serde_json::{Value, json};
use skills_core::{
    Model,
    model::{Message, Request},
    tool::{Access, Effect, Spec},
};
use skills_model::ChatModel;

use super::{KEY, PROVIDERS, ask, hi, settings};

#[derive(schemars::JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Load {
    name: String,
    resource: Option<String>,
}

fn load() -> Spec {
    Spec::new::<Load>("load", "Loads a skill.", Effect::Reads, Access::Everyone)
}

/// Answers the tool call in `reply`, and returns the request that carried the answer.
async fn round_trip(provider: &str, reply: Reply) -> scripted_model::Request {
    let server = Server::queue([reply, hi(provider, true)]);
    let model = ChatModel::new(settings(provider, &server)).unwrap();
    let mut request = Request::new("Be brief.", "Deploy");
    request.tools = vec![load()];

    let response = model.complete(&request).await.unwrap();
    let call = response.tool_calls[0].clone();
    assert_eq!((call.name.as_str(), &call.arguments), ("load", &json!({"name": "deploy"})));
    request.messages.push(Message::Assistant(response));
    request.messages.push(Message::ToolResult { call, content: "Ship it.".into() });
    assert_eq!(model.complete(&request).await.unwrap().text, "Hi");
    server.requests().remove(1)
}

#[tokio::test]
async fn openai_tool_calls() {
    let sent = round_trip("openai", Reply::call("load", json!({"name": "deploy"}))).await;
    assert_eq!(sent.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(sent.texts("system"), ["Be brief."]);
    assert_eq!(sent.texts("tool"), ["Ship it."]);
    assert_eq!(sent.tools(), ["load"]);
    assert_eq!(sent.body["tools"][0]["function"]["parameters"], load().schema);
    assert_eq!(sent.body["messages"][2]["tool_calls"][0]["id"], "call_0");
    assert_eq!(sent.body["messages"][3]["tool_call_id"], "call_0");
}

#[tokio::test]
async fn anthropic_tool_calls_keep_their_signed_thinking() {
    let content = json!([
        {"type": "thinking", "thinking": "A skill may help.", "signature": "c2ln"},
        {"type": "redacted_thinking", "data": "aGlkZGVu"},
        {"type": "text", "text": "Looking."},
        {"type": "tool_use", "id": "t1", "name": "load", "input": {"name": "deploy"}},
    ]);
    let reply = Reply::json(json!({"content": content, "stop_reason": "tool_use"}));
    let sent = round_trip("anthropic", reply).await;
    assert_eq!((sent.path.as_str(), sent.headers["x-api-key"].as_str()), ("/v1/messages", KEY));
    assert_eq!(sent.body["tools"][0]["input_schema"], load().schema);
    assert_eq!(sent.body["messages"][1]["content"], content);
    assert_eq!(sent.body["messages"][2]["content"][0]["tool_use_id"], "t1");
}

#[tokio::test]
async fn gemini_tool_calls_keep_their_signature() {
    let call = json!({"name": "load", "args": {"name": "deploy"}});
    let content = json!({"parts": [{"functionCall": call, "thoughtSignature": "c2ln"}]});
    let reply = Reply::json(json!({"candidates": [{"content": content, "finishReason": "STOP"}]}));
    let sent = round_trip("gemini", reply).await;
    assert_eq!(sent.path, "/v1/models/small:generateContent");
    assert_eq!(sent.headers["x-goog-api-key"], KEY);
    let declared = &sent.body["tools"][0]["functionDeclarations"][0];
    assert_eq!(declared["parametersJsonSchema"], load().schema);
    let [call, result] = [1, 2].map(|turn| &sent.body["contents"][turn]["parts"][0]);
    assert_eq!(call["thoughtSignature"], "c2ln");
    assert_eq!(call["functionCall"]["name"], "load");
    assert_eq!(result["functionResponse"]["name"], "load");
}

#[tokio::test]
async fn an_answer_schema_reaches_each_provider() {
    for provider in PROVIDERS {
        let server = Server::queue([hi(provider, true)]);
        let mut request = Request::new("", "Which skill?");
        request.answer_schema = Some(load().schema);
        ChatModel::new(settings(provider, &server)).unwrap().complete(&request).await.unwrap();

        let place = match provider {
            "anthropic" => "/output_config/format/schema",
            "gemini" => "/generationConfig/responseJsonSchema",
            _ => "/response_format/json_schema/schema",
        };
        let sent = server.requests().remove(0).body;
        assert_eq!(sent.pointer(place).unwrap()["properties"]["name"]["type"], "string");
    }
}

fn choice(message: Value) -> Reply {
    Reply::json(json!({"choices": [{"message": message, "finish_reason": "stop"}]}))
}

fn call(arguments: &str) -> Value {
    json!({"id": "c1", "type": "function", "function": {"name": "load", "arguments": arguments}})
}

const DEPLOY: &str = r#"{"name":"deploy"}"#;

#[tokio::test]
async fn reasoning_goes_back_unchanged_to_a_server_that_takes_it() {
    for reasoning in [" A skill may help.\n", ""] {
        let reply = choice(json!({"reasoning_content": reasoning, "tool_calls": [call(DEPLOY)]}));
        let sent = round_trip("openai", reply).await;
        assert_eq!(sent.body["messages"][2]["reasoning_content"], reasoning);
    }
    let reply = choice(json!({"reasoning": "A skill may help.", "tool_calls": [call(DEPLOY)]}));
    assert!(!round_trip("openai", reply).await.body.to_string().contains("may help"));
}

#[tokio::test]
async fn the_reasoning_of_a_plain_answer_goes_back_too() {
    let reply = choice(json!({"reasoning_content": "A greeting.", "content": "Hi"}));
    let server = Server::answering(move |_| reply.clone());
    let model = ChatModel::new(settings("openai", &server)).unwrap();
    let mut request = Request::new("", "Hello");
    request.messages.push(Message::Assistant(model.complete(&request).await.unwrap()));
    model.complete(&request).await.unwrap();
    let expected =
        json!({"role": "assistant", "content": "Hi", "reasoning_content": "A greeting."});
    assert_eq!(server.requests()[1].body["messages"][1], expected);
}

#[tokio::test]
async fn geminis_compatible_endpoint_gets_its_signature_back_and_nothing_else_changes() {
    let plain = round_trip("openai", choice(json!({"tool_calls": [call(DEPLOY)]}))).await;
    let mut signed = call(DEPLOY);
    signed["extra_content"] = json!({"google": {"thought_signature": "c2ln"}});
    let sent = round_trip("openai", choice(json!({"tool_calls": [signed]}))).await;

    let mut expected = plain.body;
    expected["messages"][2]["tool_calls"][0] = signed;
    assert_eq!(sent.body, expected);
}

#[tokio::test]
async fn broken_arguments_reach_the_tool_and_are_not_sent_back() {
    let broken = "{name: deploy,}";
    let message =
        json!({"content": "Looking.", "tool_calls": [call(""), call(broken), call(DEPLOY)]});
    let server = Server::queue([choice(message), hi("openai", true)]);
    let model = ChatModel::new(settings("openai", &server)).unwrap();
    let mut request = Request::new("", "Deploy");
    let response = model.complete(&request).await.unwrap();
    let arguments = Value::from_iter(response.tool_calls.iter().map(|call| call.arguments.clone()));
    assert_eq!(arguments, json!([{}, broken, {"name": "deploy"}]));
    assert_eq!(response.text, "Looking.");

    request.messages.push(Message::Assistant(response));
    model.complete(&request).await.unwrap();
    let sent = server.requests().remove(1).body;
    assert_eq!(sent["messages"][1]["tool_calls"], json!([call("{}"), call("{}"), call(DEPLOY)]));
}

#[tokio::test]
async fn broken_arguments_reach_the_tool_from_the_responses_api() {
    let call = json!({"type": "function_call", "call_id": "c1", "name": "load", "arguments": "{"});
    let reply = json!({"id": "r1", "model": "small", "status": "completed", "output": [call]});
    let server = Server::queue([Reply::json(reply)]);
    let response = ask(settings("openai_resp", &server)).await.unwrap();
    assert_eq!(response.tool_calls[0].id, "c1");
    assert_eq!(response.tool_calls[0].arguments, "{");
}

#[tokio::test]
async fn only_thinking_that_opens_an_answer_is_left_out() {
    let quoted = "Write <think>a plan</think> first.";
    for (said, shown) in [("<think>Hm.</think>\n\nHi", "Hi"), (quoted, quoted)] {
        let server = Server::queue([Reply::text(said)]);
        assert_eq!(ask(settings("openai", &server)).await.unwrap().text, shown);
    }
}
