//! `skillbook tools`

use skillbook::skills_tools::{Format, Profile};

use crate::{
    app::App,
    exit::{Answer, Outcome},
    output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Tools {
    /// openai, anthropic, gemini or mcp
    #[arg(long, default_value_t)]
    format: Format,
    #[command(flatten)]
    profile: ProfileOption,
}

#[derive(Debug, clap::Args)]
pub(super) struct ProfileOption {
    /// Which tools are offered: default, compact, read-only, minimal, rockbot or raggie
    #[arg(long)]
    pub(super) profile: Option<Profile>,
}

impl ProfileOption {
    pub(super) fn apply(&self, config: &mut skillbook::Config) {
        config.tools.profile = self.profile.unwrap_or(config.tools.profile);
    }
}

impl Tools {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let book = app.open_with(|config| self.profile.apply(config)).await?;
        let specs = book.session("").await?.tools(&app.speaker());
        let tools: Vec<_> = specs.iter().map(|spec| self.format.shape(spec)).collect();
        if app.json {
            output::json(&tools)?;
        } else {
            output::text(&serde_json::to_string_pretty(&tools)?)?;
        }
        Ok(Answer::Yes)
    }
}
