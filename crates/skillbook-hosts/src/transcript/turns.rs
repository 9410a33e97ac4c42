//! Joins a transcript's records into turns.

use std::path::PathBuf;

use jiff::Timestamp;
use skillbook::skills_feedback::history::{Load, PastTurn, Route};
use skills_core::Digest;

use super::{Bookmark, Position, Transcript, recalled};

/// No real turn has more loads, or edits more skills.
const MAX_PER_TURN: usize = 1000;

/// What a line of any host's transcript can mean.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Record {
    /// A person sent this.
    Message(Typed),
    /// A person typed this command. It is a message if the host then [expands](Self::Expanded) it,
    /// and otherwise one of the host's own, such as `/model`.
    Command(Typed),
    /// The host turned the command before into a prompt.
    Expanded,
    /// The host rewrote the latest message, which now reads so.
    Amended(String),
    /// A skill was asked for, by the tool call with this id or by a person.
    Load { route: Route, call: Option<String> },
    /// The tool call with this id failed.
    Failed(String),
    /// The model changed this `SKILL.md`.
    Edited(PathBuf),
    /// A hook added this text.
    Context(String),
    /// The host shortened the conversation.
    Compacted,
}

/// What a person typed.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Typed {
    /// The host's id for it, which a fork of the conversation copies.
    pub(crate) id: Option<String>,
    pub(crate) text: String,
}

impl Typed {
    pub(crate) fn new(id: Option<&str>, text: impl Into<String>) -> Self {
        Self { id: id.map(str::to_owned), text: text.into() }
    }
}

/// Takes records in order, and gives each turn to a sink once it is over.
pub(crate) struct Turns<'a> {
    transcript: &'a Transcript,
    /// Where the reading before this one stopped.
    pub(crate) bookmark: Bookmark,
    sink: &'a mut dyn FnMut(PastTurn),
    open: Option<OpenTurn>,
    command: Option<(Typed, Position, Option<Timestamp>)>,
    is_compacted: bool,
}

struct OpenTurn {
    turn: PastTurn,
    start: Position,
    /// The id of the call that made each load.
    calls: Vec<Option<String>>,
    edited: Vec<PathBuf>,
}

impl<'a> Turns<'a> {
    pub(super) fn new(
        transcript: &'a Transcript,
        bookmark: Bookmark,
        sink: &'a mut dyn FnMut(PastTurn),
    ) -> Self {
        Self { transcript, bookmark, sink, open: None, command: None, is_compacted: false }
    }

    /// Takes the next record. One without a time gets that of the transcript's last change.
    pub(crate) fn push(&mut self, record: Record, position: Position, at: Option<Timestamp>) {
        let is_new = position.offset >= self.bookmark.seen_to;
        match record {
            Record::Message(typed) => self.begin(Some(typed), position, at, is_new),
            Record::Command(typed) => self.command = Some((typed, position, at)),
            Record::Expanded => {
                if let Some((typed, start, at)) = self.command.take() {
                    self.begin(Some(typed), start, at, is_new);
                }
            }
            Record::Load { route, call } => {
                if self.open.is_none() {
                    self.begin(None, position, at, is_new);
                }
                let mut load =
                    Load::new(self.anchored(route), at.unwrap_or(self.transcript.modified));
                load.is_new = is_new;
                if let Some(open) = self.open.as_mut().filter(|it| it.calls.len() < MAX_PER_TURN) {
                    open.turn.loads.push(load);
                    open.calls.push(call);
                }
            }
            Record::Compacted => self.is_compacted = true,
            Record::Edited(path) => {
                if let Some(open) = self.open.as_mut().filter(|it| it.edited.len() < MAX_PER_TURN) {
                    open.edited.push(self.transcript.directory.join(path));
                }
            }
            Record::Amended(text) => {
                if let Some(message) = self.open.as_mut().and_then(|it| it.turn.message.as_mut()) {
                    *message = text;
                }
            }
            Record::Failed(call) => self.open.iter_mut().for_each(|open| open.take_back(&call)),
            Record::Context(text) => {
                if let Some(open) = &mut self.open {
                    open.turn.pushed.extend(recalled::names(&text));
                    open.turn.pushed.truncate(MAX_PER_TURN);
                }
            }
        }
    }

    /// Ends the last turn, and returns where it began.
    pub(super) fn finish(mut self) -> Option<Position> {
        let start = self.open.as_ref().map(|open| open.start);
        self.end();
        start
    }

    fn begin(
        &mut self,
        typed: Option<Typed>,
        start: Position,
        at: Option<Timestamp>,
        is_new: bool,
    ) {
        self.end();
        self.command = None;
        let id = self.turn_id(typed.as_ref(), start, at);
        let message = typed.filter(|_| !self.transcript.is_subagent).map(|typed| typed.text);
        let mut turn = PastTurn::new(id, at.unwrap_or(self.transcript.modified), message);
        turn.is_new = is_new;
        turn.follows_compaction = std::mem::take(&mut self.is_compacted);
        self.open = Some(OpenTurn { turn, start, calls: Vec::new(), edited: Vec::new() });
    }

    fn end(&mut self) {
        let Some(OpenTurn { mut turn, edited, .. }) = self.open.take() else { return };
        // A model reads a file before it edits it, and that is no use of the skill.
        turn.loads
            .retain(|load| !matches!(&load.route, Route::File(path) if edited.contains(path)));
        (self.sink)(turn);
    }

    fn turn_id(&self, typed: Option<&Typed>, start: Position, at: Option<Timestamp>) -> Digest {
        match (typed, at) {
            (Some(Typed { id: Some(id), text }), Some(at)) => {
                Digest::of(format!("{id}\0{at}\0{}", Digest::of(text)))
            }
            _ => Digest::of(format!(
                "{}\0{}\0{}",
                self.transcript.key(),
                start.offset,
                start.content
            )),
        }
    }

    fn anchored(&self, route: Route) -> Route {
        match route {
            Route::File(path) => Route::File(self.transcript.directory.join(path)),
            other => other,
        }
    }
}

impl OpenTurn {
    fn take_back(&mut self, failed: &str) {
        while let Some(index) = self.calls.iter().position(|call| call.as_deref() == Some(failed)) {
            self.calls.remove(index);
            self.turn.loads.remove(index);
        }
    }
}
