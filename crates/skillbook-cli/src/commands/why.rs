//! `skillbook why`

use serde::Serialize;
use skillbook::skills_recall::{Contribution, Explanation, Query, Verdict};

use crate::{app::App, exit::Outcome, input, output};

#[derive(Debug, clap::Args)]
pub(crate) struct Why {
    /// The skill
    name: String,
    /// The message, or - for standard input
    text: String,
    /// Take into account what this session was given, and its latest message
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

#[derive(Serialize)]
struct Told<'a> {
    recalled: bool,
    reason: String,
    #[serde(flatten)]
    explanation: &'a Explanation,
}

impl Why {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let (text, book) = (input::text(&self.text)?, app.open().await?);
        let (snapshot, settings) = (super::embed::snapshot(&book).await?, &book.config().recall);
        output::failures(&snapshot.problems());
        let why = match self.session {
            Some(id) => book.session(id).await?.why(&snapshot, &self.name, &text).await?,
            None => snapshot.why(&self.name, &Query::new(&text).limit(settings.limit)),
        };

        if app.json {
            let (recalled, reason) = (why.is_recalled(), why.to_string());
            output::json(&Told { recalled, reason, explanation: &why })?;
        } else {
            print(&why)?;
        }
        Ok((!matches!(why.verdict, Verdict::Unknown { .. })).into())
    }
}

fn print(why: &Explanation) -> std::io::Result<()> {
    output::text(&format!("{why}."))?;
    for layer in &why.shadows {
        output::text(&format!("A skill of this name in the {layer} layer is shadowed by it."))?;
    }
    if !why.evidence.is_empty() {
        let row = |it: &Contribution| {
            [it.kind.clone(), effect(it).to_owned(), output::percent(it.chance), it.reason.clone()]
        };
        output::table(["EVIDENCE", "EFFECT", "CHANCE", "BECAUSE"], why.evidence.iter().map(row))?;
    }
    for rival in &why.rivals {
        let chance = output::percent(rival.chance);
        output::text(&format!("{} comes before it, with {chance}.", rival.name))?;
    }
    Ok(())
}

fn effect(contribution: &Contribution) -> &'static str {
    // The sort of message is the same for every skill, so it speaks for or against none.
    if contribution.kind == "message" {
        return "the start";
    }
    match contribution.log_odds {
        2.0.. => "much for",
        0.2.. => "for",
        ..-2.0 => "much against",
        ..-0.2 => "against",
        _ => "neither way",
    }
}
