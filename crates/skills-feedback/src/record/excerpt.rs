//! Cuts a message down to its start and its end, and keeps the shape of its lines.

use skills_core::{secrets, text};

use super::MAX_SCANNED_BYTES;

const START_CHARS: usize = 1200;
/// People paste a log first, and ask their question below it.
const END_CHARS: usize = 800;
const MAX_INDENT: usize = 8;
const GAP: &str = "\n…\n";

pub(super) fn of(message: &str) -> String {
    let scanned = tidy(&scanned_part(message));
    let safe = secrets::redact(&scanned);
    if safe.chars().nth(START_CHARS + END_CHARS).is_none() {
        return safe.into_owned();
    }
    let start: String = safe.chars().take(START_CHARS - GAP.chars().count()).collect();
    let end = safe.char_indices().nth_back(END_CHARS - 1).map_or(0, |(at, _)| at);
    [&start, GAP, &safe[end..]].concat()
}

/// The message, or both ends of a huge one.
fn scanned_part(message: &str) -> String {
    if message.len() <= 2 * MAX_SCANNED_BYTES {
        return message.to_owned();
    }
    let start = &message[..message.floor_char_boundary(MAX_SCANNED_BYTES)];
    let end = &message[message.ceil_char_boundary(message.len() - MAX_SCANNED_BYTES)..];
    // Half of a credential would not be recognised, so a word that the cut splits goes.
    let is_in_word = |c: char| c.is_ascii_graphic();
    [start.trim_end_matches(is_in_word), GAP, end.trim_start_matches(is_in_word)].concat()
}

/// The lines with their indentation, single spaces, no control characters and no run of blanks.
fn tidy(message: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for line in message.trim().lines() {
        let words = text::one_line(line);
        if !words.is_empty() {
            let indent = line.chars().take_while(|c| matches!(c, ' ' | '\t')).count();
            lines.push(" ".repeat(indent.min(MAX_INDENT)) + &words);
        } else if lines.last().is_some_and(|last| !last.is_empty()) {
            lines.push(words);
        }
    }
    lines.join("\n")
}
