//! Learns from the hosts' transcripts: for `learn` itself, and for `setup` and `dream`.

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde_json::json;
use skillbook::{Environment, Skillbook, skills_feedback::history::Findings};
use skillbook_hosts::{
    Host,
    history::{Archive, ModelOutcome, ModelWork, Reading, Selection},
    transcript::Skipped,
};
use skills_core::{Model, text::counted};

use crate::{
    app::App,
    commands::embed,
    consent,
    exit::{Answer, Outcome},
    host, output, progress,
};

/// How many of the most used skills are named before anything is kept.
const MAX_NAMED: usize = 8;

/// Which transcripts a command reads.
#[derive(Debug, clap::Args)]
pub(crate) struct Sources {
    /// Read only this agent's transcripts [default: those of every agent]
    #[arg(long, value_parser = host::parser())]
    host: Option<&'static dyn Host>,
    /// Read the transcripts of every project, and not only of this one
    #[arg(long)]
    all: bool,
}

impl Sources {
    pub(crate) fn of_host_here(host: &'static dyn Host) -> Self {
        Self { host: Some(host), all: false }
    }

    pub(crate) fn selection(&self) -> Selection {
        let projects =
            if self.all { Selection::every_project() } else { Selection::this_project() };
        self.host.into_iter().fold(projects, Selection::only)
    }

    /// Says where else to look, if nothing was found.
    pub(crate) fn explain_if_empty(&self, archive: &Archive) {
        if archive.transcripts() > 0 {
            return;
        }
        let whose = self.host.map_or("any agent", |host| host.name());
        output::note(&match self.all {
            true => format!("Found no transcripts of {whose}."),
            false => format!("Found no transcripts of {whose} in this project; --all tries all."),
        });
    }
}

/// How one run of `learn` goes.
pub(super) struct Run {
    pub(super) is_dry: bool,
    pub(super) is_agreed: bool,
    /// The most calls to a model, in place of the configured number.
    pub(super) max_calls: Option<usize>,
}

pub(crate) async fn archive(app: &App, book: &Skillbook, selection: Selection) -> Result<Archive> {
    let speaker = app.speaker();
    ensure!(speaker.may_write(), "transcripts are for an owner or admin, not a {}", speaker.role);
    // Each transcript is read in its own directory.
    let app = app.anchored();
    let settings = move |environment: &Environment| {
        let mut config = skillbook::Config::load(environment, app.config.as_deref())?;
        app.program.adjust_settings(&mut config);
        Ok((app.bare_builder(), config))
    };
    Ok(Archive::find(book, &speaker, selection, settings).await?)
}

/// Reads, says what it would keep, asks, and keeps it.
pub(super) async fn learn(app: &App, sources: &Sources, run: Run) -> Outcome {
    let book = app.open().await?;
    let archive = archive(app, &book, sources.selection()).await?;
    let reading = progress::during("Reading transcripts", archive.read()).await?;
    let max_calls = run.max_calls.unwrap_or(book.config().dream.max_calls);
    let model = if max_calls > 0 { usable_model(&book) } else { None };
    let mut work = ModelWork::default();
    if model.is_some() {
        work = progress::during("Choosing messages", archive.plan_model_work(max_calls)).await?;
    }

    sources.explain_if_empty(&archive);
    output::asides(&reading.problems);
    describe(&archive, &reading);
    describe_work(&work);
    let has_work = archive.transcripts() > 0 || work.calls() > 0;
    if run.is_dry || !(has_work || run.is_agreed) {
        output::note("Nothing was stored.");
        return print(app, &reading, &work, None);
    }
    ensure!(
        run.is_agreed || consent::agrees("Go on, and let the dream keep it current?")?,
        "nothing was learned; confirm it on a terminal or with --yes"
    );

    let kept = archive.keep(&reading).await?;
    super::warn_of_dropped(kept.dropped);
    let mut outcome = ModelOutcome::default();
    if let Some(model) = model {
        let announce = |call| output::note(&format!("Call {call} of {}", work.calls()));
        // Dropping the work also stops an agent's program, which Ctrl-C does not reach.
        outcome = tokio::select! {
            outcome = archive.do_model_work(&work, model, announce) => outcome?,
            Ok(()) = tokio::signal::ctrl_c() => {
                anyhow::bail!("interrupted; the next `skillbook learn` goes on from here")
            }
        };
        for failure in &outcome.failures {
            output::warning(&format!("{failure}; the next `skillbook learn` tries again"));
        }
    }
    embed::first_run(&book).await;
    print(app, &reading, &work, Some(&outcome))
}

/// The transcripts teach without a model, so one that cannot be used is only a warning.
fn usable_model(book: &Skillbook) -> Option<Arc<dyn Model>> {
    book.model().unwrap_or_else(|error| {
        output::warning(&format!("going on without the model: {error}"));
        None
    })
}

/// Learns what is new in the transcripts that the user has agreed to. No model is asked, and a
/// failure is only a warning.
pub(crate) async fn catch_up(app: &App, book: &Skillbook) {
    let attempt = async {
        let selection = Selection::allowed(book).await?;
        if selection.is_empty() || !app.speaker().may_write() {
            return Ok(());
        }
        read_and_keep(&archive(app, book, selection).await?).await
    };
    if let Err(error) = attempt.await {
        output::warning(&format!("could not learn from the transcripts: {error:#}"));
    }
}

/// For when the user has agreed already.
pub(super) async fn read_and_keep(archive: &Archive) -> Result<()> {
    let reading = progress::during("Reading transcripts", archive.read()).await?;
    output::asides(&reading.problems);
    let kept = archive.keep(&reading).await?;
    if reading.findings.messages > 0 {
        let messages = amount(reading.findings.messages, "new message");
        let lessons = counted(kept.lessons, "lesson");
        output::note(&format!("Read {messages} in your transcripts, and learned {lessons}."));
    }
    Ok(())
}

/// Says what would be kept, on standard error.
fn describe(archive: &Archive, reading: &Reading) {
    let findings = &reading.findings;
    if archive.transcripts() == 0 {
        return;
    }
    output::note(&format!(
        "Found {} in {} of {}.",
        amount(findings.messages, "new message"),
        counted(findings.sessions(), "session"),
        archive.hosts().join(", "),
    ));
    note_skipped(reading.skipped);
    if findings.messages == 0 && findings.uses.is_empty() {
        return;
    }
    let lessons = counted(findings.lessons().len(), "lesson");
    let corrections = counted(findings.corrections().len(), "correction");
    output::note("Skillbook will keep, with credentials redacted:");
    output::note(&format!("  {lessons}: a message, and the skills that were loaded for it"));
    output::note(&format!("  {corrections}, each with the request before it"));
    output::note(&format!("  {}", describe_uses(findings)));
    output::note("It keeps no other text of them, and `skillbook learn --forget` erases it all.");
}

fn describe_uses(findings: &Findings) -> String {
    let mut uses = Vec::from_iter(&findings.uses);
    uses.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    let mut line = format!("the times of {}", amount(findings.uses.values().sum(), "use"));
    if findings.already_counted > 0 {
        line += &format!(", of which it has {} already", findings.already_counted);
    }
    let mut named: Vec<_> =
        uses.iter().take(MAX_NAMED).map(|(name, count)| format!("{name} {count}")).collect();
    named.extend((uses.len() > MAX_NAMED).then(|| "…".to_owned()));
    if named.is_empty() { line } else { format!("{line} ({})", named.join(", ")) }
}

fn describe_work(work: &ModelWork) {
    if work.calls() == 0 {
        return;
    }
    output::note(&format!(
        "It will make {} to your model, at your cost, to label {} and to write sample prompts for \
         {}.\nThose messages are sent redacted, and are kept as lessons too. --no-model leaves \
         this out.",
        counted(work.calls(), "call"),
        counted(work.messages(), "message"),
        counted(work.skills(), "skill"),
    ));
}

pub(crate) fn note_skipped(skipped: Skipped) {
    if skipped != Skipped::default() {
        let torn = amount(skipped.torn, "torn line");
        output::note(&format!("Skipped {torn}, and {} of an unknown kind.", skipped.unknown));
    }
}

/// `outcome` is `None` if nothing was stored.
fn print(
    app: &App,
    reading: &Reading,
    work: &ModelWork,
    outcome: Option<&ModelOutcome>,
) -> Outcome {
    let findings = &reading.findings;
    let lessons = findings.lessons().len();
    if app.json {
        output::json(&json!({
            "sessions": findings.sessions(),
            "messages": findings.messages,
            "learned": lessons,
            "uses": findings.uses,
            "already_counted": findings.already_counted,
            "unknown_loads": findings.unknown_loads,
            "corrections": findings.corrections().len(),
            "skipped": reading.skipped,
            "stored": outcome.is_some(),
            "calls": outcome.map_or(work.calls(), |outcome| outcome.calls),
            "model_labelled": outcome.map_or(0, |outcome| outcome.labelled),
            "model_written": outcome.map_or(0, |outcome| outcome.samples),
        }))?;
    } else if let Some(outcome) = outcome {
        let messages = amount(findings.messages, "message");
        output::text(&format!("Learned {} from {messages}.", counted(lessons, "lesson")))?;
        if outcome.calls > 0 {
            let labelled = counted(outcome.labelled, "message");
            let samples = counted(outcome.samples, "sample prompt");
            output::text(&format!("The model labelled {labelled}, and wrote {samples}."))?;
        }
    }
    Ok(Answer::Yes)
}

/// [`counted`], for a total.
pub(crate) fn amount(total: u64, noun: &str) -> String {
    counted(usize::try_from(total).unwrap_or(usize::MAX), noun)
}
