//! The commands. Each has a module with its arguments and a `run`.

mod call;
mod check;
mod completions;
mod dream;
mod eval;
mod facts;
mod feedback;
mod list;
mod memory;
mod prompt;
mod recall;
mod show;
mod state;
mod tools;
mod turn;
mod why;

use crate::{app::App, exit::Outcome};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// List the skills
    List(list::List),
    /// Show one skill
    Show(show::Show),
    /// Report what a skill's author should mend
    Check(check::Check),
    /// Print the system prompt
    Prompt(prompt::Prompt),
    /// Name the skills that fit a text
    Recall(recall::Recall),
    /// Print what a host adds to one message of a session
    Turn(turn::Turn),
    /// Explain why a skill is or is not recalled for a text
    Why(why::Why),
    /// Test which prompts recall which skills
    Eval(eval::Eval),
    /// Print the tool definitions in a provider's shape
    Tools(tools::Tools),
    /// Call a tool as a model would
    Call(call::Call),
    /// Give, list or erase thumbs and corrections
    #[command(subcommand)]
    Feedback(feedback::Feedback),
    /// Learn from feedback, and tidy the library
    Dream(dream::Dream),

    /// List, export or erase what is remembered about the speaker
    Memory(memory::Memory),
    /// Back up the database, or move it between SQLite and PostgreSQL
    #[command(subcommand)]
    State(state::State),
    /// Print a shell's completion script
    Completions(completions::Completions),
}

impl Command {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        match self {
            Self::List(command) => command.run(app).await,
            Self::Show(command) => command.run(app).await,
            Self::Check(command) => command.run(app).await,
            Self::Prompt(command) => command.run(app).await,
            Self::Recall(command) => command.run(app).await,
            Self::Turn(command) => command.run(app).await,
            Self::Why(command) => command.run(app).await,
            Self::Eval(command) => command.run(app).await,
            Self::Tools(command) => command.run(app).await,
            Self::Call(command) => command.run(app).await,
            Self::Feedback(command) => command.run(app).await,
            Self::Dream(command) => command.run(app).await,

            Self::Memory(command) => command.run(app).await,
            Self::State(command) => command.run(app).await,
            Self::Completions(command) => command.run(),
        }
    }
}
