//! Keeps a turn's context, to give it again in each later request.

use skills_core::journal::{Event, SessionLog};

use super::{
    conversation::UserMessage,
    matching::{self, Record},
};
use crate::{Result, Session, Turn, error::blocking, session::recalling::OpeningCall};

/// A message whose turn is due, and is to be kept.
pub(in crate::session) struct Keeping<'a> {
    pub(super) session: &'a Session,
    pub(super) message: &'a UserMessage<'a>,
    /// The log by which it is due.
    pub(super) seen: &'a SessionLog,
}

impl Keeping<'_> {
    /// The turn that an overlapping request has given the message meanwhile, if one has.
    pub(in crate::session) async fn turn_in(&self, log: &SessionLog) -> Result<Option<Turn>> {
        let known = matching::records_of(self.seen, self.message).len();
        let Some(record) = matching::records_of(log, self.message).get(known).copied() else {
            return Ok(None);
        };
        let context = self.session.kept_context(record, self.message).await?;
        Ok(Some(Turn { context, ..Turn::default() }))
    }

    /// Stores the context, and gives the event to record with the turn's own.
    ///
    /// A skill that the message calls with arguments is cut out, since those are the user's words.
    pub(in crate::session) async fn keep(&self, turn: &Turn) -> Result<Event> {
        let around_call = turn.call.as_deref().and_then(|call| turn.context.split_once(call));
        let (before, after) = around_call.unwrap_or((&turn.context, ""));
        let mut context = None;
        if !turn.context.is_empty() {
            let text = [before, after].concat();
            let now = self.session.book.now();
            context = Some(self.session.journal().keep_snapshot(&text, now).await?);
        }
        Ok(Event::Kept {
            message: self.message.digest,
            conversation: self.message.conversation,
            context,
            call_at: around_call.map(|_| before.len()),
        })
    }
}

impl Session {
    pub(super) async fn kept_context(
        &self,
        record: Record,
        message: &UserMessage<'_>,
    ) -> Result<String> {
        let Some(digest) = record.context else { return Ok(String::new()) };
        let kept = self.journal().snapshot(digest).await?.unwrap_or_default();
        let Some((before, after)) = record.call_at.and_then(|at| kept.split_at_checked(at)) else {
            return Ok(kept);
        };
        let snapshot = self.book.snapshot().await?;
        let text = message.text.to_owned();
        let call = blocking(move || OpeningCall::of(&snapshot, &text).map(|call| call.text()));
        Ok([before, &call.await?.unwrap_or_default(), after].concat())
    }
}
