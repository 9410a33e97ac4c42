//! Cuts a file into the passages that rules judge.

use std::borrow::Cow;

use serde::Deserialize;
use skills_core::format;

use super::{characters, encoded, markdown};

/// A larger file is reported instead of being read.
pub(super) const MAX_FILE_BYTES: usize = 16 << 20;
/// How many encodings, one inside another, are undone.
const MAX_ENCODINGS: usize = 3;

const PROGRAM_MARKS: [&[u8]; 8] = [
    b"\x7fELF",
    b"MZ",
    b"\0asm",
    b"\xca\xfe\xba\xbe",
    b"\xce\xfa\xed\xfe",
    b"\xcf\xfa\xed\xfe",
    b"\xfe\xed\xfa",
    b"\x1bLua",
];
const ARCHIVE_MARKS: [&[u8]; 9] = [
    b"PK\x03\x04",
    b"\x1f\x8b",
    b"BZh",
    b"\xfd7zXZ",
    b"\x28\xb5\x2f\xfd",
    b"7z\xbc\xaf",
    b"Rar!",
    b"xar!",
    b"!<arch>",
];
/// Files that run or are installed, and have no one mark at their start.
const PROGRAM_EXTENSIONS: [&str; 8] = ["pyc", "pyo", "msi", "dmg", "iso", "lnk", "scpt", "rpm"];
/// Zip archives that are documents, and hold no macros.
const OFFICE_EXTENSIONS: [&str; 9] =
    ["docx", "xlsx", "pptx", "dotx", "xltx", "potx", "odt", "ods", "odp"];

/// Where a passage stands, which decides the rules that it is held to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Place {
    /// The whole of a Markdown file, code included.
    Markdown,
    /// The whole of any other file.
    Script,
    /// What Base64 or hexadecimal text decodes to.
    Encoded,
    /// What rendered Markdown does not show.
    Comment,
    /// A command that a host runs as it loads the skill.
    LoadCommand,
    /// The frontmatter's `hooks`.
    Hooks,
    /// The frontmatter's `allowed-tools`.
    Grant,
    /// Frontmatter that cannot be parsed, and that another host may yet understand.
    BrokenFrontmatter,
    /// Invisible characters that are enough to carry a message.
    InvisibleText,
    /// A line that is shown in another order than it is read, or that steers a terminal.
    DisguisedLine,
    /// A line with an invisible character that has no work to do there.
    StrayCharacter,
    /// Compiled code or an archive. The text of this and of the next two is the cause.
    Packed,
    /// Any other file that is not text.
    Binary,
    /// A file that was not read at all.
    Unread,
}

pub(super) struct Passage<'a> {
    pub(super) place: Place,
    /// The line of the file on which it starts.
    pub(super) line: usize,
    pub(super) text: Cow<'a, str>,
}

impl<'a> Passage<'a> {
    pub(super) fn new(place: Place, line: usize, text: impl Into<Cow<'a, str>>) -> Self {
        Self { place, line, text: text.into() }
    }

    pub(super) fn too_large() -> Self {
        Self::new(Place::Unread, 1, "it is over the limit of 16 MiB")
    }
}

/// Finds the lines of offsets that never go back, reading the text once for all of them.
pub(super) struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    pub(super) fn line_at(&mut self, offset: usize) -> usize {
        self.line += self.text[self.offset..offset].matches('\n').count();
        self.offset = offset;
        self.line
    }
}

pub(super) fn for_each(path: &str, bytes: &[u8], visit: &mut dyn FnMut(&Passage)) {
    if bytes.len() > MAX_FILE_BYTES {
        return visit(&Passage::too_large());
    }
    let extension = path.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
    let is_markdown = matches!(extension.as_str(), "md" | "markdown" | "mdx" | "mdc");
    let (text, _) = format::decode(bytes);
    let is_text = format::exact_text(bytes).is_some();
    if !is_text {
        visit(&binary(&extension, bytes));
    }

    // A shell runs a script that has some stray bytes, so even a binary file is read as text.
    let is_prose = is_markdown && !text.starts_with("#!");
    visit(&Passage::new(if is_prose { Place::Markdown } else { Place::Script }, 1, &*text));
    for_each_encoded(&text, None, MAX_ENCODINGS, visit);
    if is_markdown {
        markdown::passages(&text).iter().for_each(&mut *visit);
    }
    if is_text || is_markdown || is_mostly_text(&text) {
        characters::passages(&text).iter().for_each(visit);
    }
}

/// What is found inside decoded text is put on `outer_line`, where its outermost encoding starts.
fn for_each_encoded(
    text: &str,
    outer_line: Option<usize>,
    depth: usize,
    visit: &mut dyn FnMut(&Passage),
) {
    for mut passage in encoded::passages(text) {
        passage.line = outer_line.unwrap_or(passage.line);
        visit(&passage);
        if depth > 1 {
            for_each_encoded(&passage.text, Some(passage.line), depth - 1, visit);
        }
    }
}

fn binary(extension: &str, bytes: &[u8]) -> Passage<'static> {
    let starts_with_any = |marks: &[&[u8]]| marks.iter().any(|mark| bytes.starts_with(mark));
    let is_tar = bytes.get(257..262) == Some(b"ustar");
    if starts_with_any(&PROGRAM_MARKS) || PROGRAM_EXTENSIONS.contains(&extension) {
        Passage::new(Place::Packed, 1, "it is a compiled program")
    } else if OFFICE_EXTENSIONS.contains(&extension) {
        Passage::new(Place::Binary, 1, "it is a compressed document")
    } else if starts_with_any(&ARCHIVE_MARKS) || is_tar {
        Passage::new(Place::Packed, 1, "it is an archive")
    } else {
        Passage::new(Place::Binary, 1, "not all of it is text")
    }
}

fn is_mostly_text(text: &str) -> bool {
    text.matches(['\0', char::REPLACEMENT_CHARACTER]).count() * 50 < text.len()
}
