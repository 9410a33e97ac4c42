//! The `skillbook` program, as a library that a distribution can wrap.
//!
//! It has no rules of its own: it parses arguments, asks [`skillbook`], and prints.
//!
//! ```no_run
//! // `use my_skills as _;` here links a plug-in crate's skills into the program.
//! fn main() -> std::process::ExitCode {
//!     skillbook_cli::main()
//! }
//! ```

mod app;
mod asides;
mod commands;
mod consent;
mod draft;
mod exit;
mod host;
mod input;
mod output;
mod private_file;
mod progress;
mod usage;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::{app::App, commands::Command, exit::Outcome};

/// Skills for LLM agents: a lean prompt, the right skill for each message, writing with consent
#[derive(Debug, Parser)]
#[command(name = "skillbook", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    app: App,
}

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    main_without(&[])
}

/// Like [`main`], with these skills disabled whatever the configuration says.
pub fn main_without(disabled: &'static [&'static str]) -> ExitCode {
    let mut cli = match parse() {
        Ok(cli) => cli,
        // Status 2 would block the prompt of the host's user.
        Err(error) if is_meant_as_hook() => {
            let _ = error.print();
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    cli.app.always_disabled = disabled;
    let wants_json = cli.app.json;
    exit::code(run(cli), wants_json)
}

fn command() -> clap::Command {
    app::with_skills_option(Cli::command())
}

fn parse() -> Result<Cli, clap::Error> {
    let matches = command().try_get_matches()?;
    let mut cli = Cli::from_arg_matches(&matches)?;
    cli.app.skills = app::named_folders(&matches);
    Ok(cli)
}

fn is_meant_as_hook() -> bool {
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    usage::is_meant_as_hook(&command(), &words.collect::<Vec<_>>())
}

fn run(Cli { command, app }: Cli) -> Outcome {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(asides::run_with_asides(command, &app));
    runtime.block_on(app.close());
    // A source that hangs has been reported, and must not hold up the exit.
    runtime.shutdown_background();
    outcome
}
