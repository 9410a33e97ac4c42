//! Serves a Skillbook session over the Model Context Protocol (MCP).
//!
//! The client gets the session's tools, and its skills as prompts, as resources and through the
//! protocol's skills extension. The crate knows nothing of terminals: give a [`Server`] any pair of streams.
//!
//! ```
//! use skillbook::{Role, Skillbook, Speaker, State};
//! use skillbook_mcp::Server;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let book = Skillbook::builder().folder(&folder).state(State::Memory).open().await?;
//! let server = Server::new(book.session("mcp").await?, Speaker::new("u1", Role::Owner));
//!
//! // A program would pass `tokio::io::stdin()` and `tokio::io::stdout()`.
//! let input = concat!(
//!     r#"{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}, "#,
//!     r#""protocolVersion": "2025-06-18", "clientInfo": {"name": "example", "version": "1"}}}"#,
//!     "\n",
//! );
//! let mut output = Vec::new();
//! server.serve(input.as_bytes(), &mut output).await?;
//! assert!(String::from_utf8(output)?.contains("load_skill"));
//! # Ok(())
//! # }
//! ```

mod address;
mod arguments;
mod changes;
mod client;
mod consent;
mod extension;
mod handler;
mod known_clients;
mod listing;
mod output;
mod server;

pub use client::Client;
pub use server::Server;
