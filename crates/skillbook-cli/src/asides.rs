//! What a command tells of the state and the caches, beside its own answer.

use std::time::Duration;

use skillbook::Skillbook;
use tokio::time::{sleep, timeout};

use crate::{app::App, commands::Command, exit::Outcome, output};

/// The answer is out, and the rest is not worth a long wait.
const NEWS_TIMEOUT: Duration = Duration::from_secs(2);

/// Runs the command. Meanwhile it says for whom it waits, and afterwards what else is amiss.
pub(crate) async fn run_with_asides(command: Command, app: &App) -> Outcome {
    let is_ranking = matches!(
        command,
        Command::Prompt(_)
            | Command::Recall(_)
            | Command::Turn(_)
            | Command::Why(_)
            | Command::Eval(_)
    );
    // These show records, and are where a person would miss some.
    let shows_records = matches!(
        command,
        Command::List(_)
            | Command::Show(_)
            | Command::Skill(_)
            | Command::Review(_)
            | Command::History(_)
            | Command::Undo(_)
            | Command::Log(_)
            | Command::Report(_)
            | Command::Dream(_)
    );
    let lists_changes = matches!(command, Command::History(_));
    let outcome = tokio::select! {
        biased;
        outcome = command.run(app) => outcome,
        never = tell_of_waits(app) => match never {},
    };
    if let Some(book) = app.opened().filter(|_| is_ranking || shows_records) {
        output::asides(&book.maintenance().cache_problem().await);
        if shows_records {
            tell_news(app, book, lists_changes).await;
        }
    }
    outcome
}

async fn tell_of_waits(app: &App) -> std::convert::Infallible {
    let mut told = None;
    loop {
        sleep(Duration::from_millis(500)).await;
        let holder = app.opened().and_then(|book| book.maintenance().database().waiting_for());
        if holder != told {
            output::asides(&holder);
            told = holder;
        }
    }
}

async fn tell_news(app: &App, book: &Skillbook, lists_changes: bool) {
    // A state that fails has been reported by the command itself.
    if let Ok(Ok(news)) =
        timeout(NEWS_TIMEOUT, book.maintenance().news(&app.speaker(), "terminal")).await
    {
        output::asides(news.iter().filter(|it| !(lists_changes && it.code.starts_with("change-"))));
    }
}
