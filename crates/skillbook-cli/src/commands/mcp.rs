//! `skillbook mcp`

mod changes;
mod consent;
mod listing;
mod server;

use rmcp::{ServiceExt, service::ServerInitializeError};
use skillbook::{Environment, HostOptions};

use self::server::Server;
use crate::{
    app::App,
    exit::{Answer, Outcome},
    host::Host,
    output,
};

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
        view.iter().for_each(|view| output::failures(&view.problems));
        // With the hook's session, a skill that is loaded here is not recalled there.
        let shared = environment
            .variable("CLAUDE_CODE_SESSION_ID")
            .filter(|_| self.host == Some(Host::Claude));
        let shared = shared.map(|id| id.to_string_lossy().into_owned());

        let mut options = HostOptions::default();
        let builder = app.builder(environment, |config| {
            config.addons.memory &= self.memory;
            options = view.map(|view| view.options(config)).unwrap_or_default();
        })?;
        let book = app.open_from(builder.host(options)).await?;
        let own = || format!("mcp-{}-{}", book.now().as_millisecond(), std::process::id());
        let session = book.session(shared.unwrap_or_else(own)).await?;

        match Server::start(session, app.speaker()).await.serve(rmcp::transport::stdio()).await {
            Ok(service) => drop(service.waiting().await?),
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(Answer::Yes)
    }
}
