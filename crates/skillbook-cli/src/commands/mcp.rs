//! `skillbook mcp`

use skillbook::Environment;
use skillbook_hosts::{Host, View};
use skillbook_mcp::Server;

use crate::{
    app::App,
    exit::{Answer, Outcome},
    host, output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Mcp {
    /// Serve this agent's plugins' skills too, and honour its switches
    #[arg(long, value_parser = host::parser())]
    host: Option<&'static dyn Host>,
    /// Offer the memory tools
    #[arg(long)]
    memory: bool,
}

impl Mcp {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let environment = Environment::current();
        let mut config = app.settings(&environment)?;
        config.addons.memory &= self.memory;

        let mut builder = app.bare_builder();
        let mut session_id = None;
        if let Some(host) = self.host {
            let view = View::new(host, &environment);
            output::failures(&view.problems);
            builder = builder.host(view.options(&config));
            // With the hook's session, a skill that is loaded here is not recalled there.
            session_id = host.server_session(&environment);
        }
        let book = app.open_from(builder.config(config).environment(environment)).await?;
        let own_id = format!("mcp-{}-{}", book.now().as_millisecond(), std::process::id());
        let session = book.session(session_id.unwrap_or(own_id)).await?;

        let server = Server::new(session, app.speaker());
        server.serve(tokio::io::stdin(), tokio::io::stdout()).await?;
        Ok(Answer::Yes)
    }
}
