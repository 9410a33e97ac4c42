//! `skillbook replay`

use std::{cmp::Reverse, collections::BTreeSet, io};

use skillbook_hosts::history::Replayed;

use super::{
    embed,
    learn::history::{self, Sources, amount},
};
use crate::{
    app::App,
    exit::{Answer, Outcome},
    output, progress,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Replay {
    #[command(flatten)]
    sources: Sources,
}

impl Replay {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        let book = app.open().await?;
        let archive = history::archive(app, &book, self.sources.selection()).await?;
        embed::first_run(&book).await;
        let replayed = progress::during("Replaying", archive.replay()).await?;
        self.sources.explain_if_empty(&archive);
        output::asides(&replayed.problems);
        history::note_skipped(replayed.skipped);
        if app.json {
            output::json(&replayed)?;
        } else if archive.transcripts() > 0 {
            show(&replayed)?;
        }
        Ok(Answer::Yes)
    }
}

fn show(replayed: &Replayed) -> io::Result<()> {
    let Replayed { given, loaded, .. } = replayed;
    let names: BTreeSet<&String> = given.keys().chain(loaded.keys()).collect();
    let mut rows = Vec::new();
    for name in names {
        let times_given = given.get(name).copied().unwrap_or(0);
        rows.push((name, times_given, loaded.get(name).copied().unwrap_or(0)));
    }
    rows.sort_by_key(|(_, given, loaded)| Reverse((*given, *loaded)));
    if !rows.is_empty() {
        let cells = |(name, given, loaded): (&String, u64, u64)| {
            [name.clone(), given.to_string(), loaded.to_string()]
        };
        output::table(["SKILL", "WOULD BE GIVEN", "WAS LOADED"], rows.into_iter().map(cells))?;
    }
    output::text(&format!(
        "Recall would have added skills to {} of {} in {}: {} in all, or {} a message.",
        replayed.messages_with_skills,
        amount(replayed.messages, "message"),
        amount(replayed.sessions, "session"),
        amount(replayed.characters, "character"),
        replayed.characters / replayed.messages.max(1),
    ))
}
