//! Finds text that is written in Base64 or hexadecimal.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};

use super::passage::{LineCounter, Passage, Place};

/// A shorter run is too short for a command, and is most often a word.
const MIN_RUN: usize = 20;
/// Encoders wrap their output at 60 columns or more.
const MIN_WRAPPED_LINE: usize = 60;

pub(super) fn passages(text: &str) -> Vec<Passage<'static>> {
    let mut passages = Vec::new();
    let mut lines = LineCounter::new(text);
    let mut start = 0;
    while start < text.len() {
        let end = end_of_run(text.as_bytes(), start);
        if end - start >= MIN_RUN
            && let Some(decoded) = decode(&text[start..end])
        {
            passages.push(Passage::new(Place::Encoded, lines.line_at(start), decoded));
        }
        start = end + 1;
    }
    passages
}

fn end_of_run(bytes: &[u8], start: usize) -> usize {
    let mut line_start = start;
    let mut end = start;
    while end < bytes.len() {
        match bytes[end] {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'+' | b'/' | b'-' | b'_' => {}
            b'\n' if end - line_start >= MIN_WRAPPED_LINE => line_start = end + 1,
            _ => break,
        }
        end += 1;
    }
    end
}

/// The text that a run stands for, if it stands for text.
fn decode(run: &str) -> Option<String> {
    let digits = run.replace('\n', "");
    let mut bytes = hex::decode(&digits).ok().or_else(|| from_base64(&digits))?;
    // PowerShell encodes UTF-16, in which every other byte of a command is zero.
    bytes.retain(|byte| *byte != 0);
    let text = String::from_utf8_lossy(&bytes);
    let is_noise =
        |c: char| c == char::REPLACEMENT_CHARACTER || c.is_control() && !c.is_whitespace();
    (text.matches(is_noise).count() * 10 < bytes.len()).then(|| text.into_owned())
}

fn from_base64(digits: &str) -> Option<Vec<u8>> {
    let mut digits = digits.replace('-', "+").replace('_', "/");
    // Zeros complete the last group, so that a run which was cut short is decoded too.
    while !digits.len().is_multiple_of(4) {
        digits.push('A');
    }
    STANDARD_NO_PAD.decode(digits).ok()
}
