//! Reads the plain YAML that most frontmatter is, several times faster than a full parser.
//!
//! It knows indented mappings, lists of scalars, and text. At anything else it gives up, and
//! never guesses: whatever it accepts, the full parser reads the same.

use std::{iter::Peekable, str::SplitTerminator};

use super::{Node, full, scalar::needs_escape};
use crate::format::MAX_FRONTMATTER_BYTES;

const MAX_MARGIN: usize = 16;
const MAX_BRACKETS: usize = 16;

pub(super) fn parse(source: &str) -> Option<Node> {
    let is_simple = |byte: u8| matches!(byte, b' '..=b'~' | b'\n');
    // The fold has no early exit, so it compiles to vector instructions.
    let is_printable = source.bytes().fold(true, |all, byte| all & is_simple(byte))
        || !source.contains(|c| c != '\n' && needs_escape(c));
    if !is_printable || !source.ends_with('\n') || source.len() > MAX_FRONTMATTER_BYTES {
        return None;
    }
    Lines(source.split_terminator('\n').peekable()).map(0)
}

/// A method's `margin` is the indentation of the mapping or list that it reads or reads within.
struct Lines<'a>(Peekable<SplitTerminator<'a, char>>);

impl<'a> Lines<'a> {
    /// The next line that is not empty, as its indentation and the rest.
    fn peek(&mut self) -> Option<(usize, &'a str)> {
        while self.0.next_if_eq(&"").is_some() {}
        self.0.peek().map(|line| split(line))
    }

    /// The very next line, if it is indented past `margin`.
    fn continuation(&mut self, margin: usize) -> Option<(usize, &'a str)> {
        self.0.next_if(|line| split(line).0 > margin).map(split)
    }

    fn map(&mut self, margin: usize) -> Option<Node> {
        let mut entries = Vec::new();
        while let Some((indent, line)) = self.peek().filter(|(indent, _)| *indent >= margin) {
            let (key, rest) = line.split_once(':')?;
            let is_spaced = rest.is_empty() || rest.starts_with(' ');
            if indent > margin || margin > MAX_MARGIN || !is_spaced || !is_key(key) {
                return None;
            }
            self.0.next();
            let value = match rest.trim_matches(' ') {
                "" => self.nested(margin),
                header @ (">" | ">-" | "|" | "|-") => self.block(margin, header),
                value => self.scalar(margin, value),
            };
            entries.push((key.to_owned(), value?));
        }
        (!entries.is_empty()).then_some(Node::Map(entries))
    }

    fn nested(&mut self, margin: usize) -> Option<Node> {
        match self.peek() {
            Some((indent, line)) if indent >= margin && line.starts_with("- ") => self.list(indent),
            Some((indent, _)) if indent > margin => self.map(indent),
            _ => Some(Node::Null),
        }
    }

    fn list(&mut self, margin: usize) -> Option<Node> {
        let mut items = Vec::new();
        while let Some((indent, line)) = self.peek()
            && let Some(item) = line.strip_prefix("- ").filter(|_| indent == margin)
        {
            self.0.next();
            items.push(self.scalar(margin, item.trim_matches(' '))?);
        }
        Some(Node::List(items))
    }

    /// Folded or literal text whose lines are all indented alike.
    fn block(&mut self, margin: usize, header: &str) -> Option<Node> {
        let (first_indent, first) = self.continuation(margin).filter(|(_, l)| !l.is_empty())?;
        let mut text = first.to_owned();
        while let Some((indent, line)) = self.continuation(margin) {
            if indent != first_indent || line.is_empty() {
                return None;
            }
            text.extend([if header.starts_with('>') { " " } else { "\n" }, line]);
        }
        if !header.ends_with('-') {
            text.push('\n');
        }
        Some(Node::Text(text))
    }

    fn scalar(&mut self, margin: usize, value: &str) -> Option<Node> {
        if !value.starts_with(char::is_alphabetic) || is_keyword(value) {
            return quoted(value).or_else(|| by_full_parser(value));
        }
        let mut text = unquoted(value)?.to_owned();
        while let Some((_, line)) = self.continuation(margin) {
            text.extend([" ", unquoted(line.trim_end_matches(' '))?]);
        }
        Some(Node::Text(text))
    }
}

fn split(line: &str) -> (usize, &str) {
    let rest = line.trim_start_matches(' ');
    (line.len() - rest.len(), rest)
}

fn is_key(key: &str) -> bool {
    key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.len() <= 64
        && key.bytes().all(|b| b.is_ascii_alphanumeric() || matches!(b, b'-' | b'_'))
        && !is_keyword(key)
}

fn is_keyword(word: &str) -> bool {
    ["true", "false", "null"].iter().any(|keyword| word.eq_ignore_ascii_case(keyword))
}

fn unquoted(line: &str) -> Option<&str> {
    let is_syntax = line.starts_with('#') || line.ends_with(':');
    (!line.is_empty() && !is_syntax && !line.contains(": ") && !line.contains(" #")).then_some(line)
}

/// Text in quotes, with nothing to unescape.
fn quoted(value: &str) -> Option<Node> {
    let quote = value.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let text = value[1..].strip_suffix(quote)?;
    (!text.contains(quote) && !text.contains('\\')).then(|| Node::Text(text.to_owned()))
}

/// A number, escaped text or bracketed collection that is complete on its line.
fn by_full_parser(value: &str) -> Option<Node> {
    let is_quoted = value.starts_with(['"', '\'']);
    let stands_alone = value.starts_with(|c: char| c.is_alphanumeric() || "[{\"'".contains(c))
        && (is_quoted || !value.contains(['&', '*']))
        && value.matches(['[', '{']).count() <= MAX_BRACKETS;
    match stands_alone.then(|| full::parse(&format!("k: {value}\n")))? {
        Ok(Node::Map(mut entries)) => entries.pop().map(|(_, value)| value),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    use super::*;

    const MARGINS: &[&str] = &["", "", "", "", "  ", "  ", " ", "    "];
    const HEADS: &[&str] = &["a: ", "b-c: ", "d: ", "a:", "- ", "- ", "", "True: ", "e : ", "-"];
    const WORDS: &[&str] = &[
        "word",
        "two words",
        "é",
        "語",
        " ",
        "null",
        "TRUE",
        "inf",
        "1.10",
        "0x1f",
        "~",
        ">",
        ">-",
        "|",
        "|-",
        "\"q\"",
        "'q'",
        "\"",
        "'",
        "\\n",
        ":",
        ": ",
        "#",
        " #",
        "[x, y]",
        "{x: y}",
        "[",
        "]",
        ",",
        "&x ",
        "*x",
        "!t ",
        "- ",
        "? ",
        "---",
        "%",
        "\t",
        "\u{a0}",
        "\u{85}",
        "\u{2028}",
    ];

    fn line() -> impl Strategy<Value = String> {
        let word = prop_oneof![Just("word"), select(WORDS)];
        (select(MARGINS), select(HEADS), prop::collection::vec(word, 0..3))
            .prop_map(|(margin, head, words)| format!("{margin}{head}{}\n", words.concat()))
    }

    #[test]
    fn it_reads_what_frontmatter_usually_is() {
        let source = "name: deploy\ndescription: Use when shipping,\n  or rolling back\n\n\
            notes: >-\n  one\n  two\ntags:\n- a\n- 'b'\nmetadata:\n  version: 1.0\n  os: [linux]\n";
        assert_eq!(parse(source), Some(full::parse(source).unwrap()));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 300,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        /// A document grows by the lines that keep it plain, so that deep ones come about.
        #[test]
        fn what_it_accepts_the_full_parser_reads_the_same(
            start in select(&["", "a:\n", "a: >\n  x\n", "a:\n  b: |-\n    x\n", "a:\n- x\n"][..]),
            lines in prop::collection::vec(line(), 40),
        ) {
            let mut source = start.to_owned();
            for line in lines {
                let longer = format!("{source}{line}");
                if let Some(node) = parse(&longer) {
                    prop_assert_eq!(Some(node), full::parse(&longer).ok(), "{:?}", longer);
                    source = longer;
                }
            }
        }
    }
}
