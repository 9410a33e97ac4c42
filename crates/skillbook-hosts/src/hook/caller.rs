//! Tells the MCP server which conversation is calling it.

use serde_json::Value;
use skillbook::Skillbook;

use super::{Notes, event::conversation, notes::Topic};
use crate::Host;

/// What a request to the MCP server says of who made it.
///
/// One server serves a session's subagents too, and outlasts a cleared conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Caller {
    /// A conversation, named as in the hook's [events](super::Event).
    Conversation {
        /// The host's id for the session.
        session: String,
        /// The subagent, if it is one.
        subagent: Option<String>,
    },
    /// Only the id of the tool call, which the hook [was told of](super::EventKind::ServerCall).
    ToolCall(String),
}

/// The id under which the hook records the conversation that sent a request with this `_meta`.
pub async fn session_of_request(host: &dyn Host, book: &Skillbook, meta: &Value) -> Option<String> {
    let id = match host.caller(meta)? {
        Caller::Conversation { session, subagent } => {
            return Some(conversation(&session, subagent.as_deref()));
        }
        Caller::ToolCall(id) => id,
    };
    let notes = Notes::new(book.library().cache_dir()?);
    let noted = tokio::task::spawn_blocking(move || {
        let conversation = notes.read(Topic::Call(&id));
        notes.remove(Topic::Call(&id));
        conversation
    });
    noted.await.ok()?
}
