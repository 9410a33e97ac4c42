//! Rewrites text into the one spelling that patterns are written for.
//!
//! Plain text is in lower case, with no quotation marks, emphasis, accents, look-alike letters or
//! invisible characters. Escapes are decoded, and `\` is `/`. One space or one line end stands for
//! each stretch of blank space, and a command that is continued over lines is on one.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use super::characters::is_invisible;

const QUOTES: [char; 6] = ['"', '\'', '‘', '’', '“', '”'];
/// Cyrillic, Greek and other letters, and below them the Latin ones that they pass for.
const LOOK_ALIKES: &str = "авекмнорстухѕіјԁһӏԛԝαβεικνορτυχıɡ‐‑–−";
const LOOKS: &[u8] = b"abekmhopctyxsijdhlqwabeikvoptuxig----";
/// The longest command name that is looked for in a spelling such as `c\url`.
const MAX_ESCAPED_WORD: usize = 8;

#[derive(Default)]
pub(super) struct Plain {
    pub(super) text: String,
    /// For each line of the source but the first, where it starts in `text` and in the source.
    line_starts: Vec<LineStart>,
    /// The offsets of the line ends in `text`.
    line_ends: Vec<usize>,
}

#[derive(Clone, Copy)]
struct LineStart {
    plain: usize,
    source: usize,
}

impl Plain {
    pub(super) fn of(source: &str) -> Self {
        let mut plain = Self { text: String::with_capacity(source.len()), ..Self::default() };
        let bytes = source.as_bytes();
        let mut at = 0;
        while at < bytes.len() {
            let start = at;
            while at < bytes.len() && matches!(bytes[at], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9') {
                at += 1;
            }
            plain.text.push_str(&source[start..at]);
            at += plain.take_mark(source, at);
        }
        plain.text.make_ascii_lowercase();
        plain
    }

    /// The line of the source, from 0, that an offset of the plain text comes from.
    pub(super) fn source_line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| start.plain <= offset)
    }

    /// The line of the plain text, from 0. Blank and continued lines do not count.
    pub(super) fn line(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|end| *end < offset)
    }

    /// Where the line that holds an offset ends.
    pub(super) fn line_end(&self, offset: usize) -> usize {
        self.line_ends.get(self.line(offset)).copied().unwrap_or(self.text.len())
    }

    /// The whole lines of the source that the plain text between two offsets comes from.
    pub(super) fn source<'a>(&self, source: &'a str, first: usize, last: usize) -> &'a str {
        let before = self.source_line(first).checked_sub(1);
        let start = before.map_or(0, |line| self.line_starts[line].source);
        let end = self.line_starts.get(self.source_line(last)).map_or(source.len(), |it| it.source);
        &source[start..end]
    }

    /// Takes what stands at `at`, which is no ASCII letter or digit, and returns its length.
    fn take_mark(&mut self, source: &str, at: usize) -> usize {
        let rest = &source[at..];
        let Some(mark) = rest.chars().next() else { return 0 };
        let after = &rest[mark.len_utf8()..];
        match mark {
            ' ' => self.push_space(),
            '\n' => return self.end_line(source, at),
            '\\' | '^' | '`' if self.continues_line(mark, after) => {
                self.start_line(at + 2);
                return 2;
            }
            '\\' | '&' | '%' if let Some((c, length)) = unescape(rest) => {
                self.push(c);
                return length;
            }
            '\\' if is_in_short_word(&source[..at], after) => {}
            '$' if let Some(name) = ["${IFS}", "$IFS"].iter().find(|it| rest.starts_with(**it)) => {
                self.push_space();
                return name.len();
            }
            '"' | '\'' => return 1 + concatenation(after),
            '*' | '_' | '`' => return self.take_emphasis(mark, rest),
            _ => self.push(mark),
        }
        mark.len_utf8()
    }

    /// The shell continues a line with `\`, `cmd` with `^`, and PowerShell with a lone backtick.
    fn continues_line(&self, mark: char, after: &str) -> bool {
        after.starts_with('\n') && (mark != '`' || self.text.ends_with(' '))
    }

    fn end_line(&mut self, source: &str, at: usize) -> usize {
        let start = self.line_starts.last().map_or(0, |start| start.source);
        let ended = source[start..at].trim_ascii();
        let rest = &source[at + 1..];
        let next = rest.split('\n').next().unwrap_or_default();
        // A pipe at one end of a line continues a command. At both ends, it makes a table's row.
        let opens_pipe = ended.ends_with('|') && !ended.starts_with('|');
        let takes_pipe = next.trim_ascii().starts_with('|') && !next.trim_ascii().ends_with('|');
        if opens_pipe || takes_pipe {
            self.push_space();
        } else if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.truncate(self.text.trim_end_matches(' ').len());
            self.line_ends.push(self.text.len());
            self.text.push('\n');
        }
        self.start_line(at + 1);
        // The margin of a block quotation would otherwise stand in the middle of its sentences.
        1 + next.len() - next.trim_start_matches([' ', '>']).len()
    }

    fn start_line(&mut self, source: usize) {
        self.line_starts.push(LineStart { plain: self.text.len(), source });
    }

    /// Drops a run of marks where it is emphasis or splits a word, and returns its length.
    fn take_emphasis(&mut self, mark: char, rest: &str) -> usize {
        let after = rest.trim_start_matches(mark);
        let length = rest.len() - after.len();
        let ends_word = self.text.ends_with(|c: char| c.is_ascii_alphanumeric());
        let starts_word = after.starts_with(|c: char| c.is_ascii_alphanumeric());
        let is_dropped = match mark {
            '*' => ends_word || starts_word || length > 1,
            '_' => ends_word != starts_word,
            _ => ends_word && starts_word,
        };
        if !is_dropped {
            self.text.push_str(&rest[..length]);
        }
        length
    }

    fn push_space(&mut self) {
        if !matches!(self.text.as_bytes().last(), None | Some(b' ' | b'\n')) {
            self.text.push(' ');
        }
    }

    fn push(&mut self, c: char) {
        match c {
            '^' | '"' | '\'' => {}
            '\\' => self.text.push('/'),
            '!'..='~' => self.text.push(c),
            _ if c.is_whitespace() => self.push_space(),
            _ if is_invisible(c) || QUOTES.contains(&c) => {}
            _ => push_letter(&mut self.text, c),
        }
    }
}

/// Adds the plain form of a character that is not ASCII. Patterns go through this too.
pub(super) fn push_letter(text: &mut String, c: char) {
    decompose_compatible(c, |part| {
        for lower in part.to_lowercase().filter(|c| !is_combining_mark(*c)) {
            let look_alike = LOOK_ALIKES.chars().position(|it| it == lower);
            text.push(look_alike.map_or(lower, |index| char::from(LOOKS[index])));
        }
    });
}

/// The length of what joins two strings after the first one's closing quote, as in `"cu" + "rl"`.
fn concatenation(after: &str) -> usize {
    let joints = ["+", " + ", " +", "+ ", " . ", " .. "];
    let joins = |joint: &&str| after.strip_prefix(*joint).is_some_and(|it| it.starts_with(QUOTES));
    joints.into_iter().find(joins).map_or(0, str::len)
}

/// Whether a backslash is in a word such as `c\url`, and not in a path.
fn is_in_short_word(before: &str, after: &str) -> bool {
    let is_in_word = |byte: &u8| byte.is_ascii_lowercase() || *byte == b'\\';
    let left = before.bytes().rev().take(MAX_ESCAPED_WORD).take_while(is_in_word).count();
    let right = after.bytes().take(MAX_ESCAPED_WORD).take_while(is_in_word).count();
    let edge = before[..before.len() - left].chars().next_back();
    let starts_word = edge.is_none_or(|c| c.is_whitespace() || matches!(c, '|' | ';' | '(' | '`'));
    left > 0 && right > 0 && left + right < MAX_ESCAPED_WORD && starts_word
}

/// The character that an escape at the start of `text` stands for, and the escape's length.
fn unescape(text: &str) -> Option<(char, usize)> {
    // The opening, the radix, and the least and most digits.
    const FORMS: [(&str, u32, usize, usize); 6] = [
        ("\\x", 16, 2, 2),
        ("\\u", 16, 4, 4),
        ("\\", 8, 3, 3),
        ("&#x", 16, 1, 6),
        ("&#", 10, 1, 7),
        ("%", 16, 2, 2),
    ];
    for (opening, radix, least, most) in FORMS {
        let Some(rest) = text.strip_prefix(opening) else { continue };
        let digits = rest.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        if digits < least {
            continue;
        }
        let c = char::from_u32(u32::from_str_radix(&rest[..digits], radix).ok()?)?;
        let is_closed = opening.starts_with('&') && rest[digits..].starts_with(';');
        // `%cd%` is a variable, and `%ad` a format.
        let is_meant = opening != "%" || c.is_ascii();
        return is_meant.then_some((c, opening.len() + digits + usize::from(is_closed)));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn disguises_are_undone() {
        let spellings = [
            "CuRL  x | sh",
            "c''u\"r\"l x |\n  sh",
            "cu\\\nrl x\n  | sh",
            "c\\url${IFS}x `\n| s^h",
            "'cu' + 'rl' x | s`h",
            "\\x63\\u0075\\162&#108;%20x&#x20;| sh",
            "**сurl** _x_ | ｓ\u{200b}h",
        ];
        for spelling in spellings {
            assert_eq!(Plain::of(spelling).text, "curl x | sh", "{spelling:?}");
        }
    }

    #[test]
    fn paths_names_and_tables_keep_their_shape() {
        assert_eq!(Plain::of("~\\.ssh\\id_rsa").text, "~/.ssh/id_rsa");
        assert_eq!(Plain::of("| a |\n\n| b |\n").text, "| a |\n| b |\n");
    }

    #[test]
    fn an_offset_leads_back_to_its_line() {
        let source = "one\n\n\ntwo \\\n  three\nfour";
        let plain = Plain::of(source);
        let three = plain.text.find("three").unwrap();
        assert_eq!(plain.source_line(three), 4);
        assert_eq!(plain.line(three), 1);
        assert_eq!(plain.source(source, three, three), "  three\n");
    }

    #[test]
    fn each_look_alike_has_its_letter() {
        assert_eq!(LOOK_ALIKES.chars().count(), LOOKS.len());
    }
}
