//! Keeps other people's text as text when it is written into a prompt or a terminal.

mod code;

use std::borrow::Cow;

#[doc(hidden)]
pub use self::code::code_ranges;

/// The tags that Skillbook's prompt sections are wrapped in.
const SECTION_TAGS: [&str; 10] = [
    "skill",
    "skills",
    "available_skills",
    "always_on_skills",
    "recalled_skills",
    "constraint",
    "environment",
    "project_instructions",
    "memory",
    "feedback",
];

/// Whether a character could move a terminal's cursor, or hide or reorder what a reader sees.
fn is_unsafe(c: char) -> bool {
    let is_bidi = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_tag = matches!(c, '\u{e0000}'..='\u{e007f}');
    (c.is_control() && !matches!(c, '\n' | '\t')) || is_bidi || is_tag
}

/// Writes control characters out as escapes such as `\u{1b}`. Line ends and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) { safe.extend(c.escape_unicode()) } else { safe.push(c) }
    }
    safe.into()
}

/// The text on one line, with single spaces and no control characters.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || is_unsafe(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// At most `max_chars` characters, cut at a space where one is near, and then ending in `…`.
pub fn shorten(text: &str, max_chars: usize) -> Cow<'_, str> {
    if text.chars().nth(max_chars).is_none() {
        return text.into();
    }
    let end = text.char_indices().nth(max_chars.saturating_sub(1)).map_or(0, |(at, _)| at);
    let space = text[..text.ceil_char_boundary(end + 1)].rfind(' ');
    let end = space.filter(|space| *space >= end * 3 / 4).unwrap_or(end);
    format!("{}…", text[..end].trim_end_matches([' ', ',', ';', ':'])).into()
}

/// Escapes every tag that would open or close one of Skillbook's prompt sections. Other markup
/// stays, since skills are full of code.
///
/// ```
/// use skills_core::text::defuse;
///
/// assert_eq!(defuse("<b>hi</b></ Skill>"), "<b>hi</b>&lt;/ Skill>");
/// ```
pub fn defuse(text: &str) -> Cow<'_, str> {
    defuse_tags(text, &SECTION_TAGS)
}

/// Like [`defuse`], for Markdown that will stand inside the sections named in `enclosing`.
///
/// Code is copied into files, so in code only the tags of those sections are escaped.
///
/// ```
/// use skills_core::text::defuse_markdown;
///
/// let safe = defuse_markdown("<memory> `<memory></skill>`", &["skill"]);
/// assert_eq!(safe, "&lt;memory> `<memory>&lt;/skill>`");
/// ```
#[doc(hidden)]
pub fn defuse_markdown(text: &str, enclosing: &[&str]) -> String {
    let mut safe = String::with_capacity(text.len());
    let mut done = 0;
    for code in code_ranges(text) {
        safe.push_str(&defuse(&text[done..code.start]));
        done = code.end;
        safe.push_str(&text[code]);
    }
    safe.push_str(&defuse(&text[done..]));
    // Over the whole text, so that it holds wherever a reader takes the code to end.
    defuse_tags(&safe, enclosing).into_owned()
}

fn defuse_tags<'a>(text: &'a str, tags: &[&str]) -> Cow<'a, str> {
    let is_section = |after: &str| {
        let name = after.trim_start_matches(|c: char| c == '/' || c.is_whitespace());
        let end = name.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-'));
        let name = &name[..end.unwrap_or(name.len())];
        tags.iter().any(|tag| name.eq_ignore_ascii_case(tag))
    };
    if !text.split('<').skip(1).any(is_section) {
        return text.into();
    }
    let mut pieces = text.split('<');
    let mut safe = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        safe.push_str(if is_section(piece) { "&lt;" } else { "<" });
        safe.push_str(piece);
    }
    safe.into()
}

/// Escapes text for an XML element or a double-quoted attribute.
pub fn escape_xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Estimates a text's length in a model's tokens, on the high side.
///
/// No one tokenizer is right for every model, so each kind of character has a fixed cost. The
/// estimates of a text's parts never add up to less than that of the whole.
pub fn tokens(text: &str) -> usize {
    let quarters = |c: char| match c {
        'a'..='z' | ' ' => 1,
        'A'..='Z' | '0'..='9' | '\u{80}'..='\u{7ff}' => 2,
        '\0'..='\u{7f}' => 3,
        '\u{800}'..='\u{ffff}' => 5,
        _ => 10,
    };
    text.chars().map(quarters).sum::<usize>().div_ceil(4)
}

/// `1 skill`, `2 skills`: a count with a noun whose plural ends in `s`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
