//! A language model behind an HTTP API.

mod error;
mod failure;
mod messages;
mod name;
mod openai;
mod retry;
mod settings;

use genai::{
    Client, ServiceTarget,
    adapter::AdapterKind,
    chat::{ChatOptions, JsonSpec},
};
use serde_json::Map;
use skills_core::{
    BoxError, Model, async_trait,
    model::{Request, Response},
};
use tracing::{instrument::WithSubscriber, subscriber::NoSubscriber};

use crate::http;
pub use error::ChatError;
pub use failure::ChatFailure;
pub use settings::ChatSettings;
use settings::Route;

/// A hosted or local language model. Its errors are [`ChatError`]s.
#[derive(Clone)]
pub struct ChatModel {
    settings: ChatSettings,
    client: Client,
    route: Route,
}

impl ChatModel {
    /// Checks the settings. Nothing is sent until the first question.
    ///
    /// Installs `ring` as the process's `rustls` provider, unless there is one already.
    pub fn new(settings: ChatSettings) -> Result<Self, ChatError> {
        let error = |failure| ChatError::new(&settings, failure);
        let route = settings.route().map_err(error)?;
        let client = client(&settings).map_err(error)?;
        Ok(Self { settings, client, route })
    }

    async fn attempt(&self, request: &Request) -> Result<Response, ChatFailure> {
        let mut options = ChatOptions::default().with_capture_raw_body(true);
        if let Some(schema) = &request.answer_schema {
            options = options.with_response_format(JsonSpec::new("answer", schema.clone()));
        }
        let Route { model, endpoint, auth } = self.route.clone();
        let mut overrides = Map::new();
        let model = name::shielded(model, &mut overrides);
        if model.adapter_kind == AdapterKind::OpenAI
            && let Some(messages) = openai::messages_with_extras(request)
        {
            overrides.insert("messages".to_owned(), messages);
        }
        if !overrides.is_empty() {
            options = options.with_extra_body(overrides.into());
        }

        let call = async {
            let usual = self.client.resolve_service_target(model).await?;
            let endpoint = endpoint.unwrap_or(usual.endpoint);
            let target = ServiceTarget { endpoint, auth, model: usual.model };
            self.client.exec_chat(target, messages::request(request), Some(&options)).await
        };
        // `genai` traces response bodies, and a provider may quote the key that it refuses.
        let call = call.with_subscriber(NoSubscriber::default());
        match tokio::time::timeout(self.settings.timeout, call).await {
            Ok(Ok(response)) => messages::response(response, &self.settings),
            Ok(Err(error)) => {
                messages::salvage(&error).ok_or_else(|| error::classify(error, &self.settings))
            }
            Err(_) => Err(ChatFailure::TimedOut(self.settings.timeout)),
        }
    }
}

#[async_trait]
impl Model for ChatModel {
    async fn complete(&self, request: &Request) -> Result<Response, BoxError> {
        let answer = self.settings.retries.run(|| self.attempt(request)).await;
        answer.map_err(|failure| ChatError::new(&self.settings, failure).into())
    }
}

impl std::fmt::Debug for ChatModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ChatModel").field(&self.settings).finish()
    }
}

fn client(settings: &ChatSettings) -> Result<Client, ChatFailure> {
    http::prepare_tls();
    // A redirect would carry `x-api-key` to whichever host it names.
    let mut http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    if settings.origin().is_some_and(|origin| http::is_local(&origin)) {
        http = http.no_proxy();
    }
    let http = http.build().map_err(|error| ChatFailure::Settings(http::root_cause(&error)))?;
    let client = Client::builder().with_reqwest(http).build();
    client.map_err(|error| ChatFailure::Settings(error.to_string()))
}
