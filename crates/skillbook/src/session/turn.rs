//! What a host adds to each message.

use std::sync::Arc;

use serde::Serialize;
use skills_context::{Delivery, Roster};
use skills_core::{
    Catalog, Entry, Problem, Speaker, StoreError,
    journal::{Event, SessionLog},
};
use skills_recall::Explanation;

use super::recalling::{History, Recall};
use crate::{Error, Result, Session, Skillbook, Snapshot, error::blocking, library::Loaded, state};

/// What to add to one message.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Turn {
    /// The text to put beside the message, and to keep in the conversation. It is often empty.
    pub context: String,
    /// The skills in it, whole or as pointers. A session gets each body once, unless the skill
    /// changes or is called with new arguments.
    pub skills: Vec<String>,
    /// The speaker's memory block, which replaces that of the last turn.
    pub memory: String,
    /// What was repaired or left out on the way, for the host to log.
    #[serde(skip)]
    pub problems: Vec<Problem>,
}

type PerSkill<T> = dyn Fn(&Entry) -> T + Send + Sync;

/// How a turn differs for a host that does some of the work itself.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct TurnOptions {
    /// The most tokens of skills, in place of the configured number. It binds named skills too.
    pub budget: Option<usize>,
    /// The host expands `/name` and `$name` itself for these skills, so that only counts as use.
    pub host_expands: Option<Arc<PerSkill<bool>>>,
    /// Leave the memory block out, since others can read this conversation.
    pub withhold_memory: bool,
    /// How each skill may be delivered, where the model has other tools than Skillbook's.
    pub delivery: Option<Arc<PerSkill<Delivery>>>,
}

impl Session {
    /// Recalls the skills that fit `message` and are new to this conversation.
    ///
    /// While the state cannot be reached, skills are still recalled, but may come again.
    pub async fn turn(&self, speaker: &Speaker, message: &str) -> Result<Turn> {
        self.turn_with(speaker, message, &TurnOptions::default()).await
    }

    /// Like [`turn`](Self::turn), with options.
    pub async fn turn_with(
        &self,
        speaker: &Speaker,
        message: &str,
        options: &TurnOptions,
    ) -> Result<Turn> {
        let mut turn = self.recall(speaker, message, options).await?;
        if !turn.problems.iter().any(|problem| problem.code == state::UNAVAILABLE) {
            let rest = async {
                #[cfg(feature = "memory")]
                if !options.withhold_memory {
                    turn.memory = self.book.memory_block(speaker).await?;
                }
                self.book.fold().await
            };
            if let Err(error) = self.book.in_time(rest).await {
                turn.problems.push(state::unavailable(&error));
            }
        }
        Ok(turn)
    }

    /// Why `message` would or would not bring the skill `name`, were it this conversation's next.
    pub async fn why(&self, snapshot: &Snapshot, name: &str, message: &str) -> Result<Explanation> {
        let log = self.book.journal().session(&self.key).await?;
        let previous = self.previous_message().await?;
        let book = self.book.clone();
        let snapshot = snapshot.clone();
        let name = name.to_owned();
        let message = message.to_owned();
        blocking(move || {
            let history = History::new(&log, previous.as_deref(), &book.config().recall);
            snapshot.why(&name, &history.query(&message))
        })
        .await
    }

    /// Without feedback, no message is kept.
    #[cfg(not(feature = "feedback"))]
    async fn previous_message(&self) -> Result<Option<String>> {
        Ok(None)
    }

    async fn recall(
        &self,
        speaker: &Speaker,
        message: &str,
        options: &TurnOptions,
    ) -> Result<Turn> {
        if !self.book.config().addons.skills {
            return Ok(Turn::default());
        }
        let Loaded { catalog, has_state } = self.book.load().await;
        let recall = Arc::new(Recall {
            book: self.book.clone(),
            snapshot: self.book.index(catalog, has_state).await?,
            message: message.to_owned(),
            options: options.clone(),
        });
        let mut outage = None;
        if has_state {
            match self.book.in_time(self.recorded(speaker, &recall)).await {
                Err(Error::Store(error)) => outage = Some(state::unavailable(&error)),
                result => return result,
            }
        }
        let (mut turn, _) = blocking(move || recall.given(&SessionLog::default(), None)).await?;
        turn.problems.extend(outage);
        Ok(turn)
    }

    /// Starts again if another turn of this session came between, so no skill is given twice.
    #[cfg_attr(not(feature = "feedback"), expect(unused_variables))]
    async fn recorded(&self, speaker: &Speaker, recall: &Arc<Recall>) -> Result<Turn> {
        let journal = self.book.journal();
        loop {
            let log = Arc::new(journal.session(&self.key).await?);
            let news = self.news(&log, recall.snapshot.catalog()).await?;
            let previous = self.previous_message().await?;
            let (known, asked) = (log.clone(), recall.clone());
            let (mut turn, mut events) =
                blocking(move || asked.given(&known, previous.as_deref())).await?;
            if let Some((line, event)) = news {
                turn.context.insert_str(0, &line);
                events.push(event);
            }
            if journal.append(&self.key, Some(log.revision), &events, self.book.now()).await? {
                #[cfg(feature = "feedback")]
                if let Err(error) =
                    self.hear(speaker, &recall.message, &recall.snapshot, &log, &events).await
                {
                    turn.problems.push(state::unavailable(&error));
                }
                return Ok(turn);
            }
        }
    }

    /// The line on how the library differs from what the session was last told of it.
    async fn news(
        &self,
        log: &SessionLog,
        catalog: &Catalog,
    ) -> Result<Option<(String, Event)>, StoreError> {
        let Some(known) = log.roster() else { return Ok(None) };
        let (journal, roster) = (self.book.journal(), Roster::of(catalog));
        if roster.digest() == known {
            return Ok(None);
        }
        let earlier = journal.snapshot(known).await?.map(Roster::from_text);
        let line = earlier.and_then(|earlier| roster.news_since(&earlier)).unwrap_or_default();
        let roster = journal.keep_snapshot(roster.as_str(), self.book.now()).await?;
        Ok(Some((line, Event::Announced { roster })))
    }
}

impl Skillbook {
    /// The turn that would open a conversation, and the events that would record it.
    pub(crate) async fn first_turn(
        &self,
        snapshot: &Snapshot,
        message: &str,
    ) -> Result<(Turn, Vec<Event>)> {
        let (book, snapshot, message) = (self.clone(), snapshot.clone(), message.to_owned());
        let recall = Recall { book, snapshot, message, options: TurnOptions::default() };
        blocking(move || recall.given(&SessionLog::default(), None)).await
    }
}
