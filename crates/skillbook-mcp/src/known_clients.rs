//! Where well-known clients depart from the protocol. Each is known by the name that it gives.

use rmcp::{RoleServer, service::RequestContext};

/// Codex answers `decline` by itself whenever its policy forbids questions.
pub(crate) fn declines_unasked(context: &RequestContext<RoleServer>) -> bool {
    is_called(context, "codex-mcp-client")
}

/// Claude Code gives each argument of a prompt one word, and drops the words that are left over.
pub(crate) fn splits_arguments(context: &RequestContext<RoleServer>) -> bool {
    is_called(context, "claude-code")
}

fn is_called(context: &RequestContext<RoleServer>, name: &str) -> bool {
    context.client_info().is_some_and(|client| client.name == name)
}
