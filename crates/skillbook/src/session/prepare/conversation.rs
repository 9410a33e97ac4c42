//! The user's part of one request to the model.

use skills_core::Digest;

/// A conversation that was imported may end in a great many messages of the user's.
const MAX_NEW_MESSAGES: usize = 4;

pub(super) struct Conversation<'a> {
    /// There is at least one.
    pub(super) messages: Vec<UserMessage<'a>>,
    /// The index of the first that may be new. From there to the latest they were sent in a row.
    pub(super) start_of_row: usize,
    /// Other messages follow the latest, as a tool's result does.
    pub(super) is_under_way: bool,
}

/// One of the messages that the user wrote.
pub(super) struct UserMessage<'a> {
    /// Its place among all of the request's messages.
    pub(super) position: usize,
    pub(super) text: &'a str,
    pub(super) digest: Digest,
    /// The digest of it and of all the user's messages before it.
    pub(super) conversation: Digest,
}

impl<'a> Conversation<'a> {
    /// `None` if the user wrote none of them.
    pub(super) fn of(texts: &[Option<&'a str>]) -> Option<Self> {
        let mut messages = Vec::new();
        let mut conversation = Digest::of("");
        for (position, text) in texts.iter().enumerate() {
            let Some(text) = text else { continue };
            let digest = Digest::of(text);
            conversation = Digest::of([conversation.to_bytes(), digest.to_bytes()].concat());
            messages.push(UserMessage { position, text, digest, conversation });
        }

        let (until_latest, after) = texts.split_at(messages.last()?.position + 1);
        let in_a_row = until_latest.iter().rev().take_while(|text| text.is_some()).count();
        let start_of_row = messages.len() - in_a_row.min(MAX_NEW_MESSAGES);
        Some(Self { messages, start_of_row, is_under_way: !after.is_empty() })
    }

    /// The index of the latest message.
    pub(super) fn latest(&self) -> usize {
        self.messages.len() - 1
    }
}
