use scripted_model::{Reply, Server};
use skills_model::{ChatModel, ChatSettings};

use super::{PROVIDERS, ask, hi};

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

#[tokio::test]
async fn a_name_is_sent_whole_however_it_ends() {
    for provider in PROVIDERS.into_iter().chain(["deepseek", "mistral", "openai_resp"]) {
        let server = Server::answering(|_| Reply::error(400, "only the request matters"));
        let names = ["plain", "qwen3-max", "mistral-medium", "o3-high", "a-low", "a-none"];
        for name in names {
            let settings = ChatSettings::new(format!("{provider}::{name}"));
            ask(settings.base_url(server.url())).await.unwrap_err();
        }
        let requests = server.requests();
        for (request, name) in requests.iter().zip(names) {
            // Nothing else differs from the request for a plain name, such as an effort.
            let plain = &requests[0];
            assert_eq!(request.path, plain.path.replace("plain", name));
            assert_eq!(request.body.to_string(), plain.body.to_string().replace("plain", name));
        }
        assert_eq!(requests.len(), names.len());
    }
}

#[tokio::test]
async fn a_base_url_may_leave_out_the_version_as_the_providers_own_clients_do() {
    for (provider, base, path) in [
        ("anthropic", "", "/v1/messages"),
        ("anthropic", "/v1/", "/v1/messages"),
        ("anthropic", "/v1/messages", "/v1/messages"),
        ("anthropic", "/v1/gateway/anthropic", "/v1/gateway/anthropic/v1/messages"),
        ("gemini", "", "/v1beta/models/small:generateContent"),
        ("gemini", "/v1alpha", "/v1alpha/models/small:generateContent"),
    ] {
        let server = Server::queue([hi(provider, true)]);
        let url = server.url().replace("/v1", base);
        ask(ChatSettings::new(format!("{provider}::small")).base_url(url)).await.unwrap();
        assert_eq!(server.requests()[0].path, path);
    }
}
