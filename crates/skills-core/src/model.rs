//! Language and embedding models, as the rest of the system needs them.

use serde_json::Value;

use crate::{BoxError, async_trait, tool::Spec};

/// One message of a conversation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Message {
    /// What a person said, with any context that the host added.
    User(String),
    /// What the model answered.
    Assistant(Response),
    /// The answer to one of the model's tool calls.
    ToolResult {
        /// The call.
        call: ToolCall,
        /// The text for the model.
        content: String,
    },
}

/// A model's request to run a tool.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ToolCall {
    /// The provider's name for this call.
    pub id: String,
    /// The tool.
    pub name: String,
    /// The arguments, unchecked.
    pub arguments: Value,
    /// Opaque texts that some providers want back with the call in later requests.
    pub signatures: Vec<String>,
}

impl ToolCall {
    /// A call with no signatures.
    pub fn new(id: impl Into<String>, name: impl Into<String>, arguments: Value) -> Self {
        Self { id: id.into(), name: name.into(), arguments, signatures: Vec::new() }
    }
}

/// What to ask a [`Model`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// The system prompt.
    pub system: String,
    /// The conversation so far.
    pub messages: Vec<Message>,
    /// The tools that the model may call.
    pub tools: Vec<Spec>,
    /// A JSON Schema that the answer should follow. Providers may ignore it, so check.
    pub answer_schema: Option<Value>,
}

impl Request {
    /// One question, with no tools.
    pub fn new(system: impl Into<String>, question: impl Into<String>) -> Self {
        let messages = vec![Message::User(question.into())];
        Self { system: system.into(), messages, ..Self::default() }
    }
}

/// A model's whole answer. One that was cut off is an error instead.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Response {
    /// What it said, which may be nothing.
    pub text: String,
    /// The tools that it wants run.
    pub tool_calls: Vec<ToolCall>,
    /// Opaque texts that some providers want back with an answer that called no tool.
    pub signatures: Vec<String>,
}

impl Response {
    /// An answer from its parts.
    pub fn new(text: impl Into<String>, tool_calls: Vec<ToolCall>) -> Self {
        Self { text: text.into(), tool_calls, signatures: Vec::new() }
    }
}

/// A language model.
#[async_trait]
pub trait Model: Send + Sync {
    /// Asks once. Time-outs and retries are the implementation's, and no error holds a key.
    async fn complete(&self, request: &Request) -> Result<Response, BoxError>;
}

/// A model that maps texts to vectors, so that near meanings lie near each other.
pub trait Embedder: Send + Sync {
    /// Names the model and its settings. Vectors are cached under it.
    fn id(&self) -> &str;

    /// One vector of length 1 for each text, in order. This computes, so it blocks.
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, BoxError>;
}
