//! `skillbook agent`

use serde_json::json;
use skillbook::skills_registry::Action;

use super::changed;
use crate::{
    app::App,
    exit::{Answer, Outcome},
    output,
};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Agent {
    /// Create an agent, which is offered only the skills that it carries
    Add {
        /// Lowercase letters, digits and hyphens
        name: String,
        /// The skills that it carries
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        carry: Vec<String>,
    },
    /// Change what an agent carries
    Carry {
        /// The agent
        name: String,
        /// Skills to start carrying
        #[arg(long, value_name = "A,B", value_delimiter = ',', required_unless_present = "remove")]
        add: Vec<String>,
        /// Skills to stop carrying
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        remove: Vec<String>,
    },
    /// List the agents and what they carry
    List,
    /// Remove an agent and its carry list. Its own skills stay
    Remove {
        /// The agent
        name: String,
    },
}

impl Agent {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let action = match self {
            Self::Add { name, carry } => Action::CreateAgent { name, skills: trimmed(&carry) },
            Self::Carry { name, add, remove } => {
                Action::Carry { agent: name, add: trimmed(&add), remove: trimmed(&remove) }
            }
            Self::Remove { name } => Action::RemoveAgent { name },
            Self::List => return list(app).await,
        };
        changed::perform(app, action).await
    }
}

async fn list(app: &App) -> Outcome {
    let snapshot = app.open().await?.changes().registry().snapshot().await?;
    let agents: Vec<_> = snapshot.agents().values().collect();
    if app.json {
        output::json(&json!({"agents": agents}))?;
    } else if agents.is_empty() {
        output::note("No agents besides the default one, which sees every skill.");
    } else {
        let rows = agents.iter().map(|agent| [agent.name.clone(), agent.skills.join(", ")]);
        output::table(["AGENT", "CARRIES"], rows)?;
    }
    Ok(Answer::Yes)
}

fn trimmed(names: &[String]) -> Vec<String> {
    names.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
}
