//! Splits a caller's arguments into words.
//!
//! A shell's lexer does not fit: people type `#12`, `C:\logs` and `don't`, and mean them as they
//! stand.

/// No skill numbers more arguments than this, and a pasted log is not worth splitting.
const MAX_WORDS: usize = 1024;

/// Quotes of either kind, and a backslash before a space, keep words together.
pub(super) fn split(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() && words.len() < MAX_WORDS {
        let (word, after) = first_word(rest);
        words.push(word);
        rest = after.trim_start();
    }
    words
}

fn first_word(mut rest: &str) -> (String, &str) {
    let mut word = String::new();
    while let Some(c) = rest.chars().next().filter(|c| !c.is_whitespace()) {
        rest = &rest[c.len_utf8()..];
        let is_apostrophe = c == '\'' && word.ends_with(char::is_alphanumeric);
        if c == '\\' && rest.starts_with([' ', '"', '\'']) {
            word.push_str(&rest[..1]);
            rest = &rest[1..];
        } else if !is_apostrophe && let Some((quoted, after)) = quotation(c, rest) {
            word.push_str(&quoted);
            rest = after;
        } else {
            word.push(c);
        }
    }
    (word, rest)
}

/// If `mark` is a quote that `text` closes: what stands between the two, and what follows.
fn quotation(mark: char, text: &str) -> Option<(String, &str)> {
    match mark {
        '\'' => {
            let (quoted, after) = text.split_once('\'')?;
            Some((quoted.to_owned(), after))
        }
        '"' => {
            let (end, _) = text.match_indices('"').find(|(at, _)| !text[..*at].ends_with('\\'))?;
            Some((text[..end].replace("\\\"", "\""), &text[end + 1..]))
        }
        _ => None,
    }
}
