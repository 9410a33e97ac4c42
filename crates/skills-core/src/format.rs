//! The `SKILL.md` format: read tolerantly, written strictly.
//!
//! Reading goes through [`Skill::parse`](crate::Skill::parse). Frontmatter is real YAML first;
//! where that fails in the ways that people really write it, it is repaired and reported.

mod encoding;
mod fences;
mod fix;
mod meaning;
mod outline;
mod repair;
mod toml;
mod write;
mod yaml;

use std::ops::Range;

pub use self::{
    encoding::{byte_order_mark_len, decode, exact_text},
    fix::fix,
    write::{Revision, compose, revise},
};
use self::{fences::Fences, yaml::Node};
use crate::{Meta, Problem};

/// The largest file that is read, be it a skill or a resource.
pub const MAX_FILE_BYTES: usize = 4 << 20;
/// The largest frontmatter that is read.
pub const MAX_FRONTMATTER_BYTES: usize = 64 << 10;

/// A file's text, and where in it the body is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    whole: String,
    body: Range<usize>,
    /// It was read later than the rest of its skill, and had changed by then.
    pub(crate) is_stale: bool,
}

impl Text {
    /// Finds the body without parsing the frontmatter, whose meaning is already known.
    pub(crate) fn of(bytes: &[u8]) -> Self {
        let whole = decode(bytes).0.into_owned();
        let start = Fences::find(&whole).map_or(0, |fences| fences.body);
        Self { body: without_blank_lines(&whole, start), whole, is_stale: false }
    }

    pub(crate) fn whole(&self) -> &str {
        &self.whole
    }

    pub(crate) fn body(&self) -> &str {
        &self.whole[self.body.clone()]
    }

    pub(crate) fn into_body(mut self) -> String {
        self.whole.truncate(self.body.end);
        self.whole.drain(..self.body.start);
        self.whole
    }
}

pub(crate) struct Document {
    pub(crate) text: Text,
    pub(crate) meta: Meta,
    pub(crate) problems: Vec<Problem>,
}

/// The problem of a file that is over [`MAX_FILE_BYTES`], for readers that check before reading.
pub fn too_large(bytes: u64) -> Problem {
    Problem::error(
        "file-too-large",
        format!("the file has {bytes} bytes, and the limit is 4 MiB"),
        "move reference material into files beside it",
    )
}

/// The problem of a text in which [`decode`] had to replace bytes.
pub fn invalid_encoding(text: &str) -> Problem {
    let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
    let message = "the file is not valid UTF-8, so some characters were replaced";
    Problem::warning("invalid-encoding", message, "save it as UTF-8")
        .on_line(before.matches('\n').count() + 1)
}

/// A text's frontmatter after repair, for checks on keys that [`Meta`] does not keep.
///
/// `None` if it has none. Numbers and booleans keep their type, and a repeated key its last value.
pub fn frontmatter(text: &str) -> Result<Option<serde_json::Value>, Problem> {
    Ok(Frontmatter::of(text)?.map(|frontmatter| frontmatter.root.to_json()))
}

/// The line, from 1, of a top-level key in a text's frontmatter.
pub fn line_of_key(text: &str, key: &str) -> Option<usize> {
    let fences = Fences::find(text)?;
    let lines = fences.lines(text);
    let field = outline::fields(&lines).into_iter().rfind(|field| field.is(key))?;
    Some(fences.first_line + field.lines.start)
}

/// Whether the frontmatter has a description. One that cannot be read may have one.
pub(crate) fn may_have_description(bytes: &[u8]) -> bool {
    match Frontmatter::of(&decode(bytes).0) {
        Ok(Some(frontmatter)) => !meaning::meta(&frontmatter.root, "").description_inferred,
        Ok(None) => false,
        Err(_) => true,
    }
}

pub(crate) fn read(bytes: &[u8]) -> Result<Document, Problem> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(too_large(bytes.len() as u64));
    }
    let (text, is_lossy) = decode(bytes);
    refuse_non_text(&text)?;
    let (root, body_start, mut problems) = match Frontmatter::of(&text)? {
        Some(Frontmatter { root, fences, problems }) => (root, fences.body, problems),
        None => (Node::Null, 0, Vec::new()),
    };
    if is_lossy {
        problems.push(invalid_encoding(&text));
    }
    let body = without_blank_lines(&text, body_start);
    let mut prose = &text[body.clone()];
    // The block stays in the body, so that nothing is lost, but it describes nothing.
    if body_start == 0
        && let Some((problem, end)) = toml::find(&text)
    {
        problems.push(problem);
        prose = &text[end..];
    }
    let meta = meaning::meta(&root, prose);
    Ok(Document { text: Text { whole: text.into_owned(), body, is_stale: false }, meta, problems })
}

fn refuse_non_text(text: &str) -> Result<(), Problem> {
    if text.trim().is_empty() {
        let help = "write a description and the steps, or delete the file";
        return Err(Problem::error("empty-file", "the file is empty", help));
    }
    if text.bytes().take(16).any(|byte| byte == 0) {
        let message = "the file is binary, or UTF-16 without a byte order mark";
        return Err(Problem::error("not-text", message, "save it as UTF-8"));
    }
    Ok(())
}

/// The text from `start`, less the blank lines around it. Its first line keeps its indentation.
fn without_blank_lines(text: &str, start: usize) -> Range<usize> {
    let body = text[start..].trim_end();
    let blank = &body[..body.len() - body.trim_start().len()];
    start + blank.rfind('\n').map_or(0, |newline| newline + 1)..start + body.len()
}

struct Frontmatter {
    fences: Fences,
    root: Node,
    problems: Vec<Problem>,
}

impl Frontmatter {
    fn of(text: &str) -> Result<Option<Self>, Problem> {
        let Some(fences) = Fences::find(text) else { return Ok(None) };
        let source = &text[fences.yaml.clone()];
        if source.len() > MAX_FRONTMATTER_BYTES {
            let message = "the frontmatter is over the limit of 64 KiB";
            let problem = Problem::error("frontmatter-too-large", message, "move text to the body");
            return Err(problem.on_line(fences.first_line));
        }
        let (root, mut problems) = match yaml::parse(source) {
            Ok(root) if repair::is_sound(source, &root) => (root, Vec::new()),
            Err(error @ yaml::Error::TooComplex) => return Err(error.problem(fences.first_line)),
            _ => {
                let mended =
                    repair::mend(fences.lines(text), fences.first_line, repair::Goal::Read);
                let root = yaml::parse(&mended.text()).map_err(|e| e.problem(fences.first_line))?;
                (root, mended.problems)
            }
        };
        if !fences.is_closed {
            let message = "the frontmatter has no closing `---`";
            let help = "add a line of `---` after its last key";
            let problem = Problem::warning("unclosed-frontmatter", message, help);
            problems.push(problem.on_line(fences.first_line - 1));
        }
        Ok(Some(Self { fences, root, problems }))
    }
}
