//! What a program knows of its client, beyond the protocol.

use std::fmt::Debug;

use serde_json::Value;
use skills_core::{Entry, async_trait};

/// What a program knows of its client, beyond the protocol. Each method does nothing by default.
#[async_trait]
pub trait Client: Debug + Send + Sync {
    /// The id of the session that a request belongs to, if its `_meta` tells.
    ///
    /// A client may share one server among a conversation and its subagents, and keep it when
    /// the user starts anew. A skill that one of them loaded is not known to the others.
    async fn session_of(&self, _meta: &Value) -> Option<String> {
        None
    }

    /// Whether the client finds this skill by itself. The skills extension then leaves it out of
    /// its list, or the model would be told of it twice. It may block.
    fn has_skill(&self, _entry: &Entry) -> bool {
        false
    }

    /// Runs after a tool that may have changed the library, and before the client gets its reply.
    async fn after_write(&self) {}
}

/// A client of which nothing is known.
#[derive(Debug)]
pub(crate) struct Unknown;

impl Client for Unknown {}
