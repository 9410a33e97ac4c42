//! `skillbook mcp`

use serde_json::Value;
use skillbook::{Environment, Skillbook, skills_tools::Profile};
use skillbook_hosts::{Host, View, hook::session_of_request, link_written_skills};
use skillbook_mcp::{Client, Server};
use skills_core::{Entry, async_trait};

use super::tools::ProfileOption;
use crate::{
    app::App,
    exit::{Answer, Outcome},
    following, host, output,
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
        let mut of_host = None;
        if let Some(host) = self.host {
            let view = View::new(host, &environment);
            output::failures(&view.problems);
            let mut options = view.options(&config);
            options.withholds_variables = host.withholds_variables();
            builder = builder.host(options);
            // With the hook's session, a skill that is loaded here is not recalled there.
            session_id = host.server_session(&environment);
            of_host = Some(view);
        }
        let book = app.open_from(builder.config(config).environment(environment)).await?;
        let own_id = format!("mcp-{}-{}", book.now().as_millisecond(), std::process::id());
        let session = book.session(session_id.unwrap_or(own_id)).await?;

        let server = Server::new(session, app.speaker()).client(HostClient { view: of_host, book });
        server.serve(tokio::io::stdin(), tokio::io::stdout()).await?;
        Ok(Answer::Yes)
    }
}

/// The server's client, which may be a host that Skillbook knows.
#[derive(Debug)]
struct HostClient {
    view: Option<View>,
    book: Skillbook,
}

#[async_trait]
impl Client for HostClient {
    fn has_skill(&self, entry: &Entry) -> bool {
        self.view.as_ref().is_some_and(|view| view.host.can_load(view, entry))
    }

    async fn session_of(&self, meta: &Value) -> Option<String> {
        session_of_request(self.view.as_ref()?.host, &self.book, meta).await
    }

    async fn after_write(&self) {
        // It may have been registered by other means than `setup`.
        if let Some(view) = &self.view {
            output::asides(&link_written_skills(view.host, &self.book).await.err());
        }
        following::written_skills(&self.book).await;
    }
}
