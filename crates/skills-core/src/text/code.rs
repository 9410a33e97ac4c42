//! Finds the code in Markdown, in one pass and little memory.

use std::ops::Range;

/// A longer run of backticks inside a line is decoration. Each length can cost one search in vain.
const MAX_INLINE_MARKS: usize = 8;
const FENCE_MARKS: usize = 3;

/// The byte ranges of fenced blocks and inline code, with their marks, in order.
///
/// A block that is never closed runs to the end of the text.
///
/// ```
/// let ranges: Vec<_> = skills_core::text::code_ranges("Run `ls`.\n~~~\npwd\n~~~\n").collect();
/// assert_eq!(ranges, [4..8, 10..22]);
/// ```
pub fn code_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let start = from + memchr::memchr2(b'`', b'~', &text.as_bytes()[from..])?;
            let marks = run_at(text, start);
            from = start + marks.len();
            let length = if opens_block(&text[..start], marks, &text[from..]) {
                Some(block_length(marks, &text[from..]))
            } else {
                inline_length(marks, &text[from..])
            };
            if let Some(length) = length {
                from += length;
                return Some(start..from);
            }
        }
    })
}

/// The run of one ASCII character that starts at `start`.
fn run_at(text: &str, start: usize) -> &str {
    let bytes = &text.as_bytes()[start..];
    let length = bytes.iter().take_while(|byte| **byte == bytes[0]).count();
    &text[start..start + length]
}

fn opens_block(before: &str, marks: &str, after: &str) -> bool {
    let margin = before.trim_end_matches([' ', '\t']);
    let starts_line = margin.is_empty() || margin.ends_with('\n');
    if !starts_line || marks.len() < FENCE_MARKS {
        return false;
    }
    let language = after.lines().next().unwrap_or_default();
    !language.contains('`')
}

fn block_length(marks: &str, after: &str) -> usize {
    let mut length = 0;
    for (number, line) in after.split_inclusive('\n').enumerate() {
        length += line.len();
        // In a chat, the closing fence often ends the last line of code.
        if number > 0 && line.trim_end().ends_with(marks) {
            break;
        }
    }
    length
}

/// Up to the end of the next run of the same length. Only a fence's length may cross a line end.
fn inline_length(marks: &str, after: &str) -> Option<usize> {
    if !marks.starts_with('`') || marks.len() > MAX_INLINE_MARKS {
        return None;
    }
    let mut length = 0;
    loop {
        let at = length + memchr::memchr2(b'`', b'\n', &after.as_bytes()[length..])?;
        let run = run_at(after, at);
        length = at + run.len();
        if run == marks {
            return Some(length);
        }
        if run.starts_with('\n') && marks.len() < FENCE_MARKS {
            return None;
        }
    }
}
