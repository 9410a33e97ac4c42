//! Parts a message into what the person wrote and what they pasted.
//!
//! A log is full of words that skills are about ("docker", "token", "queue"), and asks for none of
//! them. It is a sign of debugging, not a list of topics.

use std::borrow::Cow;

/// Of a longer message, this much is read at each end.
const END_BYTES: usize = 8 << 10;
/// A long line is judged in pieces of this many tokens, since some editors join a paste into one.
const PIECE_TOKENS: usize = 16;
/// A piece is prose if at least this share of its characters is in plain words.
const PLAIN_SHARE: f32 = 0.5;
/// The longest run of prose that can be a part of a paste.
const ISLAND_PIECES: usize = 3;
/// Less than this is a path or a command inside a sentence, and belongs to it.
const LEAST_PASTED_BYTES: usize = 150;

/// A message in two parts.
pub(crate) struct SplitMessage<'a> {
    pub(crate) prose: Cow<'a, str>,
    /// Logs, traces and code.
    pub(crate) pasted: String,
}

/// A line, or a part of a long one.
struct Piece {
    text: String,
    is_pasted: bool,
}

impl<'a> SplitMessage<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let text = ends(text);
        let mut pieces = pieces(&text);
        absorb_islands(&mut pieces);
        let part = |is_pasted: bool| -> String {
            let own = pieces.iter().filter(|piece| piece.is_pasted == is_pasted);
            own.map(|piece| piece.text.as_str()).collect()
        };
        let pasted = part(true);
        if pasted.len() < LEAST_PASTED_BYTES {
            return Self { prose: text, pasted: String::new() };
        }
        Self { prose: part(false).into(), pasted }
    }

    /// The prose without its paths and addresses. "Update @specs/brainstorm/zoom.md" says where,
    /// and asks for no brainstorming.
    pub(crate) fn topics(&self) -> String {
        self.prose.split_inclusive(char::is_whitespace).filter(|token| !is_place(token)).collect()
    }

    /// The paths and addresses that [`topics`](Self::topics) leaves out.
    pub(crate) fn places(&self) -> impl Iterator<Item = &str> {
        self.prose.split_whitespace().filter(|token| is_place(token))
    }
}

fn pieces(text: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut is_fenced = false;
    for line in text.lines() {
        is_fenced ^= line.matches("```").count() % 2 == 1;
        let tokens: Vec<&str> = line.split_whitespace().collect();
        let is_pasted_line = is_fenced || is_log_line(&tokens);
        let mut rest = tokens.chunks(PIECE_TOKENS).peekable();
        while let Some(tokens) = rest.next() {
            let end = if rest.peek().is_some() { " " } else { "\n" };
            let is_pasted = is_pasted_line || !is_prose(tokens);
            pieces.push(Piece { text: tokens.join(" ") + end, is_pasted });
        }
    }
    pieces
}

/// Logs have sentences too. A few pieces of prose between longer pastes belong to those.
fn absorb_islands(pieces: &mut [Piece]) {
    let mut runs: Vec<_> = pieces.chunk_by_mut(|a, b| a.is_pasted == b.is_pasted).collect();
    for middle in 1..runs.len().saturating_sub(1) {
        let around = runs[middle - 1].len() + runs[middle + 1].len();
        if runs[middle].len() <= ISLAND_PIECES.min(around - 1) {
            runs[middle].iter_mut().for_each(|piece| piece.is_pasted = true);
        }
    }
}

/// A path, an address or an `@` mention, but not a pair of words such as `CI/CD`.
fn is_place(token: &str) -> bool {
    let token = token.trim().trim_matches(['`', '"', '\'', '(', ')', ',', '.']);
    let separators = token.matches(['/', '\\']).count();
    token.is_ascii()
        && (token.starts_with('@') || separators > 1 || (separators == 1 && token.contains('.')))
}

/// The start and the end of a long message, where the request stands.
pub(crate) fn ends(text: &str) -> Cow<'_, str> {
    if text.len() <= 2 * END_BYTES {
        return text.into();
    }
    let head = &text[..text.floor_char_boundary(END_BYTES)];
    let tail = &text[text.ceil_char_boundary(text.len() - END_BYTES)..];
    format!("{head}\n{tail}").into()
}

/// Whether a line opens with a time or a level. What follows those often reads like a sentence.
fn is_log_line(tokens: &[&str]) -> bool {
    const LEVELS: [&str; 7] = ["TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "FATAL"];
    let is_time = |token: &str| {
        token.matches(':').count() >= 2 && token.bytes().filter(u8::is_ascii_digit).count() >= 6
    };
    let is_level = |token: &str| LEVELS.contains(&token.trim_matches(['[', ']', ':']));
    tokens.iter().take(3).any(|token| is_time(token) || is_level(token))
}

fn is_prose(tokens: &[&str]) -> bool {
    // One long path must not outweigh the sentence around it.
    let size = |token: &&str| token.len().min(12);
    let plain: usize = tokens.iter().filter(|token| is_plain_word(token)).map(size).sum();
    let all: usize = tokens.iter().map(size).sum();
    plain as f32 >= PLAIN_SHARE * all as f32
}

fn is_plain_word(token: &str) -> bool {
    if token.contains(crate::words::is_unspaced) {
        return true;
    }
    let word = token.trim_matches(|c: char| ".,:!?\"'()*“”‘’¿¡".contains(c));
    !word.is_empty() && word.chars().all(|c| c.is_alphabetic() || "-'’".contains(c))
}
