//! The commands. Each has a module with its arguments and a `run`.

mod agent;
mod author;
mod call;
mod changed;
mod chat;
mod check;
mod completions;
mod doctor;
mod dream;
mod embed;
mod eval;
mod facts;
mod feedback;
mod history;
pub(crate) mod hook;
mod import;
mod learn;
mod list;
mod log;
mod manual;
mod mcp;
mod memory;
mod prompt;
mod ranking;
mod recall;
mod replay;
mod report;
mod review;
mod setup;
mod show;
mod skill;
mod state;
#[cfg(feature = "supply")]
mod supply;
mod switch;
mod tools;
mod turn;
#[cfg(feature = "supply")]
mod vet;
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
    /// Look through skills for what could do harm
    #[cfg(feature = "supply")]
    Vet(vet::Vet),
    /// Print the system prompt
    Prompt(prompt::Prompt),
    /// Name the skills that fit a text
    Recall(recall::Recall),
    /// Print what a host adds to one message of a session
    Turn(turn::Turn),
    /// Explain why a skill is or is not recalled for a text
    Why(why::Why),
    /// Show what the latest turns were given
    Log(log::Log),
    /// Teach recall from your past sessions or from examples, or erase what it has learned
    Learn(learn::Learn),
    /// Show what recall would have added to your past sessions
    Replay(replay::Replay),
    /// Test which prompts recall which skills
    Eval(eval::Eval),
    /// Get the model and embed the skills, for semantic recall
    Embed(embed::Embed),
    /// Print the tool definitions in a provider's shape
    Tools(tools::Tools),
    /// Call a tool as a model would
    Call(call::Call),
    /// Talk to the configured model, with skills, tools and memory
    Chat(chat::Chat),
    /// Give, list or erase thumbs and corrections
    #[command(subcommand)]
    Feedback(feedback::Feedback),
    /// Learn from feedback, and tidy the library
    Dream(dream::Dream),
    /// Write one HTML page on the library and its use
    Report(report::Report),
    /// Start a skill from a template
    New(author::New),
    /// Preview and add other people's skills, or restore those of skills-lock.json
    #[cfg(feature = "supply")]
    Add(supply::Add),
    /// Take the latest versions of added skills, keeping your edits
    #[cfg(feature = "supply")]
    Update(supply::Update),
    /// Copy a Markdown file, a skill folder or its archive into the library
    Import(import::Import),
    /// Copy a skill out of the library
    Export(author::Export),
    /// Archive a skill
    Delete(author::Delete),
    /// Keep a skill in the prompt longest, and safe from pruning
    Pin(switch::Pin),
    /// Bring disabled skills back
    Enable(switch::Switch),
    /// Hide skills without deleting them
    Disable(switch::Switch),
    /// Manage an agent's own skills, by flags or in a menu
    Skill(skill::Skill),
    /// List and answer the changes that wait for consent
    Review(review::Review),
    /// List the changes to the library
    History(history::History),
    /// Revert a change
    Undo(history::Undo),
    /// Manage agents and the skills that they carry
    #[command(subcommand)]
    Agent(agent::Agent),
    /// Register the hook and the MCP server with your coding agents
    Setup(setup::Setup),
    /// Show the folders, configuration, state and hosts in use, and what is wrong
    Doctor(doctor::Doctor),
    /// Answer one hook event of Claude Code or Codex, from standard input
    Hook(hook::Hook),
    /// Serve the skills over MCP, on standard input and output
    Mcp(mcp::Mcp),

    /// List, export or erase what is remembered about the speaker
    Memory(memory::Memory),
    /// Back up or move the database, or adopt a moved project's records
    #[command(subcommand)]
    State(state::State),
    /// Print a shell's completion script
    Completions(completions::Completions),
    /// Write the manual pages, for packagers
    #[command(hide = true)]
    Manual(manual::Manual),
}

impl Command {
    pub(crate) async fn run(self, app: &App) -> Outcome {
        match self {
            Self::List(command) => command.run(app).await,
            Self::Show(command) => command.run(app).await,
            Self::Check(command) => command.run(app).await,
            #[cfg(feature = "supply")]
            Self::Vet(command) => command.run(app).await,
            Self::Prompt(command) => command.run(app).await,
            Self::Recall(command) => command.run(app).await,
            Self::Turn(command) => command.run(app).await,
            Self::Why(command) => command.run(app).await,
            Self::Log(command) => command.run(app).await,
            Self::Learn(command) => command.run(app).await,
            Self::Replay(command) => command.run(app).await,
            Self::Eval(command) => command.run(app).await,
            Self::Embed(command) => command.run(app).await,
            Self::Tools(command) => command.run(app).await,
            Self::Call(command) => command.run(app).await,
            Self::Chat(command) => command.run(app).await,
            Self::Feedback(command) => command.run(app).await,
            Self::Dream(command) => command.run(app).await,
            Self::Report(command) => command.run(app).await,
            Self::New(command) => command.run(app).await,
            #[cfg(feature = "supply")]
            Self::Add(command) => command.run(app).await,
            #[cfg(feature = "supply")]
            Self::Update(command) => command.run(app).await,
            Self::Import(command) => command.run(app).await,
            Self::Export(command) => command.run(app).await,
            Self::Delete(command) => command.run(app).await,
            Self::Pin(command) => command.run(app).await,
            Self::Enable(command) => command.enable(app).await,
            Self::Disable(command) => command.disable(app).await,
            Self::Skill(command) => command.run(app).await,
            Self::Review(command) => command.run(app).await,
            Self::History(command) => command.run(app).await,
            Self::Undo(command) => command.run(app).await,
            Self::Agent(command) => command.run(app).await,
            Self::Setup(command) => command.run(app).await,
            Self::Doctor(command) => command.run(app).await,
            Self::Hook(command) => command.run(app),
            Self::Mcp(command) => command.run(app).await,

            Self::Memory(command) => command.run(app).await,
            Self::State(command) => command.run(app).await,
            Self::Completions(command) => command.run(),
            Self::Manual(command) => command.run(),
        }
    }
}
