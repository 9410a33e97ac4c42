//! Keeps a turn's context, to give it again in each later request.

use skills_core::journal::{Event, SessionLog};

use super::{
    conversation::UserMessage,
    matching::{self, Record},
};
use crate::{Result, Session, Snapshot, Turn, error::blocking, session::recalling::OpeningCall};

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
    pub(in crate::session) async fn keep(
        &self,
        context: &str,
        snapshot: &Snapshot,
    ) -> Result<Event> {
        let mut kept = None;
        let mut call_at = None;
        if !context.is_empty() {
            let call = called_skill(snapshot.clone(), self.message).await?;
            let around_call = call.and_then(|call| context.split_once(&call));
            call_at = around_call.map(|(before, _)| before.len());
            let (before, after) = around_call.unwrap_or((context, ""));
            let now = self.session.book.now();
            kept =
                Some(self.session.journal().keep_snapshot(&[before, after].concat(), now).await?);
        }
        Ok(Event::Kept {
            message: self.message.digest,
            conversation: self.message.conversation,
            context: kept,
            call_at,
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
        let call = called_skill(self.book.snapshot().await?, message).await?;
        Ok([before, &call.unwrap_or_default(), after].concat())
    }
}

/// The skill that the message calls with arguments, as it stands in a context.
async fn called_skill(snapshot: Snapshot, message: &UserMessage<'_>) -> Result<Option<String>> {
    let text = message.text.to_owned();
    blocking(move || OpeningCall::of(&snapshot, &text).map(|call| call.text())).await
}
