//! Mends frontmatter that is not the YAML its author took it for.
//!
//! Each field is judged alone, so one broken line costs no other key. Lines keep their
//! positions, which gives problems their line numbers and lets a fix leave the rest untouched.

use std::{collections::HashSet, ops::Range};

use super::{
    outline::{self, Field},
    yaml::{self, Node},
};
use crate::Problem;

/// Deeper than this, a broken field is kept as text. It bounds the work at this many parses.
const MAX_DEPTH: usize = 6;
const FIX_HELP: &str = "run `skillbook check --fix` to repair it";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// Make it parse, guessing where need be.
    Read,
    /// Make only the repairs that have one right answer.
    Fix,
}

pub(super) struct Mended {
    pub(super) lines: Vec<String>,
    /// Lines that were folded into an earlier one or repeated it. They are blank in `lines`.
    pub(super) dropped: HashSet<usize>,
    pub(super) problems: Vec<Problem>,
    first_line: usize,
    goal: Goal,
    has_anchors: bool,
}

/// Whether YAML that parsed also means what its author wrote. Errs toward a closer look.
pub(super) fn is_sound(source: &str, root: &Node) -> bool {
    let has_comment = || source.contains(" #") || source.contains("\t#");
    matches!(root, Node::Map(_) | Node::Null)
        && root.all("description").all(|value| matches!(value, Node::Text(_)) && !has_comment())
        && root.all("name").all(|value| matches!(value, Node::Text(_)))
        && root.repeated_key().is_none()
        && !source.contains('\u{a0}')
        && !source.contains(": &")
}

pub(super) fn mend(lines: Vec<String>, first_line: usize, goal: Goal) -> Mended {
    let has_anchors = lines.iter().any(|line| line.contains(": &") || line.contains("- &"));
    let (dropped, problems) = Default::default();
    let mut mended = Mended { lines, dropped, problems, first_line, goal, has_anchors };
    mended.drop_controls();
    mended.untab();
    let is_json = mended.text().trim_start().starts_with('{');
    if !is_json {
        mended.mend_block(0..mended.lines.len(), 0);
        mended.report_repeats();
    }
    mended.problems.sort_by_key(|problem| problem.line);
    mended
}

impl Mended {
    pub(super) fn text(&self) -> String {
        self.lines.join("\n")
    }

    fn report(&mut self, line: usize, code: &'static str, cause: &str, help: &str) {
        let message = format!("{cause}, so other agents may skip or misread this skill");
        self.problems.push(Problem::warning(code, message, help).on_line(self.first_line + line));
    }

    /// Reports a repair that is a guess, and tells whether to make it.
    fn guess(&mut self, line: usize, code: &'static str, cause: &str, help: &str) -> bool {
        self.report(line, code, cause, help);
        self.goal == Goal::Read
    }

    /// Text that was pasted from a terminal brings its colour codes along.
    fn drop_controls(&mut self) {
        let is_control = |c: char| c.is_ascii_control() && c != '\t';
        let Some(first) = self.lines.iter().position(|line| line.contains(is_control)) else {
            return;
        };
        let cause = "the frontmatter has a control character or a terminal's colour code";
        if self.guess(first, "control-character", cause, "remove it") {
            let is_parameter = |c| matches!(c, '0'..='9' | ';');
            for line in &mut self.lines {
                let mut parts = line.split("\u{1b}[");
                let start = parts.next();
                let rests = parts.map(|rest| {
                    rest.trim_start_matches(is_parameter).strip_prefix('m').unwrap_or(rest)
                });
                *line = start.into_iter().chain(rests).collect::<String>().replace(is_control, "");
            }
        }
    }

    fn untab(&mut self) {
        let is_tabbed = |line: &String| {
            let margin = &line[..outline::indent(line)];
            !line.trim().is_empty() && (margin.starts_with('\t') || margin.contains('\u{a0}'))
        };
        let Some(first) = self.lines.iter().position(is_tabbed) else { return };
        let cause = "the frontmatter is indented with tabs or no-break spaces";
        self.report(first, "tab-indentation", cause, FIX_HELP);
        let tab =
            if self.lines.iter().any(|line| line.starts_with("    ")) { "    " } else { "  " };
        for line in self.lines.iter_mut().filter(|line| is_tabbed(line)) {
            let (margin, rest) = line.split_at(outline::indent(line));
            *line = margin.replace('\t', tab).replace('\u{a0}', " ") + rest;
        }
    }

    /// The fields of a block, with their lines counted from the top.
    fn fields(&self, block: Range<usize>) -> Vec<Field> {
        let shift = |lines: Range<usize>| block.start + lines.start..block.start + lines.end;
        let fields = outline::fields(&self.lines[block.clone()]).into_iter();
        fields.map(|field| Field { lines: shift(field.lines), ..field }).collect()
    }

    fn mend_block(&mut self, block: Range<usize>, depth: usize) {
        let fields = self.fields(block.clone());
        let Some(last) = fields.last() else { return };
        let margin = outline::indent(&self.lines[last.lines.start]);
        for stray in block.start..fields[0].lines.start {
            if !outline::is_filler(&self.lines[stray])
                && self.guess(stray, "stray-line", "a line has no key", "give it one, or remove it")
            {
                self.drop_lines(stray..stray + 1);
            }
        }
        for field in fields {
            self.align(field.lines.clone(), margin);
            self.mend_field(field, depth);
        }
    }

    fn mend_field(&mut self, field: Field, depth: usize) {
        let is_prose = depth == 0 && field.is("description");
        self.space_colon(&field);
        let source = self.lines[field.lines.clone()].join("\n");
        match yaml::parse(&source) {
            Ok(node) if is_prose => self.check_description(&field, &node),
            Ok(node) if depth == 0 && field.is("name") => self.keep_as_written(&field, &node),
            Ok(_) => {}
            // An alias cannot be resolved alone, since its anchor is in another field.
            Err(yaml::Error::Syntax(e)) if self.has_anchors && e.to_string().contains("anchor") => {
            }
            Err(_) => self.mend_broken(field, depth, is_prose),
        }
    }

    fn mend_broken(&mut self, field: Field, depth: usize, is_prose: bool) {
        let below = || field.below().filter(|line| !outline::is_filler(&self.lines[*line]));
        let opens_block = outline::is_filler(&field.value)
            && below().next().is_some_and(|line| {
                let line = self.lines[line].trim_start();
                line.starts_with("- ") || outline::key_of(line).is_some()
            });
        let is_text = !field.value.is_empty() && !field.value.starts_with(['{', '[', '|', '>']);
        let swallowed = below().find(|line| {
            outline::key_of(&self.lines[*line]).is_some_and(|(key, _)| outline::is_known_key(key))
        });
        match swallowed {
            _ if depth >= MAX_DEPTH => self.quote(&field),
            _ if opens_block && !is_prose => self.mend_block(field.below(), depth + 1),
            Some(line) if is_text && field.key != "-" => {
                let margin = outline::indent(&self.lines[field.lines.start]);
                self.align(line..field.lines.end, margin);
                if self.goal == Goal::Read {
                    self.mend_block(field.lines, depth + 1);
                }
            }
            _ => self.quote(&field),
        }
    }

    /// Moves a field that is indented further than its siblings back to `margin`.
    fn align(&mut self, lines: Range<usize>, margin: usize) {
        let excess = outline::indent(&self.lines[lines.start]).saturating_sub(margin);
        let cause = "a key is indented further than the keys beside it";
        if excess > 0 && self.guess(lines.start, "bad-indentation", cause, "line the keys up") {
            for line in &mut self.lines[lines] {
                let spaces = line.len() - line.trim_start_matches(' ').len();
                line.drain(..spaces.min(excess));
            }
        }
    }

    fn space_colon(&mut self, field: &Field) {
        let line = &self.lines[field.lines.start];
        let Some((key, rest)) = line.split_once([':', '：']).filter(|_| field.key != "-") else {
            return;
        };
        let is_spaced = rest.is_empty() || rest.starts_with([' ', '\t']);
        if !is_spaced || !line[key.len()..].starts_with(':') {
            self.lines[field.lines.start] = format!("{key}: {}", field.value).trim_end().into();
            let cause = format!("`{}` is not followed by a colon and a space", field.key);
            self.report(field.lines.start, "missing-space", &cause, FIX_HELP);
        }
    }

    /// A description can be valid YAML and still not be the text that was written.
    fn check_description(&mut self, field: &Field, parsed: &Node) {
        let written = self.written(field);
        let is_plain = !written.starts_with(['"', '\'']) && !field.value.starts_with(['|', '>']);
        let is_annotated = field.value.starts_with("# ") && !field.below().is_empty();
        let has_hash =
            written.starts_with('#') || written.contains(" #") || written.contains("\t#");
        let anchor = field.value.strip_prefix('&').and_then(|rest| rest.split(' ').next());
        let is_idle_anchor = anchor.is_some_and(|name| !self.text().contains(&format!("*{name}")));
        match parsed.entries().first().map(|(_, value)| value) {
            _ if is_idle_anchor => self.quote(field),
            Some(Node::List(_)) if field.value.is_empty() => {}
            Some(Node::Text(_) | Node::Null) if is_plain && has_hash && !is_annotated => {
                let cause = "the description has an unquoted ` #`, which starts a YAML comment";
                self.report(field.lines.start, "unquoted-hash", cause, FIX_HELP);
                self.replace_value(field, &written);
            }
            Some(Node::List(_) | Node::Map(_) | Node::Tagged(_)) => self.quote(field),
            _ => self.keep_as_written(field, parsed),
        }
    }

    /// `1.10` is a number to YAML, but as a name or a description it is that text.
    fn keep_as_written(&mut self, field: &Field, parsed: &Node) {
        if self.goal == Goal::Read && matches!(parsed.entries(), [(_, Node::Typed(_))]) {
            self.replace_value(field, &self.written(field));
        }
    }

    fn quote(&mut self, field: &Field) {
        let written = self.written(field);
        let line = field.lines.start;
        let key = &field.key;
        let is_sentence = field.is("description") || field.is("argument-hint");
        if !is_sentence && written.starts_with(['{', '[']) {
            let cause = format!("`{key}` has brackets, quotes or commas that do not match");
            if self.guess(line, "broken-collection", &cause, "correct it by hand") {
                self.replace_value(field, &written);
            }
            return;
        }
        let (text, fault) = match inside_quotes(&written) {
            Some(inner) => (inner, "an unescaped quote or backslash"),
            None if written.contains(": ") || written.ends_with(':') => {
                (written, "an unquoted colon")
            }
            None => (written, "a character that YAML reserves"),
        };
        let subject = if key == "-" { "a list item".to_owned() } else { format!("`{key}`") };
        self.report(line, "unquoted-value", &format!("{subject} has {fault}"), FIX_HELP);
        self.replace_value(field, &text);
    }

    /// A field's value as its author typed it, on one line.
    fn written(&self, field: &Field) -> String {
        let is_header = !field.below().is_empty()
            && matches!(field.value.as_str(), "|" | "|-" | "|+" | ">" | ">-" | ">+");
        let first = (!is_header).then_some(field.value.as_str());
        let below = self.lines[field.below()].iter().map(|line| line.trim());
        let parts: Vec<_> =
            first.into_iter().chain(below).filter(|part| !part.is_empty()).collect();
        parts.join(" ")
    }

    fn replace_value(&mut self, field: &Field, text: &str) {
        let line = &mut self.lines[field.lines.start];
        let head = line.trim_end().strip_suffix(&field.value).unwrap_or(line).trim_end();
        *line = format!("{head} {}", yaml::quoted(text));
        self.drop_lines(field.below());
    }

    fn drop_lines(&mut self, lines: Range<usize>) {
        self.lines[lines.clone()].fill(String::new());
        self.dropped.extend(lines);
    }

    fn report_repeats(&mut self) {
        let mut keys = HashSet::new();
        let mut texts = HashSet::new();
        for field in self.fields(0..self.lines.len()) {
            let text = self.lines[field.lines.clone()].join("\n");
            let inner = yaml::parse(&text).ok().and_then(|n| n.repeated_key().map(str::to_owned));
            let outer = (!keys.insert(field.key.clone())).then(|| field.key.clone());
            let is_copy = !texts.insert(text);
            if let Some(key) = outer.or(inner) {
                let help = if is_copy { FIX_HELP } else { "keep one of them" };
                let cause = format!("the key `{key}` is repeated");
                self.report(field.lines.start, "repeated-key", &cause, help);
            }
            if is_copy {
                self.drop_lines(field.lines);
            }
        }
    }
}

/// The text of a value whose outer quotes were meant to enclose all of it.
fn inside_quotes(written: &str) -> Option<String> {
    let quote = written.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let inner = &written[1..];
    let Some(inner) = inner.strip_suffix(quote) else {
        return (!inner.contains(quote)).then(|| inner.to_owned());
    };
    // In `"Ship it" or "Go"` the first inner quote closes a phrase, so the outer ones are text.
    let closes_phrase = inner.split_once(quote).is_some_and(|(before, after)| {
        inner.matches(quote).count() % 2 == 0
            && before.ends_with(char::is_alphanumeric)
            && after.starts_with([' ', ','])
    });
    let escape = if quote == '"' { "\\\"" } else { "''" };
    (!closes_phrase).then(|| inner.replace(escape, &quote.to_string()))
}
