//! `skillbook review`

mod trial;

use std::io::{self, Write};

use anyhow::{Result, bail, ensure};
use console::{Style, style};
use serde_json::{Value, json};
use skillbook::{
    Skillbook,
    skills_registry::{Decision, Proposal, Question},
};

use self::trial::Trial;
use super::changed::{self, Listed};
use crate::{
    app::App,
    consent,
    exit::{Answer, Outcome},
    following, output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Review {
    #[command(subcommand)]
    verdict: Option<Verdict>,
}

#[derive(Debug, clap::Subcommand)]
enum Verdict {
    /// Apply a proposal, exactly as it is shown
    Approve {
        /// The proposal's number
        id: i64,
        /// Do not show it and ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Turn a proposal down
    Reject {
        /// The proposal's number
        id: i64,
        /// Why, for the record
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
}

impl Review {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let book = app.open().await?;
        match self.verdict {
            None => list(app, &book).await,
            Some(Verdict::Reject { id, reason }) => reject(app, &book, id, reason).await,
            Some(Verdict::Approve { id, yes }) => {
                match if yes { Decision::Approve } else { ask(&book, id).await? } {
                    Decision::Approve => {
                        let outcome = book.changes().approve(&app.speaker(), id).await?;
                        following::written_skills(&book).await;
                        changed::report(app, &outcome)
                    }
                    Decision::Reject(reason) => {
                        reject(app, &book, id, reason).await.map(|_| Answer::No)
                    }
                    _ => bail!("proposal {id} is still waiting"),
                }
            }
        }
    }
}

async fn list(app: &App, book: &Skillbook) -> Outcome {
    let proposals = book.changes().registry().proposals().await?;
    let trial = Trial::of(book, &proposals).await;
    if app.json {
        let mut listed: Vec<_> = proposals.iter().map(document).collect();
        trial.add_to(&mut listed);
        output::json(&json!({"proposals": listed}))?;
        return Ok(Answer::Yes);
    }
    let mut out = io::stdout().lock();
    for proposal in &proposals {
        let heading = style(format!("Proposal {}", proposal.change.id)).bold().underlined();
        let question = trial.warning_in(question(proposal), proposal);
        write!(out, "{heading}\n{}", consent::describe(&question, Style::new()))?;
        if let Some(cause) = &proposal.stale {
            writeln!(out, "{}: {cause} It can only be rejected.", style("stale").red().bold())?;
        }
        writeln!(out)?;
    }
    output::note(if proposals.is_empty() {
        "No proposals are waiting."
    } else {
        "Answer with `skillbook review approve ID` or `skillbook review reject ID`."
    });
    Ok(Answer::Yes)
}

fn document(proposal: &Proposal) -> Value {
    #[cfg_attr(not(feature = "supply"), expect(unused_mut))]
    let mut document = json!(Listed::new(&proposal.change, proposal));
    #[cfg(feature = "supply")]
    {
        document["findings"] = json!(skillbook::vet_proposal(proposal));
    }
    document
}

/// What vetting finds is shown among the warnings.
fn question(proposal: &Proposal) -> Question {
    #[cfg_attr(not(feature = "supply"), expect(unused_mut))]
    let mut question = proposal.question();
    #[cfg(feature = "supply")]
    question.warnings.extend(skillbook::vet_proposal(proposal).iter().map(ToString::to_string));
    question
}

async fn ask(book: &Skillbook, id: i64) -> Result<Decision> {
    let proposal = book.changes().registry().proposal(id).await?;
    ensure!(consent::has_terminal(), "approval needs a terminal to ask at, or --yes");
    if let Some(cause) = &proposal.stale {
        bail!("proposal {id} is stale, so it can only be rejected: {cause}");
    }
    let trial = Trial::of(book, std::slice::from_ref(&proposal)).await;
    Ok(consent::decide(&trial.warning_in(question(&proposal), &proposal))?)
}

async fn reject(app: &App, book: &Skillbook, id: i64, reason: Option<String>) -> Outcome {
    book.changes().reject(&app.speaker(), id, reason.as_deref()).await?;
    if app.json {
        output::json(&json!({"ok": true, "rejected": id}))?;
    } else {
        output::text(&format!("Rejected proposal {id}."))?;
    }
    Ok(Answer::Yes)
}
