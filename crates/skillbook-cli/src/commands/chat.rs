//! `skillbook chat`

mod lines;
mod talk;

use std::{
    io::{self, IsTerminal},
    sync::Arc,
};

use anyhow::Result;
use jiff::Timestamp;
use skillbook::{
    Conversation, Session, Skillbook,
    skills_feedback::dream::{Report, Status},
};
use skills_core::{Model, Problem, text::counted};

use self::{lines::Lines, talk::Talk};
use crate::{
    app::App,
    consent,
    exit::{Outcome, WrongUsage},
    input, output,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Chat {
    /// One message, or - for all of standard input [default: each line of it is a message]
    message: Option<String>,
    /// The id that its usage and feedback are recorded under [default: a new one]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

impl Chat {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let message = self.message.as_deref().map(input::text).transpose()?;
        if message.as_ref().is_some_and(|message| message.trim().is_empty()) {
            return Err(WrongUsage("the message is empty; leave it out to chat".into()).into());
        }
        let book = app.open().await?;
        let model = required_model(&book)?;
        super::embed::first_run(&book).await;
        let new_id =
            || format!("chat-{:x}-{}", Timestamp::now().as_millisecond(), std::process::id());
        let session = book.session(self.session.unwrap_or_else(new_id)).await?;
        let session = consent::at_terminal().into_iter().fold(session, Session::with_consent);
        let mut talk = Talk::new(Conversation::new(session, model), app);

        let is_typed = message.is_none() && io::stdin().is_terminal();
        if let Some(message) = message {
            let _ = talk.line(&message).await?;
        } else {
            let speaker = app.speaker();
            let timer =
                speaker.may_write().then(|| book.learning().dream_timer(speaker, tell_of_dream));
            let ending = converse(&mut talk, is_typed).await;
            if let Some(timer) = timer {
                timer.stop().await;
            }
            ending?;
        }
        // A person has seen each failure, and gone on. A script has not.
        Ok((talk.finish()? || is_typed).into())
    }
}

/// The configured model, for a command that cannot do without.
pub(super) fn required_model(book: &Skillbook) -> Result<Arc<dyn Model>> {
    if let Some(command) = book.model_command() {
        let cause = format!("the program `{}` cannot call Skillbook's tools", command.as_str());
        let help = "this needs a provider's API: give `[model]` a `name`, and no `command`";
        return Err(Problem::error("unusable-model", cause, help).into());
    }
    let no_model = || {
        let file = book.environment().config_dir().map(|dir| dir.join("skillbook/config.toml"));
        let file = file.map(|file| format!("{} or ", file.display())).unwrap_or_default();
        let help = format!(
            "in {file}a --config file, add `[model]` with `name = \"…\"`, and for a local or \
             OpenAI-compatible server `base_url = \"http://127.0.0.1:8080/v1\"`"
        );
        Problem::error("no-model", "no model is configured", help)
    };
    Ok(book.model()?.ok_or_else(no_model)?)
}

async fn converse(talk: &mut Talk, is_typed: bool) -> Result<()> {
    if is_typed {
        output::note("/help lists the commands, and /quit leaves.");
    }
    let lines = Lines::new(is_typed);
    while let Some(line) = lines.next().await? {
        if talk.line(&line).await?.is_break() {
            break;
        }
    }
    Ok(())
}

/// A dream that changed nothing is not worth an interruption.
fn tell_of_dream(outcome: skillbook::Result<Report>) {
    let actions = match outcome {
        Ok(report) => report.actions,
        Err(error) => return output::warning(&format!("the dream failed: {error}")),
    };
    let news = [(Status::Applied, "applied", "history"), (Status::Proposed, "proposed", "review")];
    for (status, verb, command) in news {
        let count = actions.iter().filter(|it| it.status == status && it.id.is_some()).count();
        if count > 0 {
            let changes = counted(count, "change");
            output::note(&format!("The dream {verb} {changes}: see `skillbook {command}`."));
        }
    }
}
