//! `skillbook mcp`

use skillbook::{Environment, skills_tools::Profile};
use skillbook_hosts::{Host, View};
use skillbook_mcp::{Client, Server};
use skills_core::Entry;

use super::tools::ProfileOption;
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
    /// Offer the compact profile in place of the default one, but of no other
    #[arg(long)]
    compact: bool,
    #[command(flatten)]
    profile: ProfileOption,
}

/// The host that runs the server.
struct HostClient(View);

impl Client for HostClient {
    fn has_skill(&self, entry: &Entry) -> bool {
        self.0.host.can_load(&self.0, entry)
    }
}

impl std::fmt::Debug for HostClient {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.host.fmt(f)
    }
}

impl Mcp {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let environment = Environment::current();
        let mut config = app.settings(&environment)?;
        config.addons.memory &= self.memory;
        // A user who chose `read-only` must not get writing tools back from `setup`.
        if self.compact && config.tools.profile == Profile::Default {
            config.tools.profile = Profile::Compact;
        }
        self.profile.apply(&mut config);

        let mut builder = app.bare_builder();
        let mut session_id = None;
        let mut client = None;
        if let Some(host) = self.host {
            let view = View::new(host, &environment);
            output::failures(&view.problems);
            builder = builder.host(view.options(&config));
            // With the hook's session, a skill that is loaded here is not recalled there.
            session_id = host.server_session(&environment);
            client = Some(HostClient(view));
        }
        let book = app.open_from(builder.config(config).environment(environment)).await?;
        let own_id = format!("mcp-{}-{}", book.now().as_millisecond(), std::process::id());
        let session = book.session(session_id.unwrap_or(own_id)).await?;

        let mut server = Server::new(session, app.speaker());
        if let Some(client) = client {
            server = server.client(client);
        }
        server.serve(tokio::io::stdin(), tokio::io::stdout()).await?;
        Ok(Answer::Yes)
    }
}
