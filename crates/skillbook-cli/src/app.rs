//! The global options, and the [`Skillbook`] that they describe.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
    time::Duration,
};

use anyhow::Result;
use clap::{Arg, ArgAction, ArgMatches, Command, builder::NonEmptyStringValueParser, value_parser};
use jiff::Timestamp;
use skillbook::{Builder, Config, Environment, Role, Skillbook, Speaker, State};

use crate::Program;

const FOLDERS: &str = "skill_folders";

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct App {
    /// See [`with_skills_option`].
    #[arg(skip)]
    pub(crate) skills: Vec<PathBuf>,
    /// Where the database and caches live, or a postgres:// URL
    #[arg(long, global = true, value_name = "DIR|URL")]
    pub(crate) state: Option<String>,
    /// A TOML file, trusted like your own configuration
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// The agent that is asking
    #[arg(long, global = true, value_name = "NAME")]
    pub(crate) agent: Option<String>,
    /// Who is speaking [default: the local user]
    #[arg(long, global = true, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub(crate) speaker: Option<String>,
    /// What the speaker may do: owner, admin or member
    #[arg(long, global = true, default_value = "owner")]
    pub(crate) role: Role,
    /// The RFC 3339 time to act at, for replays
    #[arg(long, global = true, value_name = "TIME")]
    pub(crate) now: Option<Timestamp>,
    /// Print one JSON document
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// What a distribution has added or left out.
    #[arg(skip)]
    pub(crate) program: Program,
    #[arg(skip)]
    opened: Arc<OnceLock<Skillbook>>,
}

impl App {
    pub(crate) async fn open(&self) -> Result<Skillbook> {
        self.open_with(|_| {}).await
    }

    /// For a command whose own options override a setting.
    pub(crate) async fn open_with(&self, adjust: impl FnOnce(&mut Config)) -> Result<Skillbook> {
        self.open_from(self.builder(Environment::current(), adjust)?).await
    }

    /// Opens it so that [`close`](Self::close) knows of it.
    pub(crate) async fn open_from(&self, builder: Builder) -> Result<Skillbook> {
        let book = builder.open().await?;
        self.opened.get_or_init(|| book.clone());
        Ok(book)
    }

    /// What the command has opened, if anything.
    pub(crate) fn opened(&self) -> Option<&Skillbook> {
        self.opened.get()
    }

    /// SQLite's log is emptied when its last user closes it. If none ever did, it would grow, and
    /// each process would begin by reading all of it.
    pub(crate) async fn close(&self) {
        if let Some(book) = self.opened() {
            let _ =
                tokio::time::timeout(Duration::from_secs(2), book.maintenance().database().close())
                    .await;
        }
    }

    /// The builder for these options and the user's settings, which `adjust` may change.
    pub(crate) fn builder(
        &self,
        environment: Environment,
        adjust: impl FnOnce(&mut Config),
    ) -> Result<Builder> {
        let mut config = self.settings(&environment)?;
        adjust(&mut config);
        Ok(self.bare_builder().config(config).environment(environment))
    }

    /// The configuration files' settings, as the distribution has adjusted them.
    pub(crate) fn settings(&self, environment: &Environment) -> Result<Config> {
        let mut config = Config::load(environment, self.config.as_deref())?;
        self.program.adjust_settings(&mut config);
        Ok(config)
    }

    /// The distribution's builder with these options, but with no settings or environment yet.
    pub(crate) fn bare_builder(&self) -> Builder {
        let mut builder = self.program.base_builder();
        for folder in &self.skills {
            builder = builder.folder(folder);
        }
        if let Some(agent) = &self.agent {
            builder = builder.agent(agent);
        }
        if let Some(place) = &self.state {
            builder = builder.state(State::at(place));
        }
        if let Some(now) = self.now {
            builder = builder.clock(move || now);
        }
        builder
    }

    /// The same options with absolute paths, for a command that works in another directory.
    pub(crate) fn anchored(&self) -> Self {
        let here = Environment::new(".");
        let mut app = self.clone();
        for path in app.skills.iter_mut().chain(&mut app.config) {
            *path = here.resolve(&path);
        }
        if let Some(State::Folder(folder)) = app.state.as_deref().map(State::at) {
            app.state = Some(here.resolve(folder).to_string_lossy().into_owned());
        }
        app
    }

    /// The local user has one id whatever their login, since hosts start hooks with few variables.
    pub(crate) fn speaker(&self) -> Speaker {
        Speaker::new(self.speaker.as_deref().unwrap_or("local"), self.role)
    }
}

/// Gives every level its own `--skills`. As a global option, the folders named after the command
/// would replace those named before it.
pub(crate) fn with_skills_option(command: Command) -> Command {
    let option = Arg::new(FOLDERS)
        .long("skills")
        .value_name("DIR")
        .value_parser(value_parser!(PathBuf))
        .action(ArgAction::Append)
        .help("Use this folder instead of the default ones. The last one wins, and is written to")
        .help_heading("Global options")
        .display_order(0);
    command.arg(option).mut_subcommands(with_skills_option)
}

/// The folders of every level, in the order that they were named.
pub(crate) fn named_folders(matches: &ArgMatches) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    let mut level = Some(matches);
    while let Some(matches) = level {
        folders.extend(matches.get_many::<PathBuf>(FOLDERS).into_iter().flatten().cloned());
        level = matches.subcommand().map(|(_, below)| below);
    }
    folders
}
