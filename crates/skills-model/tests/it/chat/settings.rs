use scripted_model::{Reply, Server};
use skills_model::{ChatModel, ChatSettings};

use super::ask;

#[test]
fn a_provider_has_a_usual_key_variable_but_a_url_has_none() {
    let variable = |name| ChatSettings::new(name).key_variable();
    assert_eq!(variable("gpt-4o-mini"), Some("OPENAI_API_KEY"));
    assert_eq!(variable("claude-haiku-4-5"), Some("ANTHROPIC_API_KEY"));
    assert_eq!(variable("gemini-2.5-flash"), Some("GEMINI_API_KEY"));
    assert_eq!(variable("qwen3:8b"), None);
    assert_eq!(ChatSettings::new("gpt-4o").base_url("http://localhost/v1").key_variable(), None);
}

#[test]
fn settings_that_cannot_work_are_refused_with_a_remedy() {
    let refusal = |settings| ChatModel::new(settings).unwrap_err().to_string();
    let claude = ChatSettings::new("claude-haiku-4-5");
    assert_eq!(
        refusal(claude.clone().key(" \n")),
        "model \"claude-haiku-4-5\": no API key; set ANTHROPIC_API_KEY"
    );
    assert!(refusal(claude.clone().key("one\ntwo")).ends_with("copy it again"));
    assert!(refusal(claude.base_url("localhost:8080")).contains("write it like http://"));
    assert!(refusal(ChatSettings::new("antropic::x")).contains("no provider \"antropic\""));
    assert!(refusal(ChatSettings::new("")).contains("the name is empty"));
}

#[tokio::test]
async fn a_base_url_is_openai_compatible_however_it_ends() {
    let server = Server::answering(|_| Reply::text("Hi"));
    for end in ["", "/", "/chat/completions"] {
        ask(ChatSettings::new("claude-haiku-4-5").base_url(server.url() + end)).await.unwrap();
    }
    let host = server.url().replace("/v1", "");
    ask(ChatSettings::new("ollama::claude-haiku-4-5").base_url(host)).await.unwrap();
    for request in server.requests() {
        assert_eq!(request.path, "/v1/chat/completions");
        assert_eq!(request.body["model"], "claude-haiku-4-5");
    }
}
