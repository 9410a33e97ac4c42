//! Plans the calls in which a model labels past messages and writes sample prompts, and makes them.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use jiff::Timestamp;
use skillbook::{
    Error, Result, Snapshot,
    skills_feedback::{
        Lesson,
        history::Study,
        labelling::{MESSAGES_PER_CALL, SKILLS_PER_CALL},
    },
};
use skills_core::{Digest, Entry, Model};

use super::{Archive, blocking};
use crate::transcript::{Bookmark, Transcript};

/// A model that fails this often in a row is down, and more calls would only be wasted.
const MAX_FAILURES_IN_A_ROW: usize = 2;
/// Lessons are bounded, and labelling more than fit would never end. The rest of the room is for
/// examples, uses and sample prompts.
const MAX_LABELLED: usize = 3000;

/// The calls that a model would be asked to answer. None has been made.
#[derive(Debug, Default)]
pub struct ModelWork {
    calls: Vec<Call>,
    /// For each message that was sent in several sessions, their number, by its lesson's key.
    repeats: HashMap<Digest, usize>,
}

#[derive(Debug)]
enum Call {
    /// These messages are of the place at this position.
    Label(usize, Vec<Lesson>),
    Samples(Vec<Entry>),
}

/// What came of a [`ModelWork`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ModelOutcome {
    /// How many calls were made.
    pub calls: usize,
    /// How many messages got a valid label.
    pub labelled: usize,
    /// How many valid sample prompts were written.
    pub samples: usize,
    /// Why each call that taught nothing failed.
    pub failures: Vec<String>,
}

impl ModelWork {
    /// How many calls it takes.
    pub fn calls(&self) -> usize {
        self.calls.len()
    }

    /// How many messages the model would be sent.
    pub fn messages(&self) -> usize {
        let count = |call: &Call| if let Call::Label(_, all) = call { all.len() } else { 0 };
        self.calls.iter().map(count).sum()
    }

    /// How many skills it would write sample prompts for.
    pub fn skills(&self) -> usize {
        let count = |call: &Call| if let Call::Samples(all) = call { all.len() } else { 0 };
        self.calls.iter().map(count).sum()
    }
}

impl Archive {
    /// Plans at most `max_calls`, for the latest messages that have no label and the skills that
    /// have no sample prompts. What is left over, or fails, is in the next plan.
    pub async fn plan_model_work(&self, max_calls: usize) -> Result<ModelWork> {
        let history = self.book.learning().history();
        let mut skills = history.lacking_samples(&self.book.snapshot().await?).await?;
        let mut latest = Latest::default();
        for (position, place) in self.places.iter().enumerate() {
            // What is wrong with a place was told when it was read.
            self.visit(place, &mut Vec::new(), async |responder| {
                let book = responder.book();
                let history = book.learning().history();
                skills.extend(history.lacking_samples(&book.snapshot().await?).await?);
                let study = history.study(&self.speaker).await?;
                let transcripts = place.transcripts.clone();
                let mut so_far = std::mem::take(&mut latest);
                latest = blocking(move || {
                    transcripts.iter().for_each(|it| so_far.add(position, &study, it));
                    so_far
                })
                .await?;
                Ok(())
            })
            .await?;
        }

        let mut seen = HashSet::new();
        skills.retain(|entry| seen.insert(entry.key()));
        let mut samples = skills.chunks(SKILLS_PER_CALL).map(|it| Call::Samples(it.to_vec()));
        let repeats = latest.repeats();
        let mut labels = latest.calls(history.labelled().await?).into_iter();
        // Real messages teach more, so they get two calls in three.
        let mut calls = Vec::new();
        while calls.len() < max_calls {
            let next = match calls.len() % 3 {
                1 => samples.next().or_else(|| labels.next()),
                _ => labels.next().or_else(|| samples.next()),
            };
            let Some(call) = next else { break };
            calls.push(call);
        }
        Ok(ModelWork { calls, repeats })
    }

    /// Makes the calls, and keeps what each one teaches before the next. `announce` is told the
    /// number of each, from 1.
    pub async fn do_model_work(
        &self,
        work: &ModelWork,
        model: Arc<dyn Model>,
        mut announce: impl FnMut(usize),
    ) -> Result<ModelOutcome> {
        let history = self.book.learning().history();
        history.keep_repeats(&self.speaker, &work.repeats).await?;
        let mut outcome = ModelOutcome::default();
        let mut failures_in_a_row = 0;
        for call in &work.calls {
            outcome.calls += 1;
            announce(outcome.calls);
            let (learned, total) = match call {
                Call::Label(position, drafts) => {
                    let Some(snapshot) = self.snapshot_of(*position).await? else { continue };
                    let learned = history.label(&self.speaker, &*model, &snapshot, drafts).await;
                    (learned, &mut outcome.labelled)
                }
                Call::Samples(skills) => {
                    let learned = history.write_samples(&self.speaker, &*model, skills).await;
                    (learned, &mut outcome.samples)
                }
            };
            match learned {
                Ok(0) => outcome.failures.push("the model's reply has no valid answer".into()),
                Ok(count) => {
                    *total += count;
                    failures_in_a_row = 0;
                    continue;
                }
                Err(Error::Model(cause)) => outcome.failures.push(cause.to_string()),
                Err(error) => return Err(error),
            }
            failures_in_a_row += 1;
            if failures_in_a_row == MAX_FAILURES_IN_A_ROW {
                break;
            }
        }
        Ok(outcome)
    }

    /// It is taken anew for each call, so that a shortlist gains from the labels before it.
    async fn snapshot_of(&self, position: usize) -> Result<Option<Snapshot>> {
        let Some(place) = self.places.get(position) else { return Ok(None) };
        self.visit(place, &mut Vec::new(), async |responder| responder.book().snapshot().await)
            .await
    }
}

/// The latest messages, as lessons without skills, each with the position of its place.
#[derive(Default)]
struct Latest(BTreeMap<(Timestamp, Digest), (usize, Lesson)>);

impl Latest {
    /// This blocks.
    fn add(&mut self, place: usize, study: &Study, transcript: &Transcript) {
        // A transcript that cannot be read was reported by the reading.
        let _ = transcript.read(Bookmark::default(), |turn| {
            let oldest = self.0.keys().next().filter(|_| self.0.len() >= MAX_LABELLED);
            if oldest.is_some_and(|oldest| (turn.at, turn.id) < *oldest) {
                return;
            }
            if let Some(draft) = study.draft(&transcript.session, &turn) {
                self.0.insert((turn.at, turn.id), (place, draft));
            }
            if self.0.len() > MAX_LABELLED {
                self.0.pop_first();
            }
        });
    }

    fn repeats(&self) -> HashMap<Digest, usize> {
        let mut sessions: HashMap<_, HashSet<_>> = HashMap::new();
        for (_, draft) in self.0.values() {
            sessions.entry(draft.key()).or_default().insert(&draft.session);
        }
        let counts = sessions.into_iter().map(|(key, sessions)| (key, sessions.len()));
        counts.filter(|(_, count)| *count > 1).collect()
    }

    /// The calls for those that are not `labelled`, the latest first.
    fn calls(self, mut labelled: HashSet<Digest>) -> Vec<Call> {
        let mut batches: Vec<(usize, Vec<Lesson>)> = Vec::new();
        for (place, draft) in self.0.into_values().rev() {
            if !labelled.insert(draft.key()) {
                continue;
            }
            let has_room = |batch: &&mut (usize, Vec<Lesson>)| {
                batch.0 == place && batch.1.len() < MESSAGES_PER_CALL
            };
            match batches.iter_mut().find(has_room) {
                Some((_, drafts)) => drafts.push(draft),
                None => batches.push((place, vec![draft])),
            }
        }
        batches.into_iter().map(|(place, drafts)| Call::Label(place, drafts)).collect()
    }
}
