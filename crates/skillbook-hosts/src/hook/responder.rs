//! What the hook adds to the conversation for each kind of event.

use std::{sync::Arc, time::Duration};

use skillbook::{
    Builder, Config, Result, Session, Skillbook, Speaker, TurnOptions, skills_context::Delivery,
};
use skills_core::{
    Entry, Problem,
    text::{defuse, one_line, shorten},
};
use tokio::time::timeout;

use super::{Answer, Event, EventKind, Start};
use crate::View;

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
        let builder = builder.config(config).environment(view.environment.clone()).host(host);
        Ok(Self { book: builder.open().await?, view: Arc::new(view), options })
    }

    /// The skills that it draws on.
    pub fn book(&self) -> &Skillbook {
        &self.book
    }

    /// Does the event's work. A failure is part of the answer, since a hook must not fail.
    pub async fn answer(&self, event: &Event) -> Answer {
        // Side by side, so that a state which does not answer is waited for once.
        let (answer, warnings) = tokio::join!(self.work(event), self.warnings(event));
        let mut answer = answer.unwrap_or_else(|error| Answer::failed(event, &error.to_string()));
        answer.warn_of(&warnings);
        answer.problems.extend(self.view.problems.iter().cloned());
        answer
    }

    async fn work(&self, event: &Event) -> Result<Answer> {
        let session = self.session(event).await?;
        match &event.kind {
            EventKind::Start(start) => self.start(&session, *start).await,
            EventKind::Message(message) => self.recall(&session, message).await,
            EventKind::SkillLoaded(name) => Ok(self.count_load(&session, name).await),
        }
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
    async fn recall(&self, session: &Session, message: &str) -> Result<Answer> {
        let turn = session.turn_with(&self.options.speaker, message, &self.turn_options()).await?;
        let context = turn.context + &turn.memory;
        Ok(Answer { problems: turn.problems, ..Answer::with_context(&context) })
    }

    /// How a turn differs in this host.
    pub(crate) fn turn_options(&self) -> TurnOptions {
        let config = self.book.config();
        let for_memory = if config.addons.memory { config.memory.budget } else { 0 };
        let view = self.view.clone();
        let mut options = TurnOptions::default();
        options.budget = Some(config.recall.budget.min(MAX_TOKENS - for_memory));
        options.delivery = Some(Arc::new(self.delivery()));
        options.host_expands = Some(Arc::new(move |entry| view.host.can_load(&view, entry)));
        options
    }

    /// Counts the use. The host checks no requirements, so the model is told what is missing.
    async fn count_load(&self, session: &Session, name: &str) -> Answer {
        let catalog = self.book.catalog().await;
        let mut answer = Answer::default();
        let Some(entry) = catalog.resolve(name) else { return answer };
        if let Err(error) = session.loaded(entry).await {
            answer.problems.push(unrecorded(&error));
        }
        if let Some(missing) = entry.availability.missing() {
            let name = entry.label();
            let needs =
                one_line(&format!("The skill {name} is unavailable here: it needs {missing}"));
            answer.context = format!("{}. Tell the user so.", defuse(&shorten(&needs, 1000)));
        }
        answer
    }

    fn delivery(&self) -> impl Fn(&Entry) -> Delivery + Send + Sync + use<> {
        let view = self.view.clone();
        let load_tool = self.book.verbs(None).load;
        move |entry| view.delivery(entry, &load_tool)
    }
}

fn unrecorded(error: &skillbook::Error) -> Problem {
    Problem::warning("state-unavailable", error.to_string(), "run `skillbook doctor`")
}
