//! `skillbook mcp`

mod changes;
mod consent;
mod listing;
mod output;
mod server;

use rmcp::{ServiceExt, service::ServerInitializeError};
use skillbook::{Environment, HostOptions};
use tokio::io::DuplexStream;

use self::server::Server;
use crate::{
    app::App,
    exit::{Answer, Outcome},
    host::Host,
};

/// Claude Code moves a reply of over 50,000 characters, or 25,000 tokens, to a file.
const CLAUDE_REPLY_BYTES: usize = 45_000;
/// Codex cuts the middle out of a longer one, for some models.
const CODEX_REPLY_BYTES: usize = 10_000;

#[derive(Debug, clap::Args)]
pub(crate) struct Mcp {
    /// Serve this agent's plugins' skills too, and honour its switches
    #[arg(long)]
    host: Option<Host>,
    /// Offer the memory tools
    #[arg(long)]
    memory: bool,
}

impl Mcp {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let environment = Environment::current();
        let view = self.host.map(|host| host.view(&environment));
        view.iter().for_each(|view| crate::output::failures(&view.problems));
        // With the hook's session, a skill that is loaded here is not recalled there.
        let shared = environment
            .variable("CLAUDE_CODE_SESSION_ID")
            .filter(|_| self.host == Some(Host::Claude));
        let shared = shared.map(|id| id.to_string_lossy().into_owned());

        let mut options = HostOptions::default();
        let max_reply_bytes = self.host.map(|host| max_reply_bytes(host, &environment));
        let builder = app.builder(environment, |config| {
            config.addons.memory &= self.memory;
            options = view.map(|view| view.options(config)).unwrap_or_default();
        })?;
        options.max_reply_bytes = max_reply_bytes;
        let book = app.open_from(builder.host(options)).await?;
        let own = || format!("mcp-{}-{}", book.now().as_millisecond(), std::process::id());
        let session = book.session(shared.unwrap_or_else(own)).await?;

        let server = Server::start(session, app.speaker()).await;
        let (writer, relay) = output::relayed();
        // If the client stops reading, the server's next write fails, and that ends it.
        let (outcome, _) = tokio::join!(serve(server, writer), relay);
        outcome
    }
}

async fn serve(server: Server, writer: DuplexStream) -> Outcome {
    match server.serve((tokio::io::stdin(), writer)).await {
        Ok(service) => drop(service.waiting().await?),
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => return Err(error.into()),
    }
    Ok(Answer::Yes)
}

/// The longest reply of a tool that the host gives its model whole.
fn max_reply_bytes(host: Host, environment: &Environment) -> usize {
    if host == Host::Codex {
        return CODEX_REPLY_BYTES;
    }
    let limit = environment.variable("MAX_MCP_OUTPUT_TOKENS");
    let tokens = limit.and_then(|limit| limit.to_str()?.parse::<usize>().ok());
    // Dense text has as few as two bytes to a token.
    tokens.map_or(usize::MAX, |tokens| tokens.saturating_mul(2)).min(CLAUDE_REPLY_BYTES)
}
