//! What the hook adds to the conversation for each kind of event.

use std::{path::PathBuf, sync::Arc, time::Duration};

use skillbook::{
    Builder, Config, Result, Session, Skillbook, Speaker, TurnOptions, skills_context::Delivery,
};
use skills_core::{
    Entry, Problem,
    text::{counted, defuse, one_line, shorten},
};
use tokio::{task::spawn_blocking, time::timeout};

use super::{Answer, Event, EventKind, Notes, Start, notes::Topic, reach, reading};
use crate::{View, shell};

/// Hosts cut off more than 9,000 bytes. An estimated token is at most four bytes, even as JSON.
const MAX_TOKENS: usize = 2200;
/// The memory block's most, of those.
const MEMORY_TOKENS: usize = 600;

/// For whom the hook answers, and with what.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The host's user.
    pub speaker: Speaker,
    /// Add the speaker's memory block to each message.
    pub memory: bool,
    /// How long to wait for the state before answering without it.
    pub state_timeout: Duration,
}

impl Options {
    /// No memory, and a wait of two seconds.
    pub fn new(speaker: Speaker) -> Self {
        Self { speaker, memory: false, state_timeout: Duration::from_secs(2) }
    }
}

/// The skills, opened to answer a host's events.
pub struct Responder {
    book: Skillbook,
    /// What opened the book, in case it must be opened with more folders.
    builder: Builder,
    view: Arc<View>,
    options: Options,
}

impl Responder {
    /// Opens `builder` with these settings, in the place and with the folders of `view`.
    pub async fn open(
        view: View,
        builder: Builder,
        mut config: Config,
        options: Options,
    ) -> Result<Self> {
        config.addons.memory &= options.memory;
        config.memory.budget = config.memory.budget.min(MEMORY_TOKENS);
        let mut host = view.options(&config);
        host.state_timeout = Some(options.state_timeout);
        let builder = builder.config(config).environment(view.environment.clone());
        let book = builder.clone().host(host).open().await?;
        Ok(Self { book, builder, view: Arc::new(view), options })
    }

    /// Fits it to the conversation that `event` is of, which may have worked in a monorepo's
    /// packages, or be a subagent's. It reads and writes the [`Notes`], and so blocks.
    pub async fn for_event(mut self, event: &Event) -> Result<Self> {
        let mut view = View::clone(&self.view);
        reach::adjust(&mut view, event, self.notes().as_ref());
        if view.options.project_folders != self.view.options.project_folders {
            let config = self.book.config().clone();
            return Self::open(view, self.builder, config, self.options).await;
        }
        self.view = Arc::new(view);
        Ok(self)
    }

    /// The skills that it draws on.
    pub fn book(&self) -> &Skillbook {
        &self.book
    }

    /// Does the event's work. A failure is part of the answer, since a hook must not fail.
    pub async fn answer(&self, event: &Event) -> Answer {
        // Side by side, so that a state which does not answer is waited for once.
        let (answer, warnings, proposals) =
            tokio::join!(self.work(event), self.warnings(event), self.waiting_proposals(event));
        let mut answer = answer.unwrap_or_else(|error| Answer::failed(event, &error.to_string()));
        answer.notices.extend(proposals);
        answer.warn_of(&warnings);
        answer.problems.extend(self.view.problems.iter().cloned());
        answer
    }

    async fn work(&self, event: &Event) -> Result<Answer> {
        let session = self.session(event).await?;
        match &event.kind {
            // The copy holds the always-on skills already.
            EventKind::Start(Start::Forked) | EventKind::FileWritten(_) => Ok(Answer::default()),
            EventKind::Start(start) => self.start(&session, *start).await,
            EventKind::Compacting => {
                if let Ok(recorded) = timeout(self.options.state_timeout, session.compacted()).await
                {
                    recorded?;
                }
                Ok(Answer::default())
            }
            EventKind::Message(message) => self.recall(&session, event, message).await,
            EventKind::SkillLoaded(name) => {
                let catalog = self.book.catalog().await;
                Ok(count_loads(&session, catalog.resolve(name)).await)
            }
            EventKind::FilesRead(files) => self.count_reads(&session, files).await,
            EventKind::ServerCall(id) => {
                if let Some((notes, conversation)) = self.notes().zip(event.conversation()) {
                    notes.write(Topic::Call(id), &conversation);
                }
                Ok(Answer::default())
            }
        }
    }

    fn notes(&self) -> Option<Notes> {
        self.book.library().cache_dir().map(Notes::new)
    }

    /// An event that names no session gets one to itself.
    async fn session(&self, event: &Event) -> Result<Session> {
        let unnamed = || format!("hook-{}-{}", self.book.now().as_nanosecond(), std::process::id());
        self.book.session(event.conversation().unwrap_or_else(unnamed)).await
    }

    /// What the user should be told of the state and the caches.
    async fn warnings(&self, event: &Event) -> Vec<Problem> {
        if !event.greets_user() {
            return Vec::new();
        }
        self.book.maintenance().opening_checkup(&self.options.speaker).await
    }

    /// The line that tells the user of changes which wait for their consent.
    async fn waiting_proposals(&self, event: &Event) -> Option<String> {
        if !event.greets_user() || !self.options.speaker.may_write() {
            return None;
        }
        let proposals = self.book.changes().registry().proposals();
        let count = timeout(self.options.state_timeout, proposals).await.ok()?.ok()?.len();
        let waiting = counted(count, "proposal");
        (count > 0).then(|| format!("Skillbook: {waiting} to review. Run `skillbook review`."))
    }

    /// Gives the always-on skills. The host shows an index of its own.
    async fn start(&self, session: &Session, start: Start) -> Result<Answer> {
        let mut problems = Vec::new();
        if start != Start::Opened
            && let Ok(Err(error)) = timeout(self.options.state_timeout, session.compacted()).await
        {
            problems.push(unrecorded(&error));
        }
        let context = session.always_on(MAX_TOKENS, self.delivery()).await?;
        Ok(Answer { problems, ..Answer::with_context(&context) })
    }

    /// Gives the skills that fit the message, and that the conversation does not hold yet.
    async fn recall(&self, session: &Session, event: &Event, message: &str) -> Result<Answer> {
        let view = self.view.clone();
        let text = message.to_owned();
        let mut options = self.turn_options();
        let opening = self.missed_opening(session, self.room()).await?;
        let room = self.room().saturating_sub(opening.len().div_ceil(4));
        options.budget = options.budget.map(|budget| budget.min(room));
        options.host_expands = Some(Arc::new(move |entry| view.expands(entry, &text)));
        options.is_from_model = event.subagent.is_some();
        options.withhold_memory = event.subagent.is_some();

        let turn = session.turn_with(&self.options.speaker, message, &options).await?;
        let context = opening + &turn.context + &turn.memory;
        Ok(Answer { problems: turn.problems, ..Answer::with_context(&context) })
    }

    /// The always-on skills, if this message opens a conversation whose start could take none.
    async fn missed_opening(&self, session: &Session, budget: usize) -> Result<String> {
        if self.view.host.opens_with_message() && session.is_unopened().await {
            return session.always_on(budget, self.delivery()).await;
        }
        Ok(String::new())
    }

    /// The tokens that an answer has for skills.
    fn room(&self) -> usize {
        let config = self.book.config();
        MAX_TOKENS - if config.addons.memory { config.memory.budget } else { 0 }
    }

    /// How a turn differs in this host. With no message to go by, it is taken to expand every
    /// call of a skill that it can load.
    pub(crate) fn turn_options(&self) -> TurnOptions {
        let view = self.view.clone();
        let mut options = TurnOptions::default();
        options.budget = Some(self.book.config().recall.budget.min(self.room()));
        options.delivery = Some(Arc::new(self.delivery()));
        options.host_expands = Some(Arc::new(move |entry| view.host.can_load(&view, entry)));
        options
    }

    /// Counts a use of each skill whose file is among these.
    async fn count_reads(&self, session: &Session, files: &[PathBuf]) -> Result<Answer> {
        let environment = &self.view.environment;
        let files = files.iter().filter(|file| reading::may_be_skill(file));
        let files: Vec<_> = files
            .map(|file| environment.resolve(shell::with_home(file, environment.home())))
            .collect();
        if files.is_empty() {
            return Ok(Answer::default());
        }
        let catalog = self.book.catalog().await;
        let read = spawn_blocking(move || reading::skills_among(&catalog, &files));
        let mut read = read.await.unwrap_or_default();
        if !read.is_empty() {
            // A model reads a long file in several parts.
            let log = self.book.records().journal().session(session.key()).await?;
            let this_turn =
                if log.latest_turn().is_empty() { &log.events } else { log.latest_turn() };
            read.retain(|entry| this_turn.iter().all(|it| it.used_skill() != Some(&entry.key())));
        }
        Ok(count_loads(session, &read).await)
    }

    fn delivery(&self) -> impl Fn(&Entry) -> Delivery + Send + Sync + use<> {
        let view = self.view.clone();
        let load_tool = self.book.verbs(None).load;
        move |entry| view.delivery(entry, &load_tool)
    }
}

/// Counts the uses. The host checks no requirements, so the model is told what is missing.
async fn count_loads(session: &Session, entries: impl IntoIterator<Item = &Entry>) -> Answer {
    let mut answer = Answer::default();
    for entry in entries {
        if let Err(error) = session.loaded(entry).await {
            answer.problems.push(unrecorded(&error));
        }
        if let Some(missing) = entry.availability.missing() {
            let name = entry.label();
            let needs =
                one_line(&format!("The skill {name} is unavailable here: it needs {missing}"));
            answer.context = format!("{}. Tell the user so.", defuse(&shorten(&needs, 1000)));
        }
    }
    answer
}

fn unrecorded(error: &skillbook::Error) -> Problem {
    Problem::warning("state-unavailable", error.to_string(), "run `skillbook doctor`")
}
