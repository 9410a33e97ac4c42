//! A language model API on loopback that answers from a script, for tests.
//!
//! Knows nothing of skills or of any client. Replies have the OpenAI shape unless given as
//! [`Reply::json`].
//!
//! ```
//! use scripted_model::{Reply, Server};
//! use serde_json::json;
//!
//! let server = Server::queue([
//!     Reply::call("load_skill", json!({"name": "deploy"})),
//!     Reply::text("Ship from a tag."),
//! ]);
//! let config = format!("[model]\nname = 'scripted'\nbase_url = '{}'", server.url());
//! // Run the code under test, then read what it sent.
//! assert!(server.requests().is_empty());
//! ```

mod reply;
mod request;
mod server;

pub use reply::Reply;
pub use request::Request;
pub use server::Server;
