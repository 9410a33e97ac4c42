//! What happened in a host, in terms that are the same for all of them.

use std::path::PathBuf;

/// Something that happened in a host, and that Skillbook has work to do for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The host's id for the session.
    pub session: Option<String>,
    /// The subagent that it happened in, which has a conversation of its own.
    pub subagent: Option<String>,
    /// The directory that the host works in.
    pub directory: Option<PathBuf>,
}

/// The kinds of [`Event`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// A conversation begins, or begins anew.
    Start(Start),
    /// The host replaces the conversation with a summary, and takes no context until the next
    /// message.
    Compacting,
    /// A person sent this message. In a subagent, it is the task that a model wrote.
    Message(String),
    /// The model loaded the skill of this name with the host's own tool.
    SkillLoaded(String),
    /// The model was shown these files, by a tool or by its shell. One may be a skill's.
    FilesRead(Vec<PathBuf>),
    /// The model changed this file.
    FileWritten(PathBuf),
    /// The model is about to call the MCP server, and the host has given the call this id.
    ServerCall(String),
}

/// How a conversation came to its [start](EventKind::Start).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Start {
    /// The user opened a session, or took one up again.
    Opened,
    /// The user cleared the conversation.
    Cleared,
    /// The host replaced the conversation with a summary.
    Compacted,
    /// The user went on from a copy of another conversation.
    Forked,
}

impl Event {
    /// An event of no known session or directory.
    pub fn new(kind: EventKind) -> Self {
        Self { kind, session: None, subagent: None, directory: None }
    }

    /// What the conversation's records are kept under.
    pub(crate) fn conversation(&self) -> Option<String> {
        let session = self.session.as_ref().filter(|id| !id.is_empty())?;
        Some(conversation(session, self.subagent.as_deref()))
    }

    /// Whether a person has just sat down to a conversation, and may be told of what is amiss.
    pub(crate) fn greets_user(&self) -> bool {
        let is_new = matches!(self.kind, EventKind::Start(start) if start != Start::Compacted);
        is_new && self.subagent.is_none()
    }
}

pub(super) fn conversation(session: &str, subagent: Option<&str>) -> String {
    match subagent {
        Some(subagent) => format!("{session}/{subagent}"),
        None => session.to_owned(),
    }
}
