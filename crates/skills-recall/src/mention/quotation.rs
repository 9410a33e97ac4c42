//! Finds the parts of a message that are somebody else's words: quoted, or pasted.

use std::ops::Range;

use skills_core::text::code_ranges;

/// Each opening mark, with the marks that close it.
const QUOTES: [(char, &[char]); 9] = [
    ('"', &['"', '”']),
    ('\'', &['\'']),
    ('“', &['”', '"']),
    ('‘', &['’']),
    ('„', &['“', '”']),
    ('«', &['»']),
    ('»', &['«']),
    ('「', &['」']),
    ('『', &['』']),
];
/// Each tag that is never closed costs a search of the whole message.
const MAX_UNCLOSED_TAGS: usize = 16;

const LOG_LEVELS: [&str; 8] =
    ["TRACE", "DEBUG", "INFO", "NOTICE", "WARN", "WARNING", "ERROR", "FATAL"];
/// The first words of a shell session's lines, of diagnostics and of comments.
const PASTED_OPENINGS: [&str; 9] =
    ["$", "//", "bash:", "sh:", "zsh:", "error:", "Error:", "warning:", "fatal:"];
/// A line that ends in a colon and has one of these words announces a paste.
const ANNOUNCING: [&str; 16] = [
    "log",
    "logs",
    "output",
    "error",
    "trace",
    "traceback",
    "transcript",
    "email",
    "message",
    "readme",
    "paste",
    "pasted",
    "says",
    "said",
    "wrote",
    "reads",
];

/// Byte ranges of one message, sorted and apart.
pub(super) struct Quotations(Vec<Range<usize>>);

impl Quotations {
    pub(super) fn of(text: &str) -> Self {
        // One word in backticks is often only a name set in code style, so the caller decides.
        let is_code = |range: &Range<usize>| text[range.clone()].contains(char::is_whitespace);
        let mut ranges: Vec<_> = code_ranges(text).filter(is_code).collect();
        ranges.extend(pasted_lines(text));
        ranges.extend(elements(text));
        // A stray quote inside a paste must not pair with one of the writer's.
        let mut found = Self::merged(ranges);
        let quoted = in_quotes(text, &found);
        found.0.extend(quoted);
        Self::merged(found.0)
    }

    pub(super) fn contains(&self, offset: usize) -> bool {
        let next = self.0.partition_point(|range| range.end <= offset);
        self.0.get(next).is_some_and(|range| range.contains(&offset))
    }

    fn merged(mut ranges: Vec<Range<usize>>) -> Self {
        ranges.sort_by_key(|range| range.start);
        let mut apart: Vec<Range<usize>> = Vec::new();
        for range in ranges {
            match apart.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => apart.push(range),
            }
        }
        Self(apart)
    }
}

/// What the lines before this one make of it.
#[derive(Clone, Copy, PartialEq)]
enum Block {
    Prose,
    /// A paste was announced, and has not begun.
    Announced,
    /// It lasts until a blank line.
    Pasted,
    Diff,
}

fn pasted_lines(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut block = Block::Prose;
    // Space before the first word of a message is no indentation.
    let mut start = text.len() - text.trim_start().len();
    for line in text.trim_start().split_inclusive('\n') {
        let is_blank = line.trim().is_empty();
        block = match block {
            _ if line.starts_with("@@ ") => Block::Diff,
            Block::Diff if line.starts_with(['+', '-', ' ']) => Block::Diff,
            Block::Announced if is_blank => Block::Announced,
            Block::Announced | Block::Pasted if !is_blank => Block::Pasted,
            _ => Block::Prose,
        };
        if matches!(block, Block::Pasted | Block::Diff) || looks_pasted(line) {
            ranges.push(start..start + line.len());
        } else if announces_paste(line) {
            block = Block::Announced;
        }
        start += line.len();
    }
    ranges
}

fn looks_pasted(line: &str) -> bool {
    let Some(first) = line.split_whitespace().next() else { return false };
    let is_indented = line.starts_with("    ") || line.starts_with('\t');
    let is_list_item = matches!(first, "-" | "*")
        || first.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u8>().is_ok());
    (is_indented && !is_list_item)
        || first.starts_with('>')
        || PASTED_OPENINGS.contains(&first)
        || is_log_line(line)
}

/// A log's line has a time, a date or a level among its first words.
fn is_log_line(line: &str) -> bool {
    let is_stamp = |word: &str| {
        let digits = word.bytes().filter(u8::is_ascii_digit).count();
        digits >= 5 && word.matches(':').count() >= 2
    };
    let is_date = |word: &str| {
        let parts: Vec<_> = word.splitn(4, ['-', '/', 'T']).take(3).collect();
        parts.len() == 3 && parts.iter().all(|part| part.parse::<u16>().is_ok())
    };
    let words = line.split_whitespace().take(4);
    for (position, word) in words.enumerate() {
        // "/schedule 09:00:00" is a call with an argument.
        if word.starts_with(['/', '$']) {
            return false;
        }
        let word = word.trim_matches(['[', ']', ':', ',']);
        let is_first = position == 0;
        if is_stamp(word) || (is_first && (is_date(word) || LOG_LEVELS.contains(&word))) {
            return true;
        }
    }
    false
}

fn announces_paste(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphanumeric());
    line.trim_end().ends_with(':')
        && words.any(|word| ANNOUNCING.iter().any(|known| word.eq_ignore_ascii_case(known)))
}

/// Elements such as `<log>…</log>`, in which people and hosts wrap what they paste.
fn elements(text: &str) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut unclosed = 0;
    for (start, _) in text.match_indices('<') {
        let rest = &text[start + 1..];
        let is_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        let (name, after) = rest.split_at(rest.find(|c| !is_name(c)).unwrap_or(rest.len()));
        let is_inside = ranges.last().is_some_and(|last| last.contains(&start));
        if is_inside || name.is_empty() || !after.starts_with(['>', ' ']) {
            continue;
        }
        match rest.find(&format!("</{name}>")) {
            Some(length) => ranges.push(start..start + 1 + length),
            None if unclosed == MAX_UNCLOSED_TAGS => break,
            None => unclosed += 1,
        }
    }
    ranges
}

fn in_quotes(text: &str, pasted: &Quotations) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    // For each kind of quote, how far a search for its end has been in vain.
    let mut searched = [0; QUOTES.len()];
    for (start, c) in text.char_indices() {
        let Some(kind) = QUOTES.iter().position(|(opening, _)| *opening == c) else { continue };
        let is_inside = ranges.last().is_some_and(|last| last.contains(&start));
        // An apostrophe, or the inches of `5"`.
        let follows_word = c.is_ascii() && text[..start].ends_with(is_spaced_letter);
        if is_inside || follows_word || start < searched[kind] || pasted.contains(start) {
            continue;
        }
        match closing(text, start + c.len_utf8(), QUOTES[kind].1, pasted) {
            Ok(end) => ranges.push(start..end),
            Err(limit) => searched[kind] = limit,
        }
    }
    ranges
}

/// Where a quotation that goes on at `from` ends, or else where the search stopped.
fn closing(text: &str, from: usize, marks: &[char], pasted: &Quotations) -> Result<usize, usize> {
    // Single quotes are easily apostrophes, so they must close on their line, and end a word.
    let is_single = marks.iter().any(|mark| matches!(mark, '\'' | '’'));
    for (at, c) in text[from..].char_indices() {
        let end = from + at + c.len_utf8();
        if is_single && c == '\n' {
            return Err(end);
        }
        let is_apostrophe = is_single && text[end..].starts_with(is_spaced_letter);
        if marks.contains(&c) && !is_apostrophe && !pasted.contains(from + at) {
            return Ok(end);
        }
    }
    Err(text.len())
}

fn is_spaced_letter(c: char) -> bool {
    c.is_alphanumeric() && !crate::words::is_unspaced(c)
}
