//! Splits YAML into fields by its lines alone, which works on broken YAML too.

use std::ops::Range;

/// Keys that are recognised even when the colon or the indentation is wrong.
const KNOWN_KEYS: [&str; 13] = [
    "name",
    "description",
    "license",
    "metadata",
    "requires",
    "bins",
    "anybins",
    "env",
    "os",
    "platforms",
    "always",
    "allowedtools",
    "disablemodelinvocation",
];

/// A key or list item with the lines that continue it.
#[derive(Debug)]
pub(super) struct Field {
    /// `-` for a list item.
    pub(super) key: String,
    /// What follows the key on its line.
    pub(super) value: String,
    /// Without the blank lines and comments that follow it.
    pub(super) lines: Range<usize>,
}

impl Field {
    pub(super) fn is(&self, key: &str) -> bool {
        same_key(&self.key, key)
    }

    /// The lines below the key's own.
    pub(super) fn below(&self) -> Range<usize> {
        self.lines.start + 1..self.lines.end
    }
}

/// The outermost fields of a mapping or a list.
pub(super) fn fields(lines: &[String]) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    let mut margin = usize::MAX;
    for (number, line) in lines.iter().enumerate().filter(|(_, line)| !is_filler(line)) {
        // In a mapping, a list may stand at its key's own indentation.
        let is_list = fields.first().is_none_or(|first| first.key == "-");
        let item = line.trim_start().strip_prefix("- ").filter(|_| is_list);
        let head = item.map(|value| ("-", value.trim())).or_else(|| key_of(line));
        match (head.filter(|_| indent(line) <= margin), fields.last_mut()) {
            (Some((key, value)), _) => {
                margin = indent(line);
                fields.push(Field {
                    key: key.into(),
                    value: value.into(),
                    lines: number..number + 1,
                });
            }
            (None, Some(field)) => field.lines.end = number + 1,
            (None, None) => {}
        }
    }
    fields
}

/// The key that a line opens, and the rest of the line.
pub(super) fn key_of(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.trim_start().split_once([':', '：'])?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | '/' | ' ');
    let is_key = !key.is_empty()
        && !key.starts_with('-')
        && key.chars().all(is_word)
        && key.split(' ').count() <= 3
        && (value.is_empty() || value.starts_with(char::is_whitespace) || is_known_key(key));
    is_key.then(|| (key, value.trim()))
}

pub(super) fn is_known_key(key: &str) -> bool {
    KNOWN_KEYS.iter().any(|known| same_key(key, known))
}

/// Compares keys as people mean them: `seeAlso`, `see_also` and `See-Also` are one.
pub(super) fn same_key(a: &str, b: &str) -> bool {
    fn letters(key: &str) -> impl Iterator<Item = u8> {
        key.bytes().filter(|b| !matches!(b, b'-' | b'_')).map(|b| b.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

pub(super) fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t', '\u{a0}']).len()
}

/// Whether a line is blank or a comment.
pub(super) fn is_filler(line: &str) -> bool {
    matches!(line.trim_start().chars().next(), None | Some('#'))
}
