//! Language models and sentence embeddings, behind the traits of `skills-core`.
//!
//! Knows nothing of skills.
//!
//! - With the feature `chat`, `ChatModel` is a [`Model`](skills_core::Model) on OpenAI, Anthropic,
//!   Gemini, Ollama or any OpenAI-compatible URL. `ChatSettings` says which.
//! - With the feature `command`, `CommandModel` is a [`Model`](skills_core::Model) on a coding agent
//!   that the user is signed in to.
//! - With the feature `embeddings`, `SentenceModel` is an [`Embedder`](skills_core::Embedder) that
//!   runs on this machine's CPU, and `Hub` downloads one.
//!
//! ```
//! # #[cfg(feature = "chat")]
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), skills_core::BoxError> {
//! # let server = scripted_model::Server::queue([scripted_model::Reply::text("Paris.")]);
//! # let url = server.url();
//! use skills_core::{Model, model::Request};
//! use skills_model::{ChatModel, ChatSettings};
//!
//! let model = ChatModel::new(ChatSettings::new("qwen3").base_url(url))?;
//! let answer = model.complete(&Request::new("Be brief.", "The capital of France?")).await?;
//! assert_eq!(answer.text, "Paris.");
//! # Ok(())
//! # }
//! # #[cfg(not(feature = "chat"))]
//! # fn main() {}
//! ```

#[cfg(feature = "chat")]
mod chat;
#[cfg(feature = "command")]
mod command;
#[cfg(feature = "embeddings")]
mod embeddings;
#[cfg(any(feature = "chat", feature = "embeddings"))]
mod http;

#[cfg(feature = "chat")]
pub use chat::{ChatError, ChatFailure, ChatModel, ChatSettings};
#[cfg(feature = "command")]
pub use command::{Agent, CommandModel};
#[cfg(feature = "embeddings")]
pub use embeddings::{EmbeddingError, Hub, SentenceModel};
