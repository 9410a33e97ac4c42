//! Reads what is new in the transcripts, and keeps what that teaches.

use std::{collections::HashMap, sync::Arc};

use skillbook::{
    Kept, Result, Skillbook,
    skills_feedback::history::{Findings, Study},
};
use skills_core::{Digest, Problem, SessionKey, journal::SessionLog};

use super::{Archive, blocking};
use crate::transcript::{Bookmark, Skipped, Transcript};

/// What is new in an [`Archive`]. None of it is stored yet.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Reading {
    /// What would be kept.
    pub findings: Findings,
    /// The lines that were passed over.
    pub skipped: Skipped,
    /// The transcripts and projects that could not be read.
    pub problems: Vec<Problem>,
    bookmarks: Vec<(Digest, String)>,
}

impl Archive {
    /// Reads each transcript from where the last reading that was [kept](Self::keep) stopped.
    pub async fn read(&self) -> Result<Reading> {
        let stored = self.book.learning().history().bookmarks().await?;
        let mut reading = Reading::default();
        let mut problems = self.problems.clone();
        for place in &self.places {
            let changed = changed(&place.transcripts, &stored);
            if !changed.is_empty() {
                self.visit(place, &mut problems, async |responder| {
                    self.read_place(responder.book(), changed, &mut reading).await
                })
                .await?;
            }
        }
        reading.problems.extend(problems);
        Ok(reading)
    }

    /// Stores what was read. That is also the user's leave to read these hosts' transcripts of
    /// these projects again, which [`Selection::allowed`](super::Selection::allowed) gives back.
    pub async fn keep(&self, reading: &Reading) -> Result<Kept> {
        let history = self.book.learning().history();
        let kept = history.keep(&self.speaker, &reading.findings, &reading.bookmarks).await?;
        let selection = self.selection.clone();
        let environment = self.book.environment().clone();
        let sources = blocking(move || selection.sources(&environment)).await?;
        history.allow(&self.speaker, &sources).await?;
        Ok(kept)
    }

    async fn read_place(
        &self,
        book: &Skillbook,
        transcripts: Vec<(Transcript, Bookmark)>,
        reading: &mut Reading,
    ) -> Result<()> {
        let study = Arc::new(book.learning().history().study(&self.speaker).await?);
        for (transcript, bookmark) in transcripts {
            let records = book.records();
            let key = SessionKey { scope: records.scope().clone(), id: transcript.session.clone() };
            let log = records.journal().session(&key).await?;
            let study = Arc::clone(&study);
            let mut so_far = std::mem::take(reading);
            *reading = blocking(move || {
                so_far.add(&study, &log, &transcript, bookmark);
                so_far
            })
            .await?;
        }
        Ok(())
    }
}

impl Reading {
    /// This blocks.
    fn add(&mut self, study: &Study, log: &SessionLog, transcript: &Transcript, from: Bookmark) {
        let mut session = study.session(&transcript.session, log);
        match transcript.read(from, |turn| session.turn(turn, &mut self.findings)) {
            Ok((bookmark, skipped)) => {
                self.skipped += skipped;
                let text = serde_json::to_string(&bookmark).ok();
                self.bookmarks.extend(text.map(|text| (transcript.key(), text)));
            }
            Err(problem) => self.problems.push(problem),
        }
    }
}

/// The transcripts that are not as their bookmarks left them. Without one, reading starts over.
fn changed(
    transcripts: &[Transcript],
    stored: &HashMap<Digest, String>,
) -> Vec<(Transcript, Bookmark)> {
    let mut changed = Vec::new();
    for transcript in transcripts {
        let text = stored.get(&transcript.key());
        let bookmark = text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        if !transcript.is_at(&bookmark) {
            changed.push((transcript.clone(), bookmark));
        }
    }
    changed
}
