//! `skillbook why`

use serde::Serialize;
use skillbook::skills_recall::{Explanation, Query, Verdict, WordScore};
use skills_core::Given;

use crate::{app::App, exit::Outcome, input, output};

#[derive(Debug, clap::Args)]
pub(crate) struct Why {
    /// The skill
    name: String,
    /// The message, or - for standard input
    text: String,
    /// Take into account what this session was given already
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
        let given = match self.session {
            Some(id) => {
                let session = book.session(id).await?;
                book.journal().session(session.key()).await?.given(settings.window)
            }
            None => Given::default(),
        };
        let why = snapshot.why(&self.name, &Query::new(&text).limit(settings.limit).given(&given));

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
    if why.words.is_empty() && why.rivals.is_empty() {
        return Ok(());
    }
    let row = |name: &str, score: f32, words: &[WordScore]| {
        let words: Vec<_> = words.iter().map(|w| format!("{} {:.2}", w.word, w.score)).collect();
        [name.to_owned(), format!("{score:.2}"), words.join(", ")]
    };
    let rivals = why.rivals.iter().map(|rival| row(&rival.name, rival.score, &rival.words));
    output::table(
        ["NAME", "SCORE", "WORDS"],
        rivals.chain([row(&why.skill, why.score, &why.words)]),
    )
}
