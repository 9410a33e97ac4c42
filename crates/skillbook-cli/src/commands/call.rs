//! `skillbook call`

use skillbook::{Session, skills_tools::Profile};
use skills_core::tool::Effect;

use super::tools::ProfileOption;
use crate::{
    app::App,
    consent,
    exit::{Outcome, WrongUsage},
    following, input, output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Call {
    /// The tool, as `skillbook tools` names it
    tool: String,
    /// Its arguments as a JSON object, or - for standard input
    #[arg(value_name = "ARGS_JSON", default_value = "{}")]
    arguments: String,
    /// The conversation that the call belongs to
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    profile: ProfileOption,
}

impl Call {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let arguments = serde_json::from_str(&input::text(&self.arguments)?).map_err(|error| {
            WrongUsage(format!(
                r#"the arguments are not JSON like '{{"name": "deploy"}}': {error}"#
            ))
        })?;
        let book = app.open_with(|config| {
            // A script that calls `GetSkill` need not say whose name that is.
            if config.tools.profile == Profile::Default {
                config.tools.profile = Profile::that_coined(&self.tool).unwrap_or_default();
            }
            self.profile.apply(config);
        });
        let session = book.await?.session(self.session.clone().unwrap_or_default()).await?;
        let session = consent::at_terminal().into_iter().fold(session, Session::with_consent);
        let reply = session.call(&app.speaker(), &self.tool, arguments).await?;
        let tools = session.tools(&app.speaker());
        if tools.iter().any(|tool| tool.name == self.tool && tool.effect != Effect::Reads) {
            following::written_skills(session.book()).await;
        }
        if app.json {
            output::json(&reply)?;
        } else {
            // A file's Windows line ends would show as escapes.
            output::text(&reply.content.replace("\r\n", "\n"))?;
        }
        Ok(reply.ok.into())
    }
}
