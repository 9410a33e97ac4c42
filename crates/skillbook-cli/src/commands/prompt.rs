//! `skillbook prompt`

use skillbook::skills_context::{self, Style};
use skills_core::text::counted;

use crate::{
    app::App,
    exit::{Answer, Outcome},
    output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Prompt {
    /// The most tokens in all [default: 4000 for skills, and what the other parts need]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Write the index as Agent Skills XML
    #[arg(long)]
    xml: bool,
    /// Keep the prompt the same for this session, whose turns then tell of changes
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

impl Prompt {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let book = app.open_with(|config| {
            config.prompt.budget = self.budget.or(config.prompt.budget);
            if self.xml {
                config.prompt.style = Style::Xml;
            }
        });
        let (book, speaker) = (book.await?, app.speaker());
        let catalog = book.catalog().await;
        output::failures(catalog.problems());
        let (mut prompt, problems) = book.prompt(&catalog, Some(&speaker)).await?;
        output::asides(&problems);
        if let Some(id) = self.session {
            prompt = book.session(id).await?.prompt_for(&speaker).await?;
        }

        if app.json { output::json(&prompt) } else { output::text(&prompt.text) }?;
        report_cuts(&prompt, book.config().prompt.budget);
        Ok(Answer::Yes)
    }
}

fn report_cuts(prompt: &skills_context::Prompt, budget: Option<usize>) {
    if !prompt.omitted.is_empty() || !prompt.name_only.is_empty() {
        output::note(&format!(
            "To fit the budget, {} omitted and {} listed by name only. Recall still finds them.",
            counted(prompt.omitted.len(), "skill"),
            prompt.name_only.len(),
        ));
    }
    for name in &prompt.demoted {
        output::warning(&format!("the always-on body of {name} does not fit; raise the budget"));
    }
    if let Some(budget) = budget.filter(|budget| prompt.tokens > *budget) {
        output::warning(&format!(
            "the prompt has {} tokens, over the budget of {budget}: the role, AGENTS.md and the \
             count of omitted skills are never cut",
            prompt.tokens
        ));
    }
}
