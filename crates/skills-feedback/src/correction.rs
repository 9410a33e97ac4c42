//! Notices that a message puts the agent right, without a model.
//!
//! A message is cut into clauses, which are matched against the phrases of [`cues`]. There is no
//! regex to compile, since every short-lived `turn` process runs this.

mod cues;

/// People object at the start of a message. What follows is mostly pasted.
const MAX_BYTES: usize = 600;
/// The most words that `*` stands for.
const MAX_GAP: usize = 4;

/// Whether an English message tells the agent that it got something wrong.
///
/// ```
/// use skills_feedback::is_correction;
///
/// assert!(is_correction("No, use the other account"));
/// assert!(!is_correction("no problem, thanks"));
/// ```
pub fn is_correction(message: &str) -> bool {
    let own = own_words(&message[..message.floor_char_boundary(MAX_BYTES)]);
    let words: Vec<&str> = own.split_whitespace().collect();
    let clauses: Vec<Clause> = (words.split_inclusive(|word| matches!(*word, "," | "." | "?")))
        .map(Clause::new)
        .filter(|clause| !clause.words.is_empty())
        .collect();
    let owns_up = clauses.iter().any(|clause| clause.has(cues::OWN_FAULT));
    let is_softened = owns_up || clauses.iter().any(|clause| clause.has(cues::NO_FAULT));

    clauses.iter().any(Clause::finds_fault)
        || (!owns_up && opens_with_refusal(&clauses))
        || (!is_softened && redirects(&clauses))
}

/// "No, use the other one", but neither "no rush" nor "No, that's all".
fn opens_with_refusal(clauses: &[Clause]) -> bool {
    let is_no = |word: &&&str| is_among(word, cues::NO);
    let Some((first, later)) = clauses.split_first() else { return false };
    let noes = first.words.iter().take_while(is_no).count();
    let rest = Clause { words: &first.words[noes..], ..*first };
    let next = if rest.words.is_empty() {
        later.iter().find(|clause| !clause.words.iter().all(|word| is_no(&word)))
    } else {
        Some(&rest).filter(|rest| rest.has(cues::AFTER_BARE_NO))
    };
    noes > 0 && next.is_some_and(|next| !next.is_question && !next.has(cues::MERE_ANSWER))
}

/// "Use tabs, not spaces": it names no mistake, but only makes sense after one.
fn redirects(clauses: &[Clause]) -> bool {
    let is_contrast = |pair: &[Clause]| {
        pair[1].has(cues::CONTRAST) && !pair[1].is_question && !pair[1].has(cues::NO_CONTRAST)
    };
    let opening = &clauses[..clauses.len().min(3)];
    opening.windows(2).any(is_contrast)
        || opening.iter().any(|clause| !clause.is_question && clause.has(cues::REDIRECTION))
        || opening.first().is_some_and(|first| !first.is_question && first.has(cues::OPENING))
        || (opening.len() > 1 && opening[0].has(cues::OPENING_WITH_MORE))
}

#[derive(Clone, Copy)]
struct Clause<'a> {
    words: &'a [&'a str],
    is_question: bool,
}

impl<'a> Clause<'a> {
    fn new(tokens: &'a [&'a str]) -> Self {
        let words = match tokens {
            [words @ .., "," | "." | "?"] | words => words,
        };
        let fillers = words.iter().take_while(|word| is_among(word, cues::FILLERS)).count();
        Self { words: &words[fillers..], is_question: tokens.last() == Some(&"?") }
    }

    fn finds_fault(&self) -> bool {
        self.has(cues::REPROACH) || (!self.is_question && self.has(cues::FAULT))
    }

    /// Whether one of the phrases occurs, other than in a supposition or in reported speech.
    fn has(&self, phrases: &[&str]) -> bool {
        let supposed = self.words.iter().position(|word| is_among(word, cues::SUPPOSING));
        let starts = supposed.map_or(self.words.len(), |at| at + 1);
        phrases.iter().any(|phrase| match phrase.strip_prefix("^ ") {
            Some(phrase) => matches(phrase, self.words),
            None => (0..starts).any(|start| matches(phrase, &self.words[start..])),
        })
    }
}

/// Whether `words` start with the phrase. [`cues`] explains the notation.
fn matches(phrase: &str, words: &[&str]) -> bool {
    let (slot, rest) = phrase.split_once(' ').unwrap_or((phrase, ""));
    let starts_with = |choices| words.first().is_some_and(|word| is_among(word, choices));
    match slot {
        "" => true,
        "$" => words.is_empty(),
        "-ing" => words.first().is_some_and(|w| is_gerund(w)) && matches(rest, &words[1..]),
        "*" => (0..=MAX_GAP.min(words.len())).any(|skipped| matches(rest, &words[skipped..])),
        _ if slot.starts_with('!') => !starts_with(&slot[1..]) && matches(rest, words),
        _ => {
            (starts_with(slot.trim_end_matches('?')) && matches(rest, &words[1..]))
                || (slot.ends_with('?') && matches(rest, words))
        }
    }
}

fn is_gerund(word: &str) -> bool {
    word.ends_with("ing") && !word.ends_with("thing")
}

fn is_among(word: &str, choices: &str) -> bool {
    choices.as_bytes().split(|byte| *byte == b'|').any(|choice| choice == word.as_bytes())
}

/// The speaker's own words in lower case and without apostrophes, with ` , `, ` . ` or ` ? ` after
/// each clause. Code and quotations become the one word `_`.
fn own_words(message: &str) -> String {
    let prose = message.split("```").step_by(2).flat_map(str::lines);
    let mut own = String::new();
    for line in prose.filter(|line| !line.trim_start().starts_with(['>', '<', '{'])) {
        let line = line.to_lowercase().replace("actually,", "actually").replace("oh no", "oh");
        let unquoted: Vec<_> = line.split(['"', '“', '”', '`']).step_by(2).collect();
        let line =
            unquoted.join(" _ ").replace(" - ", ",").replace(" -- ", ",").replace("...", ",");
        let mut chars = line.chars().peekable();
        while let Some(c) = chars.next() {
            let ends_word = chars.peek().is_none_or(|next| !next.is_alphanumeric());
            match c {
                '\'' | '’' | '*' => {}
                ',' | ';' | '—' | '–' | '…' | '(' | ')' => own.push_str(" , "),
                '.' | '!' | ':' if ends_word => own.push_str(" . "),
                '?' if ends_word => own.push_str(" ? "),
                c if c.is_alphanumeric() || c.is_ascii_punctuation() => own.push(c),
                _ => own.push(' '),
            }
        }
        own.push_str(" . ");
    }
    own
}
