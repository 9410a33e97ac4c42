//! One turn: from a message to the text that goes beside it.
//!
//! 1. Load the catalog (`catalog.rs`).
//! 2. Index it (`indexing.rs`).
//! 3. Read the session's log, to know what the conversation already holds.
//! 4. Choose and render the skills (`session/recalling.rs`).
//! 5. Record what was given, and learn from the message (`feedback/session.rs`).
//! 6. Add the speaker's memory block (`memory.rs`).

use std::sync::Arc;

use serde::Serialize;
use skills_context::{Delivery, Roster};
use skills_core::{
    Catalog, Entry, Problem, Speaker,
    journal::{Event, SessionLog},
};
use skills_recall::Explanation;

use super::{
    prepare::Keeping,
    prompt::roster_of,
    recalling::{History, Recall},
};
use crate::{
    Error, Result, Session, Skillbook, Snapshot, catalog::Loaded, error::blocking, feedback,
    memory, state,
};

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
    /// A model wrote the message, as a subagent's task. It cannot call a skill that only a person
    /// may call, and nothing is learned from it.
    pub is_from_model: bool,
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
        self.run_turn(speaker, message, options, None).await
    }

    /// With `keeping`, the context is kept in the same write that records the turn.
    pub(super) async fn run_turn(
        &self,
        speaker: &Speaker,
        message: &str,
        options: &TurnOptions,
        keeping: Option<&Keeping<'_>>,
    ) -> Result<Turn> {
        let mut turn = self.recall_skills(speaker, message, options, keeping).await?;
        let state_is_down = turn.problems.iter().any(|problem| problem.code == state::UNAVAILABLE);
        if state_is_down {
            // The rest needs the state, and waiting for it again would only delay the message.
            return Ok(turn);
        }
        let rest = async {
            if !options.withhold_memory {
                turn.memory = memory::block(&self.book, speaker).await?;
            }
            self.book.records().fold_old_events().await
        };
        if let Err(error) = self.book.in_time(rest).await {
            turn.problems.push(state::unavailable(&error));
        }
        Ok(turn)
    }

    /// Why `message` would or would not bring the skill `name`, were it this conversation's next.
    pub async fn why(&self, snapshot: &Snapshot, name: &str, message: &str) -> Result<Explanation> {
        let log = self.log().await?;
        let previous = feedback::previous_message(self).await?;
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

    /// Steps 1 to 5.
    async fn recall_skills(
        &self,
        speaker: &Speaker,
        message: &str,
        options: &TurnOptions,
        keeping: Option<&Keeping<'_>>,
    ) -> Result<Turn> {
        if !self.book.config().addons.skills {
            return Ok(Turn::default());
        }
        let Loaded { catalog, has_state } = self.book.load_catalog().await;
        let snapshot = self.book.index(catalog, has_state).await?;
        let recall = Arc::new(Recall {
            book: self.book.clone(),
            snapshot,
            message: message.to_owned(),
            options: options.clone(),
        });

        let mut outage = None;
        if has_state {
            match self.book.in_time(self.recall_and_record(speaker, &recall, keeping)).await {
                Err(Error::Store(error)) => outage = Some(state::unavailable(&error)),
                result => return result,
            }
        }
        // Without the state there is no log, so the message is taken for the conversation's first.
        let (mut turn, _) = recall.run(Arc::default(), None).await?;
        turn.problems.extend(outage);
        Ok(turn)
    }

    /// Steps 3 to 5.
    async fn recall_and_record(
        &self,
        speaker: &Speaker,
        recall: &Arc<Recall>,
        keeping: Option<&Keeping<'_>>,
    ) -> Result<Turn> {
        loop {
            let log = Arc::new(self.log().await?);
            if let Some(keeping) = keeping
                && let Some(turn) = keeping.turn_in(&log).await?
            {
                return Ok(turn);
            }
            let news = self.library_news(&log, recall.snapshot.catalog()).await?;
            let previous = feedback::previous_message(self).await?;

            let (mut turn, mut events) = recall.run(Arc::clone(&log), previous).await?;
            if let Some(news) = news {
                turn.context.insert_str(0, &news.line);
                events.push(news.event);
            }
            if let Some(keeping) = keeping {
                events.push(keeping.keep(&turn.context, &recall.snapshot).await?);
            }

            let now = self.book.now();
            let is_recorded =
                self.journal().append(&self.key, Some(log.revision), &events, now).await?;
            if !is_recorded {
                // Another turn of this session came between. It may have given the same skills.
                continue;
            }

            if recall.options.is_from_model {
                return Ok(turn);
            }
            let Recall { message, snapshot, .. } = &**recall;
            let learning =
                feedback::learn_from_turn(self, speaker, message, snapshot, &log, &events);
            if let Err(error) = learning.await {
                turn.problems.push(state::unavailable(&error));
            }
            return Ok(turn);
        }
    }

    /// How the library differs from what the session was last told of it, if it does.
    async fn library_news(&self, log: &SessionLog, catalog: &Arc<Catalog>) -> Result<Option<News>> {
        // A session that never had a prompt was told of no skills.
        let Some(known) = log.roster() else { return Ok(None) };
        let roster = roster_of(catalog).await?;
        if roster.digest() == known {
            return Ok(None);
        }
        let earlier = self.journal().snapshot(known).await?.map(Roster::from_text);
        let line = earlier.and_then(|earlier| roster.news_since(&earlier)).unwrap_or_default();
        let kept = self.journal().keep_snapshot(roster.as_str(), self.book.now()).await?;
        Ok(Some(News { line, event: Event::Announced { roster: kept } }))
    }
}

/// The skills that were added, changed or removed since a session's prompt.
struct News {
    /// Tells the model.
    line: String,
    /// Records that it was told.
    event: Event,
}

impl Skillbook {
    /// The turn that would open a conversation, and the events that would record it.
    pub(crate) async fn first_turn(
        &self,
        snapshot: &Snapshot,
        message: &str,
    ) -> Result<(Turn, Vec<Event>)> {
        let recall = Arc::new(Recall {
            book: self.clone(),
            snapshot: snapshot.clone(),
            message: message.to_owned(),
            options: TurnOptions::default(),
        });
        recall.run(Arc::default(), None).await
    }
}
