//! Reads the records that hosts keep of their sessions, and never changes them.
//!
//! [`Host::transcripts`](crate::Host::transcripts) lists them, and [`Transcript::read`] streams one
//! as [`PastTurn`]s. A host's own `transcript.rs` only says what each of its lines means.

pub(crate) mod lines;
mod recalled;
pub(crate) mod sparse;
pub(crate) mod tools;
pub(crate) mod turns;

use std::{
    fmt::Display,
    io,
    ops::AddAssign,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skillbook::skills_feedback::history::PastTurn;
use skills_core::{Digest, Problem};

use self::turns::Turns;

/// The transcripts that a host has.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// Those that could be opened, in no order.
    pub transcripts: Vec<Transcript>,
    /// Why any could not.
    pub problems: Vec<Problem>,
}

/// The record of one conversation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transcript {
    /// The id that Skillbook's hook has for the conversation.
    pub session: String,
    /// The directory that it began in.
    pub directory: PathBuf,
    /// The file that holds it, and perhaps others.
    pub path: PathBuf,
    /// It is a subagent's, so no person typed any of it.
    pub is_subagent: bool,
    /// When it last changed.
    pub modified: Timestamp,
    /// Its size in bytes, where that is known.
    pub(crate) length: u64,
    pub(crate) reader: Reader,
}

/// Gives the records from a bookmark's turn on to `Turns`, and returns the position after the last.
pub(crate) type Reader = fn(&Transcript, &mut Turns, &mut Skipped) -> io::Result<u64>;

/// How far a transcript was read. It holds none of its text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bookmark {
    modified: Timestamp,
    length: u64,
    /// Where the last turn began. It is read again, since it may have gone on.
    pub(crate) last_turn: Option<Position>,
    /// What lies before this has been seen.
    pub(crate) seen_to: u64,
}

/// A place in a transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Position {
    /// A byte's offset in a file, or a row's time in a database.
    pub(crate) offset: u64,
    /// The digest of what stands there, by which a file that was rewritten is known.
    pub(crate) content: Digest,
}

/// The lines that a reading passed over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// They are not JSON, as when the host was stopped in the middle of one, or are over 16 MiB.
    pub torn: u64,
    /// They are of a kind that this release does not know.
    pub unknown: u64,
}

impl AddAssign for Skipped {
    fn add_assign(&mut self, other: Self) {
        self.torn += other.torn;
        self.unknown += other.unknown;
    }
}

impl Transcript {
    /// What its bookmark is kept under. It stays when the host moves or compresses the file.
    pub fn key(&self) -> Digest {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let name = name.trim_end_matches(".zst");
        Digest::of(format!("{name}\0{}\0{}", self.session, self.directory.display()))
    }

    /// Whether it is as it was when `bookmark` was made.
    pub fn is_at(&self, bookmark: &Bookmark) -> bool {
        (self.modified, self.length) == (bookmark.modified, bookmark.length)
    }

    /// Gives each turn from `bookmark` on to `sink`. The default bookmark is at the start.
    ///
    /// It holds one line and one turn at a time. This blocks, and must not run on a runtime's own
    /// thread.
    ///
    /// # Errors
    ///
    /// If the file cannot be read. The turns before that have been given.
    pub fn read(
        &self,
        bookmark: Bookmark,
        mut sink: impl FnMut(PastTurn),
    ) -> Result<(Bookmark, Skipped), Problem> {
        let mut turns = Turns::new(self, bookmark, &mut sink);
        let mut skipped = Skipped::default();
        let seen_to = (self.reader)(self, &mut turns, &mut skipped)
            .map_err(|error| unreadable(&self.path, &error))?;
        let last_turn = turns.finish();
        Ok((Bookmark { modified: self.modified, length: self.length, last_turn, seen_to }, skipped))
    }
}

pub(crate) fn unreadable(path: &Path, cause: &dyn Display) -> Problem {
    let message = format!("cannot read this transcript, so it was left out: {cause}");
    let help = "check its permissions; if it is damaged, move it away";
    Problem::warning("unreadable-transcript", message, help).at(path)
}
