//! Runs a conversation's messages through recall, and records nothing.

use skills_core::{
    Entry,
    journal::{Event, SessionLog},
};

use super::recalling::Recall;
use crate::{Skillbook, Snapshot, Turn, TurnOptions};

/// A conversation that exists only in memory, to see what its messages would be given.
///
/// Its methods compute, so they block.
pub struct Replay {
    recall: Recall,
    log: SessionLog,
    previous: Option<String>,
}

impl Replay {
    /// A conversation that has not begun, on the skills of `snapshot`.
    pub fn new(book: &Skillbook, snapshot: &Snapshot, options: &TurnOptions) -> Self {
        let recall = Recall {
            book: book.clone(),
            snapshot: snapshot.clone(),
            message: String::new(),
            options: options.clone(),
        };
        Self { recall, log: SessionLog::default(), previous: None }
    }

    /// What [`Session::turn_with`](crate::Session::turn_with) would add, without the memory block.
    pub fn turn(&mut self, message: String) -> Turn {
        let config = self.recall.book.config();
        if !config.addons.skills {
            return Turn::default();
        }
        self.recall.message = message;
        let (turn, events) = self.recall.choose_and_render(&self.log, self.previous.as_deref());
        self.log.events.extend(events);
        if config.feedback.keep_prompts {
            self.previous = Some(std::mem::take(&mut self.recall.message));
        }
        turn
    }

    /// Like [`Session::loaded`](crate::Session::loaded).
    pub fn loaded(&mut self, entry: &Entry) {
        self.log.events.push(Event::Loaded { skill: entry.key(), digest: entry.digest() });
    }

    /// Like [`Session::compacted`](crate::Session::compacted).
    pub fn compacted(&mut self) {
        self.log.events.push(Event::Compacted);
    }
}
