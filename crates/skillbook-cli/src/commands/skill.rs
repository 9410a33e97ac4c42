//! `skillbook skill`: an agent's own skills.

mod editor;
mod menu;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::json;
use skillbook::{
    Skillbook,
    skills_registry::{Action, Bundle, DEFAULT_AGENT},
};
use skills_core::{
    Entry,
    text::{one_line, shorten},
};

use super::{author, changed};
use crate::{
    app::App,
    consent,
    exit::{Answer, Outcome},
    output,
};

const MAX_SUMMARY_CHARS: usize = 120;

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("verb").multiple(false))]
pub(crate) struct Skill {
    /// The agent whose skills they are [default: --agent, or the default agent]
    #[arg(value_name = "ROLE")]
    owner: Option<String>,
    /// The skill
    #[arg(long, value_name = "N")]
    name: Option<String>,
    /// Print the named skill, or list the agent's skills
    #[arg(long, group = "verb")]
    show: bool,
    /// Create or overwrite a skill from a Markdown file or a skill folder
    #[arg(long, group = "verb", value_name = "F")]
    import_skill: Option<PathBuf>,
    /// Write the named skill to a file
    #[arg(long, group = "verb", value_name = "F", requires = "name")]
    export_skill: Option<PathBuf>,
    /// Archive the named skill
    #[arg(long, group = "verb", requires = "name")]
    delete: bool,
    /// List every agent's skills
    #[arg(long, group = "verb", conflicts_with = "name")]
    list_all: bool,
}

/// One agent's own skills, for the flags and the menu alike.
struct Own<'a> {
    app: &'a App,
    book: Skillbook,
    agent: String,
}

impl Skill {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let agent = self.owner.or(app.agent.clone()).unwrap_or_else(|| DEFAULT_AGENT.to_owned());
        let own = Own { app, book: app.open().await?, agent };
        if let Some(file) = &self.import_skill {
            return own.import(file, self.name).await;
        }
        match (self.name, self.export_skill) {
            (Some(name), Some(file)) => author::export(app, &own.find(&name).await?, &file),
            (Some(name), None) if self.delete => own.delete(name).await,
            (Some(name), None) => own.show(&own.find(&name).await?),
            _ if self.list_all => {
                own.list(&own.book.changes().registry().snapshot().await?.own_skills())
            }
            _ if self.show || app.json || !consent::has_terminal() => own.list(&own.all().await?),
            _ => menu::run(&own).await,
        }
    }
}

impl Own<'_> {
    async fn all(&self) -> Result<Vec<Entry>> {
        let mut all = self.book.changes().registry().snapshot().await?.own_skills();
        all.retain(|entry| entry.category() == Some(&self.agent));
        Ok(all)
    }

    async fn find(&self, name: &str) -> Result<Entry> {
        let (all, agent) = (self.all().await?, &self.agent);
        let names: Vec<_> = all.iter().map(|entry| entry.name().as_str()).collect();
        match all.iter().find(|entry| entry.name() == name) {
            Some(entry) => Ok(entry.clone()),
            None if all.is_empty() => bail!("the agent {agent} has no skills of its own"),
            None => bail!("the agent {agent} has no skill {name:?}; it has {}", names.join(", ")),
        }
    }

    fn list(&self, entries: &[Entry]) -> Outcome {
        if self.app.json {
            let skills: Vec<_> = entries.iter().map(facts).collect();
            output::json(&json!({"skills": skills}))?;
        } else if entries.is_empty() {
            output::note("No skills.");
        } else {
            output::text(&entries.iter().map(line).collect::<Vec<_>>().join("\n"))?;
        }
        Ok(Answer::Yes)
    }

    fn show(&self, entry: &Entry) -> Outcome {
        let mut facts = facts(entry);
        facts["content"] = entry.text().into();
        if self.app.json { output::json(&facts) } else { output::text(entry.text()) }?;
        Ok(Answer::Yes)
    }

    async fn import(&self, file: &Path, name: Option<String>) -> Outcome {
        let bundle = Bundle::read(file)?;
        super::import::note_left_out(&bundle);
        self.save(name.unwrap_or_else(|| bundle.name().unwrap_or_default().into()), bundle).await
    }

    async fn save(&self, name: String, bundle: Bundle) -> Outcome {
        let agent = Some(self.agent.clone());
        self.perform(Action::Import { name, category: None, agent, bundle }).await
    }

    async fn delete(&self, name: String) -> Outcome {
        self.perform(Action::DeleteOwn { agent: self.agent.clone(), name }).await
    }

    async fn perform(&self, action: Action) -> Outcome {
        changed::report(self.app, &self.book.changes().perform(&self.app.speaker(), action).await?)
    }
}

/// `role/name: summary`
fn line(entry: &Entry) -> String {
    format!("{}: {}", entry.label(), shorten(&one_line(entry.summary()), MAX_SUMMARY_CHARS))
}

fn facts(entry: &Entry) -> serde_json::Value {
    json!({"role": entry.category(), "name": entry.name(), "summary": entry.summary()})
}
