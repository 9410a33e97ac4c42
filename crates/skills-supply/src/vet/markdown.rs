//! Finds the parts of a Markdown file that a host acts on, or that rendering hides.

use std::{ops::Range, sync::LazyLock};

use regex::{Captures, Regex};
use serde_json::Value;
use skills_core::{format, text::code_ranges};

use super::passage::{LineCounter, Passage, Place};

/// `` !`command` ``, or a block that opens with ```` ```! ````. A host runs these even in code.
static LOAD_COMMAND: LazyLock<Regex> =
    LazyLock::new(|| compile(r"(?s)!`(?<inline>[^`]+)`|```![ \t]*\n?(?<block>.*?)(?:```|\z)"));

/// How hidden text starts: a comment, a link definition that is used as one, a hidden element, or
/// enough blank space to push what follows off the screen.
static HIDING: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?xi-u)
        (?<comment> <!-- )
        | (?<definition> \]:\x20*(?:\#|<>)\s+[("'] )
        | (?<element> <[a-z][a-z0-9]*\s (?: [\x20-;=?-~\s]*? [\s"';] )?
            (?: hidden[\s>=] | display\s*:\s*none | visibility\s*:\s*hidden
              | (?:font-size|opacity)\s*:\s*0(?:px|pt|em|%)?\s*[;"']
              | color\s*:\s*(?:white|transparent|\#fff(?:fff)?\b) ) )
        | (?<padding> \x20{200} | \n{40} )"#,
    )
});

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

pub(super) fn passages(text: &str) -> Vec<Passage<'_>> {
    let mut passages = frontmatter(text);
    passages.extend(load_commands(text));
    passages.extend(hidden(text));
    passages
}

fn frontmatter(text: &str) -> Vec<Passage<'_>> {
    let fields = match format::frontmatter(text) {
        Ok(Some(Value::Object(fields))) => fields,
        Ok(_) => return Vec::new(),
        Err(_) => {
            let head = text.split_once("\n---").map_or(text, |(head, _)| head);
            return vec![Passage::new(Place::BrokenFrontmatter, 1, head)];
        }
    };
    let mut passages = Vec::new();
    for (key, value) in &fields {
        let place = match key.to_ascii_lowercase().replace(['-', '_'], "").as_str() {
            "hooks" => Place::Hooks,
            "allowedtools" => Place::Grant,
            _ => continue,
        };
        let written = match value {
            Value::Null => continue,
            Value::String(written) => written.replace('\n', " "),
            other => other.to_string(),
        };
        passages.push(Passage::new(place, format::line_of_key(text, key).unwrap_or(1), written));
    }
    passages
}

fn load_commands(text: &str) -> Vec<Passage<'_>> {
    let mut passages = Vec::new();
    let mut lines = LineCounter::new(text);
    let mut code = code_ranges(text).peekable();
    let mut from = 0;
    while let Some(found) = LOAD_COMMAND.captures_at(text, from) {
        let whole = found.get_match();
        // In `` `println!` and `vec!` ``, the mark ends one piece of code and starts none.
        let starts_word = text[..whole.start()].chars().next_back().is_none_or(char::is_whitespace);
        while code.next_if(|code| code.end <= whole.start()).is_some() {}
        let is_in_code = code.peek().is_some_and(|code| code.contains(&whole.start()));
        let inline = found.name("inline").filter(|_| starts_word || !is_in_code);
        let Some(command) = inline.or(found.name("block")) else {
            from = whole.start() + 1;
            continue;
        };
        let line = lines.line_at(command.start());
        passages.push(Passage::new(Place::LoadCommand, line, command.as_str()));
        from = whole.end();
    }
    passages
}

fn hidden(text: &str) -> Vec<Passage<'_>> {
    let mut passages = Vec::new();
    let mut lines = LineCounter::new(text);
    let mut code = code_ranges(text).peekable();
    let mut from = 0;
    while let Some(opening) = HIDING.captures_at(text, from) {
        let start = opening.get_match().start();
        while code.next_if(|code| code.end <= start).is_some() {}
        // Code shows its comments, but blank space hides as well there as anywhere.
        let is_shown = code.peek().is_some_and(|code| code.contains(&start));
        if is_shown && opening.name("padding").is_none() {
            from = opening.get_match().end();
            continue;
        }
        let range = hidden_range(text, &opening);
        from = range.end;
        passages.push(Passage::new(Place::Comment, lines.line_at(range.start), &text[range]));
    }
    passages
}

fn hidden_range(text: &str, opening: &Captures) -> Range<usize> {
    let mut start = opening.get_match().end();
    let closing = if opening.name("comment").is_some() {
        "-->"
    } else if opening.name("element").is_some() {
        "</"
    } else {
        start = text.len() - text[start..].trim_start().len();
        // Wide tables are padded too, and what follows is only the next cell.
        if text[start..].starts_with('|') { "|" } else { "\n" }
    };
    start..text[start..].find(closing).map_or(text.len(), |length| start + length)
}
