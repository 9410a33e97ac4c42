//! What the hook adds to the conversation for each kind of event.

use std::sync::Arc;

use anyhow::Result;
use skillbook::{
    Config, Environment, Session, Skillbook, Speaker, TurnOptions, skills_context::Delivery,
};
use skills_core::{
    Entry, Problem,
    text::{defuse, one_line, shorten},
};

use super::{
    Hook,
    event::{Event, Kind},
};
use crate::{
    app::App,
    host::{Host, View},
    output,
};

/// Hosts cut off more than 9,000 bytes. An estimated token is at most four bytes, even as JSON.
const MAX_TOKENS: usize = 2200;
/// The memory block's most, of those.
const MEMORY_TOKENS: usize = 600;

/// The skills, opened for one event.
pub(super) struct Visit {
    pub(super) book: Skillbook,
    view: Arc<View>,
    speaker: Speaker,
    is_host_known: bool,
    deadline: std::time::Duration,
}

impl Visit {
    /// A host that cannot be told is taken for Claude Code, whose protocol this is.
    pub(super) async fn open(
        hook: &Hook,
        app: &App,
        host: Option<Host>,
        environment: Environment,
    ) -> Result<Self> {
        let view = Arc::new(host.unwrap_or(Host::Claude).view(&environment));
        output::failures(&view.problems);
        let mut options = Default::default();
        let builder = app.anchored().builder(environment, |config: &mut Config| {
            config.addons.memory &= hook.memory;
            config.memory.budget = config.memory.budget.min(MEMORY_TOKENS);
            options = view.options(config);
        })?;
        // Time must be left to answer without the state.
        options.patience = Some(hook.deadline / 3);
        let book = builder.host(options).open().await?;
        Ok(Self {
            book,
            view,
            speaker: app.speaker(),
            is_host_known: host.is_some(),
            deadline: hook.deadline,
        })
    }

    pub(super) async fn answer(&self, event: &Event, kind: &Kind<'_>) -> Result<String> {
        let nameless =
            || format!("hook-{}-{}", self.book.now().as_nanosecond(), std::process::id());
        let session = self.book.session(event.session().unwrap_or_else(nameless)).await?;
        match *kind {
            Kind::Start { has_forgotten } => {
                if has_forgotten
                    && let Ok(Err(error)) =
                        tokio::time::timeout(self.deadline / 3, session.compacted()).await
                {
                    output::warning(&error.to_string());
                }
                Ok(session.always_on(MAX_TOKENS, self.delivery()).await?)
            }
            Kind::Prompt(prompt) => self.turn(&session, prompt).await,
            Kind::Load(name) => self.load(&session, name).await,
        }
    }

    /// What the user should be told of the state and the caches.
    pub(super) async fn problems(&self, event: &Event) -> Vec<Problem> {
        if event.opens_session() {
            self.book.opening_checkup(&self.speaker).await
        } else {
            Vec::new()
        }
    }

    async fn turn(&self, session: &Session, prompt: &str) -> Result<String> {
        let config = self.book.config();
        let for_memory = if config.addons.memory { config.memory.budget } else { 0 };
        let (view, is_host_known) = (self.view.clone(), self.is_host_known);
        let mut options = TurnOptions::default();
        options.budget = Some(config.recall.budget.min(MAX_TOKENS - for_memory));
        options.delivery = Some(Arc::new(self.delivery()));
        options.host_expands = Some(Arc::new(move |entry| !is_host_known || view.can_load(entry)));
        let turn = session.turn_with(&self.speaker, prompt, &options).await?;
        output::failures(&turn.problems);
        Ok(turn.context + &turn.memory)
    }

    /// Counts the use. The host checks no requirements, so the model is told what is missing.
    async fn load(&self, session: &Session, name: &str) -> Result<String> {
        let catalog = self.book.catalog().await;
        let Some(entry) = catalog.resolve(name) else { return Ok(String::new()) };
        if let Err(error) = session.loaded(entry).await {
            output::warning(&error.to_string());
        }
        let Some(missing) = entry.availability.missing() else { return Ok(String::new()) };
        let needs = format!("The skill {} is unavailable here: it needs {missing}", entry.label());
        Ok(format!("{}. Tell the user so.", defuse(&shorten(&one_line(&needs), 1000))))
    }

    fn delivery(&self) -> impl Fn(&Entry) -> Delivery + Send + Sync + use<> {
        let (view, load_tool) = (self.view.clone(), self.book.verbs(None).load);
        move |entry| view.delivery(entry, &load_tool)
    }
}
