//! `skillbook turn`

use skillbook::TurnOptions;

use crate::{
    app::App,
    exit::{Answer, Outcome},
    input, output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Turn {
    /// The conversation. It gets each skill once
    #[arg(long, value_name = "ID")]
    session: String,
    /// The conversation was shortened or cleared since the last turn, so skills may come again
    #[arg(long)]
    compacted: bool,
    /// Leave out the memory block, since others can read this conversation
    #[arg(long)]
    withhold_memory: bool,
    /// The message, or - for standard input
    text: String,
}

impl Turn {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let message = input::text(&self.text)?;
        let book = app.open().await?;
        super::embed::first_run_in_turn(&book);
        let session = book.session(self.session).await?;
        if self.compacted {
            session.compacted().await?;
        }
        let mut options = TurnOptions::default();
        options.withhold_memory = self.withhold_memory;
        let turn = session.turn_with(&app.speaker(), &message, &options).await?;
        output::failures(&turn.problems);
        if app.json {
            output::json(&turn)?;
        } else {
            output::text(&turn.context)?;
            output::text(&turn.memory)?;
        }
        Ok(Answer::Yes)
    }
}
