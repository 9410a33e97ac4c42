//! What the job classifier sees of a message: its words, their pairs, and its shape.
//!
//! Small words stay in, unlike in the index: "why is it still not" says more than any noun.

use std::collections::BTreeMap;

use crate::{english, split_message::SplitMessage, words};

/// The cue that every message has, whose weights are the regressions' intercepts.
const ALWAYS: &str = "#always";
/// Of longer prose, this many words are read at each end.
const END_WORDS: usize = 120;
/// The file names in a message's paths are cues too, apart from its words.
const MAX_PLACES: usize = 5;
/// A word's start stands in for its misspellings, and for its forms in other languages.
const START_CHARS: usize = 4;

const PAIR: f32 = 0.7;
const START: f32 = 0.6;
const PLACE: f32 = 0.6;
const SHAPE: f32 = 0.35;

/// Contractions, as they are spelt once the apostrophe is gone.
const NEGATIONS: [&str; 13] = [
    "arent", "cannot", "cant", "couldnt", "didnt", "doesnt", "dont", "hasnt", "havent", "isnt",
    "wasnt", "wont", "wouldnt",
];
/// Each counts wherever it stands in a pasted text, as in `TypeError` or `panicked`.
const TROUBLE: [&str; 12] = [
    "assert",
    "denied",
    "error",
    "exception",
    "expected",
    "fail",
    "lint",
    "not found",
    "panic",
    "test",
    "traceback",
    "warn",
];

/// Each cue of the message with its value. The words together weigh the same in any message.
pub(crate) fn of(message: &SplitMessage) -> Vec<(String, f32)> {
    let words = plain_words(&message.topics());
    let mut cues = word_cues(&words);
    for place in message.places().take(MAX_PLACES) {
        let file = place.rsplit(['/', '\\']).next().unwrap_or(place);
        cues.extend(plain_words(file).iter().map(|word| (format!("@{word}"), PLACE)));
    }
    let length = cues.values().map(|value| value * value).sum::<f32>().sqrt();
    for value in cues.values_mut() {
        *value /= length;
    }
    for shape in shapes(message, words.len()) {
        cues.insert(format!("#{shape}"), SHAPE);
    }
    cues.insert(ALWAYS.to_owned(), 1.0);
    cues.into_iter().collect()
}

/// The words in lower case, with each contraction of "not" and each number made alike.
fn plain_words(prose: &str) -> Vec<String> {
    let mut plain = Vec::new();
    words::split(&prose.replace(['\'', '’'], "").to_lowercase(), |word| {
        if NEGATIONS.contains(&word) {
            plain.push(word.to_owned());
            plain.push("not".to_owned());
        } else if let Ok(number) = word.parse::<u64>() {
            let is_failed_request = matches!(number, 400..=429 | 500..=504);
            plain.push(if is_failed_request { "500" } else { "1" }.to_owned());
        } else {
            plain.push(word.to_owned());
        }
    });
    if plain.len() > 2 * END_WORDS {
        plain.drain(END_WORDS..plain.len() - END_WORDS);
    }
    plain
}

fn word_cues(words: &[String]) -> BTreeMap<String, f32> {
    let mut cues = BTreeMap::new();
    let mut previous = "^".to_owned();
    for word in words {
        let stem = english::stem_of_any(word);
        if word.starts_with(words::is_unspaced) {
            // Such a "word" is two characters, each of which may be a word itself.
            cues.extend(word.chars().map(|character| (format!("{character}~"), START)));
        } else {
            cues.insert(format!("{previous} {stem}"), PAIR);
            if let Some((last, character)) = word.char_indices().nth(START_CHARS - 1) {
                cues.insert(format!("{}~", &word[..last + character.len_utf8()]), START);
            }
        }
        cues.insert(stem.clone(), 1.0);
        previous = stem;
    }
    cues
}

fn shapes(message: &SplitMessage, words: usize) -> Vec<String> {
    let mut shapes = vec![format!("words {}", (words + 1).ilog2())];
    let prose = message.prose.trim();
    let tokens = || prose.split_whitespace();
    let marks = [
        ("question", prose.contains(['?', '？'])),
        ("command", prose.starts_with('/')),
        ("list", prose.lines().skip(1).any(is_list_item)),
        ("identifier", tokens().any(is_identifier)),
        ("line number", tokens().any(has_line_number)),
        ("error name", tokens().any(is_error_name)),
        ("pasted", !message.pasted.is_empty()),
    ];
    shapes
        .extend(marks.iter().filter(|(_, is_there)| *is_there).map(|(mark, _)| (*mark).to_owned()));

    let pasted = message.pasted.to_lowercase();
    for sign in TROUBLE.iter().filter(|sign| pasted.contains(**sign)) {
        shapes.push(format!("pasted {sign}"));
    }
    if pasted.split_whitespace().any(has_line_number) {
        shapes.push("pasted line number".to_owned());
    }
    shapes
}

fn is_list_item(line: &str) -> bool {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    line.starts_with("- ")
        || (after_number.len() < line.len() && after_number.starts_with(['.', ')']))
}

/// `camelCase` or `snake_case`.
fn is_identifier(token: &str) -> bool {
    let is_joint = |pair: &[u8]| {
        pair[0].is_ascii_lowercase() && (pair[1].is_ascii_uppercase() || pair[1] == b'_')
    };
    token.as_bytes().windows(2).any(is_joint)
}

/// As in `main.rs:12`.
fn has_line_number(token: &str) -> bool {
    token.split_once(':').is_some_and(|(file, rest)| {
        file.contains('.')
            && file.ends_with(char::is_alphabetic)
            && rest.starts_with(|c: char| c.is_ascii_digit())
    })
}

/// As in `TypeError:` or `error:`.
fn is_error_name(token: &str) -> bool {
    let name = token.trim_end_matches(':');
    let is_class = ["Error", "Exception"].iter().any(|end| name.ends_with(end) && name != *end);
    is_class || token.eq_ignore_ascii_case("error:")
}
