//! Turns for a host that sends the whole conversation each time, and keeps nothing that was added.

mod conversation;
mod keeping;
mod matching;

use serde::Serialize;
use skills_core::{Problem, Speaker, StoreError};

pub(super) use self::keeping::Keeping;
use self::{
    conversation::Conversation,
    matching::{Due, Matching},
};
use crate::{Error, Result, Session, TurnOptions, memory, state};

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
    /// A message gets one turn, also from requests that overlap, and then the same context in each.
    /// Once a message that brought skills is trimmed, summarized or edited, they may come again
    /// with the next one. What is known of the speaker goes with the latest message.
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
        let Some(conversation) = Conversation::of(messages) else { return Ok(prepared) };

        let log = self.or_default(self.log(), &mut prepared).await;
        let matching = Matching::of(&log, &conversation);
        if matching.has_lost_skills {
            self.or_default(self.compacted(), &mut prepared).await;
        }

        // The memory block is added below, since a request needs it whether or not it has a turn.
        let of_turn = TurnOptions { withhold_memory: true, ..options.clone() };
        for (message, due) in conversation.messages.iter().zip(matching.dues) {
            prepared.additions[message.position] = match due {
                Due::Again(record) => {
                    self.or_default(self.kept_context(record, message), &mut prepared).await
                }
                Due::Turn => {
                    let keeping = Keeping { session: self, message, seen: &log };
                    let turn = self.run_turn(speaker, message.text, &of_turn, Some(&keeping));
                    let mut turn = turn.await?;
                    prepared.skills.append(&mut turn.skills);
                    prepared.problems.append(&mut turn.problems);
                    turn.context
                }
                Due::Nothing => String::new(),
            };
        }

        if !options.withhold_memory {
            let block = self.or_default(self.memory_block(speaker), &mut prepared).await;
            prepared.additions[conversation.messages[conversation.latest()].position] += &block;
        }
        Ok(prepared)
    }

    /// A state that fails must not fail the request, so that only becomes a problem. After one, the
    /// state is left alone, since waiting for it again would only delay the request.
    async fn or_default<T: Default, E: Into<Error>>(
        &self,
        work_on_state: impl Future<Output = Result<T, E>>,
        prepared: &mut Prepared,
    ) -> T {
        if prepared.problems.iter().any(|problem| problem.code == state::UNAVAILABLE) {
            return T::default();
        }
        self.book.in_time(work_on_state).await.unwrap_or_else(|error| {
            prepared.problems.push(state::unavailable(&error));
            T::default()
        })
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
}
