//! Fills in the placeholders that skill bodies use, by Claude Code's rules.

mod words;

use crate::{Meta, format::MAX_FILE_BYTES};

const FOLDER: [&str; 3] = ["{baseDir}", "${CLAUDE_SKILL_DIR}", "${baseDir}"];
const PLUGIN_ROOT: &str = "${CLAUDE_PLUGIN_ROOT}";
const ARGUMENTS: &str = "ARGUMENTS";
/// Many placeholders times long arguments could fill the memory. Past this size they stay.
const MAX_FILLED_BYTES: usize = 2 * MAX_FILE_BYTES;
const MAX_PATH_BYTES: usize = 256;

/// Works in one pass, so a placeholder inside the arguments or the folder's name stays text.
pub(crate) fn expand(
    body: &str,
    meta: &Meta,
    folder: &str,
    plugin_root: Option<&str>,
    arguments: Option<&str>,
) -> String {
    let arguments = arguments.map(|text| Arguments::new(text, meta));
    let mut expanded = String::with_capacity(body.len());
    let mut is_placed = false;
    let mut rest = body;
    while let Some(at) = rest.find(['{', '$', '\\']) {
        expanded.push_str(&rest[..at]);
        rest = &rest[at..];
        let found = folder_at(rest, folder)
            .or_else(|| plugin_root_at(rest, plugin_root?))
            .or_else(|| arguments.as_ref()?.at(rest));
        match found {
            Some(found) if expanded.len() + found.value.len() <= MAX_FILLED_BYTES => {
                expanded.push_str(found.value);
                is_placed |= found.is_argument;
                rest = found.after;
            }
            _ => {
                expanded.push_str(&rest[..1]);
                rest = &rest[1..];
            }
        }
    }
    expanded.push_str(rest);
    if let Some(arguments) = arguments
        && !is_placed
        && !arguments.whole.is_empty()
    {
        expanded.push_str("\n\nARGUMENTS: ");
        expanded.push_str(arguments.whole);
    }
    expanded
}

/// Each placeholder for the folder or a plugin's root, with the path that follows it.
pub(crate) fn folder_paths(body: &str, is_in_plugin: bool) -> impl Iterator<Item = &str> {
    let is_end = |c: char| c.is_whitespace() || "\"'`()[]<>|;,:#*".contains(c);
    body.match_indices(['{', '$']).filter_map(move |(at, _)| {
        // `${baseDir}` has been found at its dollar sign.
        if body[..at].ends_with('$') && body[at..].starts_with('{') {
            return None;
        }
        let after_root = body[at..].strip_prefix(PLUGIN_ROOT).filter(|_| is_in_plugin);
        let after = without_folder(&body[at..]).or(after_root)?;
        let near = &after[..after.floor_char_boundary(MAX_PATH_BYTES)];
        let path = near.split(is_end).next()?.trim_end_matches('.');
        let end = body.len() - after.len() + path.len();
        Some(&body[at..end])
    })
}

/// What follows the placeholder for the folder, if `text` starts with one.
pub(crate) fn without_folder(text: &str) -> Option<&str> {
    FOLDER.iter().find_map(|placeholder| text.strip_prefix(placeholder))
}

/// What to write in place of the start of a text, and where to read on.
struct Replacement<'a> {
    value: &'a str,
    after: &'a str,
    is_argument: bool,
}

impl<'a> Replacement<'a> {
    fn text(value: &'a str, after: &'a str) -> Self {
        Self { value, after, is_argument: false }
    }

    fn argument(value: &'a str, after: &'a str) -> Self {
        Self { value, after, is_argument: true }
    }
}

fn folder_at<'a>(text: &'a str, folder: &'a str) -> Option<Replacement<'a>> {
    Some(Replacement::text(folder, without_folder(text)?))
}

fn plugin_root_at<'a>(text: &'a str, root: &'a str) -> Option<Replacement<'a>> {
    Some(Replacement::text(root, text.strip_prefix(PLUGIN_ROOT)?))
}

/// What a caller gave, and what the skill calls it.
struct Arguments<'a> {
    whole: &'a str,
    words: Vec<String>,
    meta: &'a Meta,
}

impl<'a> Arguments<'a> {
    fn new(text: &'a str, meta: &'a Meta) -> Self {
        Self { whole: text.trim(), words: words::split(text), meta }
    }

    fn at(&'a self, text: &'a str) -> Option<Replacement<'a>> {
        if let Some(escaped) = text.strip_prefix('\\') {
            return self.escape(escaped);
        }
        let name = text.strip_prefix('$')?;
        if let Some(after) = name.strip_prefix(ARGUMENTS).filter(|after| ends_name(after)) {
            return self.whole_or_indexed(after);
        }
        self.named(name).or_else(|| self.numbered(name))
    }

    /// `text` follows a backslash.
    fn escape(&self, text: &'a str) -> Option<Replacement<'a>> {
        // A backslash that is itself escaped hides nothing.
        if let Some(after) = text.strip_prefix('\\') {
            return Some(Replacement::text("\\\\", after));
        }
        let name = text.strip_prefix('$')?;
        let is_placeholder = name.starts_with(|c: char| c.is_ascii_digit())
            || name.starts_with(ARGUMENTS)
            || self.declared(name).is_some();
        is_placeholder.then(|| Replacement::text("$", name))
    }

    /// `text` follows `$ARGUMENTS`.
    fn whole_or_indexed(&'a self, text: &'a str) -> Option<Replacement<'a>> {
        if let Some((digits, after)) = text.strip_prefix('[').and_then(leading_digits)
            && let Some(after) = after.strip_prefix(']')
        {
            return Some(Replacement::argument(self.word(digits)?, after));
        }
        Some(Replacement::argument(self.whole, text))
    }

    fn named(&'a self, text: &'a str) -> Option<Replacement<'a>> {
        let (position, after) = self.declared(text)?;
        let word = self.words.get(position).map_or("", String::as_str);
        Some(Replacement::argument(word, after))
    }

    /// In a skill that declares no arguments, `$1` belongs to a shell script or is a price.
    fn numbered(&'a self, text: &'a str) -> Option<Replacement<'a>> {
        let (digits, after) = leading_digits(text)?;
        let is_amount = after.strip_prefix(['.', ',']).and_then(leading_digits).is_some();
        if !self.meta.declares_arguments || is_amount || !ends_name(after) {
            return None;
        }
        Some(Replacement::argument(self.word(digits)?, after))
    }

    /// The position of the longest declared name that `text` starts with, and the text after it.
    fn declared<'t>(&self, text: &'t str) -> Option<(usize, &'t str)> {
        let matches = self.meta.arguments.iter().enumerate().filter_map(|(position, name)| {
            // A name such as `2` would hide the numbered placeholder.
            let is_name = name.contains(|c: char| !c.is_ascii_digit());
            let after = text.strip_prefix(name.as_str())?;
            (is_name && ends_name(after)).then_some((position, after))
        });
        matches.min_by_key(|(_, after)| after.len())
    }

    fn word(&self, digits: &str) -> Option<&str> {
        self.words.get(digits.parse::<usize>().ok()?).map(String::as_str)
    }
}

fn ends_name(after: &str) -> bool {
    !after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
}

/// The digits that `text` starts with, if it does, and the rest.
fn leading_digits(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len());
    (end > 0).then(|| text.split_at(end))
}
