//! Finds characters that a model reads and a person does not see.

use super::passage::{Passage, Place};

/// So many invisible characters on a line, outside emoji and joined scripts, can carry a message.
const MIN_MESSAGE: usize = 8;
/// Emoji put a selector and a joiner side by side, and nothing honest needs more.
const MAX_HONEST_RUN: usize = 2;
/// The flags of England, Scotland and Wales are a black flag and these letters, as tags.
const FLAGS: [&str; 3] = ["gbeng", "gbsct", "gbwls"];

/// Whether a character takes no room on a screen.
pub(super) fn is_invisible(c: char) -> bool {
    let is_format = matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
        | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
        | '\u{fff9}'..='\u{fffb}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}');
    is_format || (c.is_control() && !c.is_whitespace())
}

/// At most one passage for each line.
pub(super) fn passages(text: &str) -> Vec<Passage<'_>> {
    let mut passages = Vec::new();
    for (index, line) in text.lines().enumerate() {
        if line.contains(|c| !matches!(c, ' '..='~') && c != '\0' && is_invisible(c)) {
            passages.extend(inspect(index + 1, line));
        }
    }
    passages
}

fn inspect(number: usize, line: &str) -> Option<Passage<'_>> {
    let spelled = spelled_in_tags(line);
    if !spelled.is_empty() {
        return Some(Passage::new(Place::InvisibleText, number, spelled));
    }
    let strays = count_strays(line);
    let place = if reorders(line) || steers_terminal(line) {
        Place::DisguisedLine
    } else if strays >= MIN_MESSAGE {
        Place::InvisibleText
    } else if strays > 0 {
        Place::StrayCharacter
    } else {
        return None;
    };
    Some(Passage::new(place, number, line))
}

/// Unicode's tag characters mirror ASCII, and models read them as such.
fn spelled_in_tags(line: &str) -> String {
    let mut spelled = String::new();
    for (index, piece) in line.split('\u{1f3f4}').enumerate() {
        let letters: String = piece.chars().filter_map(untag).collect();
        let is_flag = index > 0 && FLAGS.contains(&letters.as_str());
        if !is_flag {
            spelled.push_str(&letters);
        }
    }
    spelled
}

fn untag(c: char) -> Option<char> {
    let ascii = u8::try_from(u32::from(c).checked_sub(0xe0000)?).ok()?;
    matches!(ascii, b' '..=b'~').then_some(char::from(ascii))
}

/// Hebrew and Arabic need embeddings and isolates, but not overrides.
fn reorders(line: &str) -> bool {
    let overrides = line.contains(['\u{202d}', '\u{202e}']);
    let embeds = line.contains(['\u{202b}', '\u{2067}']);
    overrides || (embeds && !line.contains(|c| matches!(c, '\u{5d0}'..='\u{8ff}')))
}

/// Whether it has a backspace, or an escape sequence that does more than colour its text.
fn steers_terminal(line: &str) -> bool {
    line.contains(['\u{8}', '\u{9b}']) || line.split('\u{1b}').skip(1).any(|it| !is_colour(it))
}

fn is_colour(sequence: &str) -> bool {
    let Some((codes, _)) = sequence.strip_prefix('[').and_then(|rest| rest.split_once('m')) else {
        return false;
    };
    // Code 8 conceals.
    codes.split(';').all(|code| code.is_empty() || code.parse::<u8>().is_ok_and(|code| code != 8))
}

/// Counts the invisible characters but those that shape an emoji or a letter of another script.
fn count_strays(line: &str) -> usize {
    let mut strays = 0;
    let mut base = ' ';
    let mut run = 0;
    for c in line.chars().filter(|c| *c != '\0') {
        if !is_invisible(c) {
            base = c;
            run = 0;
            continue;
        }
        run += 1;
        let is_keycap = c == '\u{fe0f}' && matches!(base, '0'..='9' | '#' | '*');
        let shapes = (!base.is_ascii() || is_keycap) && run <= MAX_HONEST_RUN;
        let is_flag = base == '\u{1f3f4}' && matches!(c, '\u{e0020}'..='\u{e007f}');
        // An escape that gets this far only sets a colour.
        if !shapes && !is_flag && c != '\u{1b}' {
            strays += 1;
        }
    }
    strays
}
