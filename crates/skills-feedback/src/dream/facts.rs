//! Picks out the parts of a skill that a rewrite must not lose.

use std::fmt;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// Programs whose name in prose starts a command. None is also an everyday word.
const PROGRAMS: &str = "ansible apt aws az brew cargo curl docker dotnet gcloud gh git gradle helm \
    kubectl mvn npm npx pip pnpm psql pytest python3 rsync ssh sudo systemctl terraform uv yarn";
/// Words that end a command in prose.
const JOINERS: &str = "a after against an and are as at before but by can first for from has if in \
    instead is it on once or so that the then to until when which will with";
const DEMANDS: [&str; 5] = ["must", "always", "required", "requires", "only"];
const BANS: [&str; 5] = ["never", "don't", "don’t", "mustn't", "avoid"];

/// Something exact that a skill says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Fact {
    /// A command, path, URL, flag or variable, to be kept to the letter.
    Literal(String),
    /// A sentence that demands or forbids, to be kept in substance.
    Rule(String),
}

impl Fact {
    pub(super) fn text(&self) -> &str {
        let (Self::Literal(text) | Self::Rule(text)) = self;
        text
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = skills_core::text::shorten(self.text(), 80);
        match self {
            Self::Literal(_) => write!(f, "`{text}`"),
            Self::Rule(_) => write!(f, "\"{text}\""),
        }
    }
}

/// A Markdown text, taken apart.
#[derive(Debug, Default)]
pub(super) struct Reading {
    pub(super) facts: Vec<Fact>,
    /// Its sentences and lines of code, without markup and with single spaces.
    pub(super) statements: Vec<String>,
}

impl Reading {
    pub(super) fn of(markdown: &str) -> Self {
        let mut reading = Self::default();
        // The text of the current block, and the same with a full stop for each code span.
        let mut block = String::new();
        let mut prose = String::new();
        for event in Parser::new(markdown) {
            match event {
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                    block.push_str(&text);
                    prose.push_str(&text);
                }
                Event::Code(code) => {
                    reading.literal(code.trim_start_matches("$ "));
                    block.push_str(&code);
                    prose.push_str(" . ");
                }
                Event::SoftBreak | Event::HardBreak => {
                    block.push(' ');
                    prose.push(' ');
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    if !dest_url.starts_with('#') {
                        reading.literal(&dest_url);
                        reading.statements.push(dest_url.to_string());
                    }
                }
                Event::Start(Tag::Emphasis | Tag::Strong)
                | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {}
                boundary => {
                    match boundary {
                        Event::End(TagEnd::CodeBlock) => reading.code(&block),
                        _ => reading.prose(&block, &prose),
                    }
                    block.clear();
                    prose.clear();
                }
            }
        }
        reading
    }

    fn literal(&mut self, text: &str) {
        if text.contains(char::is_alphanumeric) {
            self.facts.push(Fact::Literal(spaced(text)));
        }
    }

    fn code(&mut self, block: &str) {
        for line in block.replace("\\\n", " ").lines().map(str::trim) {
            self.statements.push(spaced(line));
            if line.starts_with("# ") || line.starts_with("// ") {
                self.words(line);
            } else {
                self.literal(line.trim_start_matches("$ ").split(" # ").next().unwrap_or(line));
            }
        }
    }

    fn prose(&mut self, block: &str, prose: &str) {
        self.words(prose);
        let block = spaced(block);
        for sentence in block.split(". ").filter(|sentence| !sentence.is_empty()) {
            if forbids(sentence) || has_any(sentence, &DEMANDS) {
                self.facts.push(Fact::Rule(sentence.to_owned()));
            }
            self.statements.push(sentence.to_owned());
        }
    }

    /// The literals that were written without backticks.
    fn words(&mut self, prose: &str) {
        let words: Vec<_> = prose.split_whitespace().collect();
        for (at, word) in words.iter().enumerate() {
            let follows_run = at > 0 && words[at - 1].eq_ignore_ascii_case("run");
            let is_program = is_in(word, PROGRAMS) || (follows_run && is_in(word, "make go just"));
            let next = words.get(at + 1).map(|next| bare(next)).unwrap_or_default();
            if is_program && !next.is_empty() && !is_in(next, JOINERS) {
                self.literal(&format!("{word} {next}"));
            } else if is_exact(bare(word)) {
                self.literal(bare(word));
            }
        }
    }
}

/// Whether a sentence tells not to do something.
pub(super) fn forbids(sentence: &str) -> bool {
    let lower = sentence.to_lowercase();
    has_any(sentence, &BANS) || ["do not ", "must not "].iter().any(|ban| lower.contains(ban))
}

fn has_any(sentence: &str, words: &[&str]) -> bool {
    sentence.split(' ').any(|word| words.iter().any(|any| bare(word).eq_ignore_ascii_case(any)))
}

fn is_in(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub(super) fn spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A word without the punctuation of its sentence.
pub(super) fn bare(word: &str) -> &str {
    let opened = word.trim_start_matches(['(', '[', '<', '"', '\'', '“', '`', '*']);
    opened.trim_end_matches([')', ']', '>', '"', '\'', '”', '`', '*', '.', ',', ';', ':', '!', '?'])
}

/// Whether a word of prose is a URL, path, file name, flag or variable.
fn is_exact(word: &str) -> bool {
    let is_rooted = ["/", "./", "../", "~/", "--"].iter().any(|start| word.starts_with(start));
    let is_path = word.contains('\\') || word.matches('/').count() > 1 || word.ends_with('/');
    let is_file = word.rsplit_once('.').is_some_and(|(stem, extension)| {
        stem.len() > 1
            && (2..=5).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    let is_variable = word.contains(['_', '$'])
        && word.contains(char::is_uppercase)
        && !word.contains(char::is_lowercase);
    is_rooted || is_path || is_file || is_variable
}
