//! Finds the skills that are too thin to be useful, or worth tightening.

use std::cmp::Reverse;

use skills_core::{Entry, text::counted};

use super::{
    Pass,
    candidate::{Candidate, FeedbackBySkill, body_chars},
};
use crate::{Feedback, Kind};

/// A body shorter than this is too short to be useful.
const THIN_CHARS: usize = 200;
/// A skill is worth tightening from this many uses and this length of body.
const OFTEN: u64 = 5;
const WORDY_CHARS: usize = 400;

/// The skills to expand or optimize: first those that drew the most complaints, then the most used.
pub(super) fn candidates(writable: &[&Entry], by_skill: &FeedbackBySkill) -> Vec<Candidate> {
    let mut ranked = Vec::new();
    for entry in writable {
        let feedback = by_skill.get(&entry.key()).map_or(&[][..], Vec::as_slice);
        let downs = feedback.iter().filter(|feedback| feedback.kind == Kind::Down).count();
        if let Some(found) = candidate(entry, feedback, downs) {
            let rank = (found.obstacle, Reverse(downs), Reverse(entry.notes.usage.uses));
            ranked.push((rank, found));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, found)| found).collect()
}

fn candidate(entry: &Entry, feedback: &[&Feedback], downs: usize) -> Option<Candidate> {
    let chars = body_chars(entry);
    let uses = entry.notes.usage.uses;
    let is_thin = chars < THIN_CHARS && !entry.is_anti_pattern();
    let has_words = feedback.iter().any(|feedback| !feedback.text.is_empty());
    let (pass, reason) = if is_thin && (has_words || downs == 0) {
        (Pass::Expand, format!("has only {}", counted(chars, "character")))
    } else if downs > 0 {
        (Pass::Optimize, format!("drew {} down", counted(downs, "thumb")))
    } else if uses >= OFTEN && chars >= WORDY_CHARS {
        (Pass::Optimize, format!("was used {uses} times"))
    } else {
        return None;
    };
    let mut found = Candidate::new(pass, &[entry], reason).with_evidence(feedback);
    if pass == Pass::Expand && !has_words {
        found.obstacle = Some("there is no feedback to expand it from");
    }
    Some(found)
}
