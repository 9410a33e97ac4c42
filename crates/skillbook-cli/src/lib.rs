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
//!
//! To give the program tools, sources or stores of your own, use [`Program`].

mod app;
mod asides;
mod commands;
mod consent;
mod exit;
mod following;
mod host;
mod input;
mod output;
mod private_file;
mod program;
mod progress;
mod usage;

use std::{ffi::OsString, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser};

pub use crate::program::Program;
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
    Program::new().run()
}

/// Like [`main`], with these skills disabled whatever the configuration says.
pub fn main_without(disabled: &'static [&'static str]) -> ExitCode {
    Program::new().without(disabled).run()
}

/// Parses `arguments`, which start with the program's name, and runs their command.
fn start(program: Program, arguments: &[OsString]) -> ExitCode {
    let Cli { command, mut app } = match parse(arguments) {
        Ok(cli) => cli,
        Err(error) => return refuse(&error, arguments),
    };
    app.program = program;
    exit::code(run(command, &app), app.json)
}

fn command() -> clap::Command {
    app::with_skills_option(Cli::command())
}

fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    let matches = command().try_get_matches_from(arguments)?;
    let mut cli = Cli::from_arg_matches(&matches)?;
    cli.app.skills = app::named_folders(&matches);
    Ok(cli)
}

/// Prints the help that was asked for, or what is wrong with the arguments.
fn refuse(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    let _ = error.print();
    let words: Vec<_> = arguments.iter().skip(1).map(|word| word.display().to_string()).collect();
    // From a hook, status 2 would block the message of the host's user.
    if error.use_stderr() && usage::is_meant_as_hook(&command(), &words) {
        commands::hook::record_failure(None, &error.to_string());
        return ExitCode::SUCCESS;
    }
    if !error.use_stderr() {
        return ExitCode::SUCCESS;
    }
    ExitCode::from(2)
}

fn run(command: Command, app: &App) -> Outcome {
    // The hook keeps this thread free to watch its deadline, and runs the runtime on another.
    if let Command::Hook(hook) = command {
        return hook.run(app);
    }
    let runtime = runtime()?;
    let outcome = runtime.block_on(asides::run_with_asides(command, app));
    runtime.block_on(app.close());
    // A source that hangs has been reported, and must not hold up the exit.
    runtime.shutdown_background();
    outcome
}

/// The process's one runtime. It has no workers, and starts a thread only for work that blocks.
fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}
