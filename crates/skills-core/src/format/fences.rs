//! Finds where a file's frontmatter starts and ends.

use std::ops::Range;

use super::{encoding::BYTE_ORDER_MARK, outline};

/// Byte positions in a text with `\n` line ends.
#[derive(Debug)]
pub(super) struct Fences {
    /// Where the opening fence starts. Blank lines and comments may stand above it.
    pub(super) start: usize,
    pub(super) yaml: Range<usize>,
    /// The line, from 1, that `yaml` starts on.
    pub(super) first_line: usize,
    pub(super) body: usize,
    pub(super) is_closed: bool,
}

impl Fences {
    pub(super) fn find(text: &str) -> Option<Self> {
        let start = text.len() - after_preamble(text).len();
        let opening = text[start..].split_inclusive('\n').next().filter(|line| is_fence(line))?;
        let margin = start - text[..start].trim_end_matches(' ').len();
        let first = start + opening.len();

        let closing = lines_from(text, first).find(|(_, line)| {
            outline::indent(line) <= margin && (is_fence(line.trim_start()) || line.trim() == "...")
        });
        let limit = closing.map_or(text.len(), |(at, _)| at);
        let (end, body, is_closed) = match (closing, body_within(&text[..limit], first)) {
            (Some((at, line)), None) => (at, at + line.len(), true),
            (Some(_), Some(body)) => (body, body, false),
            (None, _) => {
                let body = first_markdown_line(text, first).unwrap_or(limit);
                (body, body, false)
            }
        };
        // A body can open with a horizontal rule too. Then no key follows it.
        let mut content = text[first..end].lines().filter(|line| !outline::is_filler(line));
        let has_keys = content.clone().any(|line| outline::key_of(line).is_some());
        let is_json = content.clone().next().is_some_and(|line| line.starts_with('{'));
        let is_empty = is_closed && content.next().is_none();
        let first_line = text[..first].matches('\n').count() + 1;
        let fences = Self { start, yaml: first..end, first_line, body, is_closed };
        (has_keys || is_json || is_empty).then_some(fences)
    }

    pub(super) fn lines(&self, text: &str) -> Vec<String> {
        text[self.yaml.clone()].lines().map(str::to_owned).collect()
    }
}

pub(super) fn after_preamble(mut text: &str) -> &str {
    loop {
        // Decoding takes one mark away. A file that was saved twice can have another.
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == BYTE_ORDER_MARK);
        match text.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}

fn is_fence(line: &str) -> bool {
    line.starts_with("---") && line.trim_start_matches('-').trim().is_empty()
}

fn lines_from(text: &str, start: usize) -> impl Iterator<Item = (usize, &str)> {
    text[start..]
        .split_inclusive('\n')
        .scan(start, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

/// The first heading, or unindented line after a blank one, that is no key.
fn first_markdown_line(text: &str, start: usize) -> Option<usize> {
    let is_markdown = |(at, line): &(usize, &str)| {
        let follows_blank = text[..*at].ends_with("\n\n");
        line.starts_with('#') || (follows_blank && is_prose(line))
    };
    lines_from(text, start).find(is_markdown).map(|(at, _)| at)
}

/// Where the body starts if the closing fence was forgotten, and `text` ends at a horizontal rule.
fn body_within(text: &str, start: usize) -> Option<usize> {
    let body = first_markdown_line(text, start)?;
    let lines = || text[body..].lines();
    let is_body = text[body..].starts_with('#')
        && lines().any(is_prose)
        && !lines().filter_map(outline::key_of).any(|(key, _)| outline::is_known_key(key))
        && super::yaml::parse(&text[start..]).is_err();
    is_body.then_some(body)
}

fn is_prose(line: &str) -> bool {
    outline::indent(line) == 0 && !outline::is_filler(line) && outline::key_of(line).is_none()
}
