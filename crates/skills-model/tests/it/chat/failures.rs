use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use scripted_model::{Reply, Server};
use serde_json::json;
use skills_model::{ChatFailure, ChatModel};
use tracing::{Event, Metadata, Subscriber, field::Field, instrument::WithSubscriber, span};

use super::{KEY, PROVIDERS, ask, hi, settings};

/// What a provider that always gives `reply` fails with, and after how many requests.
async fn failure(provider: &str, reply: Reply) -> (ChatFailure, usize) {
    let server = Server::answering(move |_| reply.clone());
    let error = ask(settings(provider, &server)).await.unwrap_err();
    (error.failure().clone(), server.requests().len())
}

#[tokio::test]
async fn a_busy_or_broken_server_is_asked_again() {
    for provider in PROVIDERS {
        let good = hi(provider, true);
        for bad in [Reply::error(429, "busy"), Reply::error(500, "oops"), good.clone().dropped()] {
            let server = Server::queue([bad.clone(), bad, good.clone()]);
            assert_eq!(ask(settings(provider, &server)).await.unwrap().text, "Hi");
            assert_eq!(server.requests().len(), 3);
        }
    }
}

#[tokio::test]
async fn retries_end_and_a_refusal_gets_none() {
    for provider in PROVIDERS {
        for (status, requests) in [(429, 3), (500, 3), (400, 1), (401, 1), (404, 1)] {
            let expected = ChatFailure::Status { status, message: "no".into(), retry_after: None };
            assert_eq!(failure(provider, Reply::error(status, "no")).await, (expected, requests));
        }
    }
}

#[tokio::test]
async fn a_long_retry_after_is_reported_instead_of_waited_for() {
    for asked in ["3600", "Wed, 21 Oct 2026 08:28:00 GMT"] {
        let busy = Reply::error(429, "busy").header("date", "Wed, 21 Oct 2026 07:28:00 GMT");
        let (failure, requests) = failure("openai", busy.header("retry-after", asked)).await;
        assert_eq!(failure.to_string(), "status 429 (busy); try again in 3600 s");
        assert_eq!(requests, 1);
    }
}

#[tokio::test]
async fn geminis_wait_is_read_from_the_body() {
    let details = json!([{"violations": []}, {"retryDelay": "90.5s"}]);
    let error = json!({"error": {"message": "busy", "details": details}});
    for (provider, body) in [("gemini", error.clone()), ("openai", json!([error]))] {
        let (failure, requests) = failure(provider, Reply::json(body).status(429)).await;
        assert_eq!(failure.to_string(), "status 429 (busy); try again in 90 s");
        assert_eq!(requests, 1);
    }
}

#[tokio::test]
async fn an_account_without_credit_is_not_asked_again() {
    let reply = Reply::json(json!({"error": {"message": "no", "code": "insufficient_quota"}}));
    let expected = (ChatFailure::OutOfQuota("no".into()), 1);
    assert_eq!(failure("openai", reply.status(429)).await, expected);
}

#[tokio::test]
async fn a_refusal_is_told_in_the_models_words() {
    let message = json!({"content": null, "refusal": "I cannot."});
    let chat = json!({"choices": [{"message": message, "finish_reason": "stop"}]});
    let item = json!({"type": "message", "content": [{"type": "refusal", "refusal": "I cannot."}]});
    let responses = json!({"id": "r1", "model": "small", "status": "completed", "output": [item]});
    for (provider, body) in [("openai", chat), ("openai_resp", responses)] {
        let expected = ChatFailure::Stopped("I cannot.".into());
        assert_eq!(failure(provider, Reply::json(body)).await.0, expected);
    }
}

#[tokio::test]
async fn a_senseless_retry_after_is_ignored() {
    for asked in ["soon", "-5", "NaN", "1e400", ""] {
        let busy = Reply::error(503, "busy").header("retry-after", asked);
        assert_eq!(failure("openai", busy).await.1, 3, "{asked}");
    }
}

#[tokio::test]
async fn a_hang_times_out() {
    for provider in PROVIDERS {
        let server = Server::answering(|_| Reply::hang());
        let timeout = Duration::from_millis(20);
        let error = ask(settings(provider, &server).timeout(timeout)).await.unwrap_err();
        assert_eq!(error.failure(), &ChatFailure::TimedOut(timeout));
    }
}

#[tokio::test]
async fn a_cut_off_answer_is_an_error() {
    for provider in PROVIDERS {
        assert_eq!(failure(provider, hi(provider, false)).await, (ChatFailure::CutOff, 1));
    }
    let function = json!({"name": "load_skill", "arguments": "{\"name\": \"dep"});
    let message = json!({"tool_calls": [{"id": "1", "type": "function", "function": function}]});
    let reply = Reply::json(json!({"choices": [{"message": message, "finish_reason": "length"}]}));
    assert_eq!(failure("openai", reply).await.0, ChatFailure::CutOff);
}

#[tokio::test]
async fn a_filtered_answer_is_an_error() {
    let reply = Reply::json(json!({"promptFeedback": {"blockReason": "SAFETY"}}));
    assert_eq!(failure("gemini", reply).await.0, ChatFailure::Stopped("SAFETY".into()));
    let reply = Reply::json(json!({"content": [], "stop_reason": "refusal"}));
    assert_eq!(failure("anthropic", reply).await.0, ChatFailure::Stopped("refusal".into()));
}

#[tokio::test]
async fn bad_json_and_json_of_another_shape_are_errors() {
    for provider in PROVIDERS {
        for body in ["", "<html>", "{\"choices\": [", "{}", "[]", "null", "{\"error\": \"no\"}"] {
            let (failure, _) = failure(provider, Reply::raw(body)).await;
            assert!(matches!(failure, ChatFailure::Malformed(_)), "{provider} {body}: {failure}");
        }
    }
}

#[tokio::test]
async fn a_redirect_does_not_take_the_key_elsewhere() {
    let elsewhere = Server::queue([hi("anthropic", true)]);
    let moved = Reply::error(307, "moved").header("location", &elsewhere.url());
    assert!(matches!(failure("anthropic", moved).await.0, ChatFailure::Status { status: 307, .. }));
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn the_key_is_in_no_error_log_or_debug_output() {
    let echo = format!("bad key {KEY}\x1b[2J");
    let replies =
        [Reply::error(500, &echo), Reply::raw(echo.as_str()), Reply::json(json!({"error": echo}))];
    let log = Log::default();
    for (provider, reply) in PROVIDERS.iter().flat_map(|p| replies.clone().map(|r| (p, r))) {
        let server = Server::answering(move |_| reply.clone());
        let settings = settings(provider, &server).base_url(format!("{}/{KEY}", server.url()));
        let model = ChatModel::new(settings.clone()).unwrap();
        let error = ask(settings).with_subscriber(log.clone()).await.unwrap_err();
        let shown = format!("{error} {error:?} {model:?}");
        assert!(!shown.contains(KEY) && !shown.contains('\x1b'), "{shown}");
    }
    let log = log.0.lock().unwrap();
    assert!(log.contains("bad key [redacted]") && !log.contains(KEY), "{log}");
}

/// Every event at every level, as text.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<String>>);

impl Subscriber for Log {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }
    fn event(&self, event: &Event<'_>) {
        event.record(&mut |_: &Field, value: &dyn std::fmt::Debug| {
            *self.0.lock().unwrap() += &format!("{value:?}\n");
        });
    }
    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}
