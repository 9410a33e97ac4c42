//! Tells what recall would have added to past sessions.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use skillbook::{
    Replay, Result,
    skills_feedback::history::{PastTurn, Study},
};
use skills_core::{Digest, Problem};

use super::{Archive, blocking};
use crate::{
    hook::Responder,
    transcript::{Bookmark, Skipped, Transcript},
};

/// What today's recall would have added to the sessions of an [`Archive`].
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Replayed {
    /// How many sessions a person typed in.
    pub sessions: u64,
    /// How many messages they typed.
    pub messages: u64,
    /// How many of those would have been given anything.
    pub messages_with_skills: u64,
    /// How often each skill would have been given, whole or as a pointer.
    pub given: BTreeMap<String, u64>,
    /// For each skill, in how many turns it really was loaded.
    pub loaded: BTreeMap<String, u64>,
    /// The length of all that would have been added.
    pub characters: u64,
    /// The lines that were passed over.
    pub skipped: Skipped,
    /// The transcripts and projects that could not be read.
    #[serde(skip)]
    pub problems: Vec<Problem>,
    /// The turns so far, of which a fork has copies.
    #[serde(skip)]
    turns: HashSet<Digest>,
}

impl Archive {
    /// Runs every message through recall as the hook would, and records nothing.
    pub async fn replay(&self) -> Result<Replayed> {
        let mut replayed = Replayed::default();
        let mut problems = self.problems.clone();
        for place in &self.places {
            self.visit(place, &mut problems, async |responder| {
                self.replay_place(responder, place.transcripts.clone(), &mut replayed).await
            })
            .await?;
        }
        replayed.problems.extend(problems);
        Ok(replayed)
    }

    async fn replay_place(
        &self,
        responder: &Responder,
        transcripts: Vec<Transcript>,
        replayed: &mut Replayed,
    ) -> Result<()> {
        let book = responder.book().clone();
        let study = book.learning().history().study(&self.speaker).await?;
        let snapshot = book.snapshot().await?;
        let options = responder.turn_options();
        let mut so_far = std::mem::take(replayed);
        *replayed = blocking(move || {
            for transcript in &transcripts {
                so_far.add(transcript, &study, Replay::new(&book, &snapshot, &options));
            }
            so_far
        })
        .await?;
        Ok(())
    }
}

impl Replayed {
    /// This blocks.
    fn add(&mut self, transcript: &Transcript, study: &Study, mut replay: Replay) {
        let before = self.messages;
        match transcript.read(Bookmark::default(), |turn| self.add_turn(turn, study, &mut replay)) {
            Ok((_, skipped)) => self.skipped += skipped,
            Err(problem) => self.problems.push(problem),
        }
        self.sessions += u64::from(self.messages > before);
    }

    fn add_turn(&mut self, past: PastTurn, study: &Study, replay: &mut Replay) {
        // A copy counts for nothing, but the rest of its conversation holds what it was given.
        let counts = self.turns.insert(past.id);
        if past.follows_compaction {
            replay.compacted();
        }
        if let Some(turn) = past.message.map(|message| replay.turn(message)).filter(|_| counts) {
            self.messages += 1;
            self.messages_with_skills += u64::from(!turn.skills.is_empty());
            self.characters += turn.context.chars().count() as u64;
            for name in turn.skills {
                *self.given.entry(name).or_default() += 1;
            }
        }
        let mut names = HashSet::new();
        for entry in past.loads.iter().filter_map(|load| study.skill(load)) {
            replay.loaded(entry);
            if counts && names.insert(entry.name()) {
                *self.loaded.entry(entry.name().to_string()).or_default() += 1;
            }
        }
    }
}
