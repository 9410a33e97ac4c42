//! Tells which of a conversation's messages have had their turn.

use std::collections::{BTreeSet, HashMap};

use skills_core::{
    Digest,
    journal::{Event, SessionLog},
};

/// One of the messages that the user wrote.
pub(super) struct UserMessage<'a> {
    /// Its place among all of the conversation's messages.
    pub(super) position: usize,
    pub(super) text: &'a str,
    pub(super) digest: Digest,
    /// The digest of it and of all the user's messages before it.
    pub(super) conversation: Digest,
}

impl<'a> UserMessage<'a> {
    pub(super) fn all(messages: &[Option<&'a str>]) -> Vec<Self> {
        let mut of_user = Vec::new();
        let mut conversation = Digest::of("");
        for (position, text) in messages.iter().enumerate() {
            let Some(text) = text else { continue };
            let digest = Digest::of(text);
            conversation = Digest::of([conversation.to_bytes(), digest.to_bytes()].concat());
            of_user.push(Self { position, text, digest, conversation });
        }
        of_user
    }

    /// Whether it is among the `count` messages that end with `latest`, with no answer between.
    pub(super) fn is_among_last(
        &self,
        count: usize,
        messages: &[Option<&str>],
        latest: &Self,
    ) -> bool {
        let since = &messages[self.position..=latest.position];
        since.len() <= count && since.iter().all(Option::is_some)
    }
}

/// An [`Event::Kept`].
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub(super) context: Option<Digest>,
    pub(super) quotes_message: bool,
    message: Digest,
    conversation: Digest,
    /// The number of its turn.
    turn: usize,
}

/// How a conversation compares with its session's log.
pub(super) struct Matching {
    /// For each of the user's messages, the record of its turn.
    pub(super) records: Vec<Option<Record>>,
    /// The log counts skills as given whose message is no longer in the conversation.
    pub(super) has_lost_skills: bool,
}

impl Matching {
    pub(super) fn of(log: &SessionLog, messages: &[UserMessage<'_>]) -> Self {
        let (records, giving_turns) = read(log);
        let loses_skills = |matched: &[Option<Record>]| {
            let present: BTreeSet<_> = matched.iter().flatten().map(|record| record.turn).collect();
            !giving_turns.is_subset(&present)
        };

        // The same words may well be typed again, so only the same conversation is a repeat.
        let is_repeat = match (records.last(), messages.last()) {
            (Some(record), Some(latest)) => record.conversation == latest.conversation,
            _ => false,
        };
        if is_repeat {
            let matched = pair(&records, messages);
            if !loses_skills(&matched) {
                return Self { records: matched, has_lost_skills: false };
            }
        }

        let earlier = &messages[..messages.len().saturating_sub(1)];
        let mut matched = pair(&records, earlier);
        matched.resize(messages.len(), None);
        Self { has_lost_skills: loses_skills(&matched), records: matched }
    }
}

/// The log's records, and the numbers of the turns that gave skills since its last compaction.
fn read(log: &SessionLog) -> (Vec<Record>, BTreeSet<usize>) {
    let mut records = Vec::new();
    let mut giving_turns = BTreeSet::new();
    let mut turn = 0;
    for event in &log.events {
        match *event {
            Event::Turn => turn += 1,
            Event::Compacted => giving_turns.clear(),
            Event::Kept { message, conversation, context, quotes_message } => {
                records.push(Record { context, quotes_message, message, conversation, turn });
            }
            _ if event.given_skill().is_some() => {
                giving_turns.insert(turn);
            }
            _ => {}
        }
    }
    (records, giving_turns)
}

/// Finds the record of each message. Records of messages that are gone are passed over.
///
/// A record of the very same conversation is certain. Where the history was trimmed or edited
/// there is none, and a message takes the latest record of its words that keeps the order.
fn pair(records: &[Record], messages: &[UserMessage<'_>]) -> Vec<Option<Record>> {
    let mut by_conversation = HashMap::new();
    let mut by_message: HashMap<Digest, Vec<usize>> = HashMap::new();
    for (place, record) in records.iter().enumerate() {
        by_conversation.insert(record.conversation, place);
        by_message.entry(record.message).or_default().push(place);
    }

    let mut matched = vec![None; messages.len()];
    let mut next = records.len();
    for (message, slot) in messages.iter().zip(&mut matched).rev() {
        let certain = by_conversation.get(&message.conversation).filter(|place| **place < next);
        let of_words = by_message.get(&message.digest).map_or(&[][..], Vec::as_slice);
        let in_order = &of_words[..of_words.partition_point(|place| *place < next)];
        if let Some(&place) = certain.or(in_order.last()) {
            *slot = Some(records[place]);
            next = place;
        }
    }
    matched
}
