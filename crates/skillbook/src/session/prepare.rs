//! Turns for a host that sends the whole conversation each time, and keeps nothing that was added.

mod matching;

use serde::Serialize;
use skills_core::{Problem, Speaker, StoreError, journal::Event};

use self::matching::{Matching, Record, UserMessage};
use crate::{Result, Session, Turn, TurnOptions, memory, state};

/// A conversation that was imported may end in a great many messages of the user's.
const MAX_NEW_MESSAGES: usize = 4;

/// What to add to the messages of one request to the model.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Prepared {
    /// For each message, the text to put before it in this request. Most are empty.
    pub additions: Vec<String>,
    /// The skills that were recalled just now, for new messages.
    pub skills: Vec<String>,
    /// What was repaired or left out on the way, for the host to log.
    #[serde(skip)]
    pub problems: Vec<Problem>,
}

impl Session {
    /// Takes the place of [`turn`](Self::turn) and [`compacted`](Self::compacted) where the
    /// history is not yours to change. Call it before every request to the model, with the text of
    /// each message that the user wrote, and `None` for each of the others.
    ///
    /// A message gets one turn, however many requests it takes, and then the same context in each.
    /// Once a message that brought skills is trimmed, summarized or edited, they may come again.
    /// What is known of the speaker goes with the latest message.
    ///
    /// While the state cannot be reached, only the latest messages get a context.
    pub async fn prepare(
        &self,
        speaker: &Speaker,
        messages: &[Option<&str>],
        options: &TurnOptions,
    ) -> Result<Prepared> {
        let mut prepared = Prepared::default();
        prepared.additions.resize(messages.len(), String::new());
        let of_user = UserMessage::all(messages);
        let Some(latest) = of_user.last() else { return Ok(prepared) };

        let log = self.book.in_time(self.log()).await;
        let log = prepared.or_default(log);
        let matching = Matching::of(&log, &of_user);
        if matching.has_lost_skills {
            prepared.or_default(self.book.in_time(self.compacted()).await);
        }

        // The memory block is added below, since a request needs it whether or not it has a turn.
        let of_turn = TurnOptions { withhold_memory: true, ..options.clone() };
        for (message, record) in of_user.iter().zip(matching.records) {
            let may_be_new = message.is_among_last(MAX_NEW_MESSAGES, messages, latest);
            prepared.additions[message.position] = match record {
                Some(record) => {
                    let context = self.book.in_time(self.kept_context(record, message)).await;
                    prepared.or_default(context)
                }
                None if may_be_new => {
                    let turn = self.turn_with(speaker, message.text, &of_turn).await?;
                    prepared.or_default(self.book.in_time(self.keep_context(&turn, message)).await);
                    prepared.skills.extend(turn.skills);
                    prepared.problems.extend(turn.problems);
                    turn.context
                }
                None => String::new(),
            };
        }

        if !options.withhold_memory {
            let block = prepared.or_default(self.book.in_time(self.memory_block(speaker)).await);
            prepared.additions[latest.position] += &block;
        }
        Ok(prepared)
    }

    /// The block moves on with each message, which ends what a provider has cached. So one with no
    /// facts, which only tells the date, is left out while the prompt still has the right one.
    async fn memory_block(&self, speaker: &Speaker) -> Result<String, StoreError> {
        let (_, prompt) = self.kept_prompt().await?;
        let today = self.book.today().to_string();
        if prompt.is_some_and(|prompt| !prompt.text.contains(&today)) {
            memory::block(&self.book, speaker).await
        } else {
            memory::block_of_facts(&self.book, speaker).await
        }
    }

    async fn keep_context(&self, turn: &Turn, message: &UserMessage<'_>) -> Result<()> {
        let mut context = None;
        if !turn.context.is_empty() && !turn.quotes_message {
            context = Some(self.journal().keep_snapshot(&turn.context, self.book.now()).await?);
        }
        let kept = Event::Kept {
            message: message.digest,
            conversation: message.conversation,
            context,
            quotes_message: turn.quotes_message,
        };
        self.record(kept).await
    }

    async fn kept_context(&self, record: Record, message: &UserMessage<'_>) -> Result<String> {
        if record.quotes_message {
            // A call brings its skill whatever came before, so the message is all that it takes.
            let snapshot = self.book.snapshot().await?;
            let (turn, _) = self.book.first_turn(&snapshot, message.text).await?;
            return Ok(turn.context);
        }
        let Some(digest) = record.context else { return Ok(String::new()) };
        Ok(self.journal().snapshot(digest).await?.unwrap_or_default())
    }
}

impl Prepared {
    /// A state that fails must not fail the request, so that only becomes a problem.
    fn or_default<T: Default>(&mut self, from_state: Result<T>) -> T {
        from_state.unwrap_or_else(|error| {
            self.problems.push(state::unavailable(&error));
            T::default()
        })
    }
}
