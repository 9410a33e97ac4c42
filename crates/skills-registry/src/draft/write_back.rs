//! Tells when a model writes back what it was shown of a skill, and not what is stored.
//!
//! A body that was recalled or called has its placeholders filled in and some tags escaped, and a
//! long one comes in pages.

use std::collections::{BTreeSet, HashSet};

use skills_core::{Skill, text};

use crate::error::{Result, refuse};

/// Enough arguments to fill any numbered or named placeholder.
const ARGUMENTS: &str = "a b c d e f g h i j";
/// Less text than this is no page, and an ending that short may be dropped on purpose.
const MIN_PAGE_BYTES: usize = 3000;
/// A shorter line, such as a code fence, recurs by chance.
const MIN_TELLING_BYTES: usize = 20;

/// Refuses a new `body` for `old` in which a placeholder has given way to its value.
///
/// `old` must have its path, if it has one. An exact edit is the way to remove one on purpose.
pub(crate) fn check_body(old: &Skill, body: &str) -> Result<()> {
    check_tags(old.body(), body)?;
    check_is_whole(old.body(), body)?;
    let folder = old.folder().map(|folder| folder.to_string_lossy());
    let gains_folder = folder.is_some_and(|path| count(body, &path) > count(old.body(), &path));
    let old_lines = lines(old.body());
    let new_lines = lines(body);
    let kept = old_lines.intersection(&new_lines).count();
    let is_derived = kept > 0 && 2 * kept >= old_lines.len();

    for placeholder in placeholders(old) {
        let left = count(body, placeholder);
        if left >= count(old.body(), placeholder) {
            continue;
        }
        let holders = old.body().lines().map(str::trim).filter(|line| line.contains(placeholder));
        for line in holders.filter(|line| !new_lines.contains(line)) {
            let mut added = new_lines.difference(&old_lines);
            let is_filled_in = added.any(|new| fills_in(new, line, placeholder));
            if is_filled_in || gains_folder || (is_derived && left == 0) {
                refuse!(
                    "Nothing was written: the text loses the placeholder {placeholder}, which was \
                     filled in when the skill was loaded. The stored line is {:?}. Load it with \
                     no arguments and keep its placeholders, or change it with an exact edit.",
                    text::shorten(line, 300)
                );
            }
        }
    }
    Ok(())
}

/// Refuses a text that follows the old one for a page or more, and then has nothing of its rest.
pub(super) fn check_is_whole(old: &str, new: &str) -> Result<()> {
    let new_lines = lines(new);
    let mut kept = 0;
    let mut lost_since = 0;
    for line in old.lines().map(str::trim).filter(|line| line.len() >= MIN_TELLING_BYTES) {
        if new_lines.contains(line) {
            kept += line.len();
            lost_since = 0;
        } else {
            lost_since += line.len();
        }
    }
    let is_shorter = new.len() + MIN_PAGE_BYTES <= old.len();
    if is_shorter && kept >= MIN_PAGE_BYTES && lost_since >= MIN_PAGE_BYTES {
        refuse!(
            "Nothing was written: the text lacks the whole end of the stored one, as if only its \
             first page had been read. Send all of it, or change it with an exact edit."
        );
    }
    Ok(())
}

/// Refuses a text that has `&lt;name` where the old one has `<name`.
pub(super) fn check_tags(old: &str, new: &str) -> Result<()> {
    let tags: BTreeSet<_> = new.split("&lt;").skip(1).map(tag_name).collect();
    for tag in tags.into_iter().filter(|tag| !tag.is_empty()) {
        let plain = format!("<{tag}");
        let escaped = format!("&lt;{tag}");
        if count(new, &escaped) > count(old, &escaped) && count(new, &plain) < count(old, &plain) {
            refuse!(
                "Nothing was written: the text has {escaped} where the stored one has {plain}. \
                 It was escaped only for showing, so write {plain}."
            );
        }
    }
    Ok(())
}

fn tag_name(after_bracket: &str) -> &str {
    let end = after_bracket.find(|c: char| !is_word(c) && c != '/');
    &after_bracket[..end.unwrap_or(after_bracket.len())]
}

/// The words of the body that loading replaces, here or in a host.
fn placeholders(skill: &Skill) -> BTreeSet<&str> {
    let body = skill.body();
    let filled = skill.instructions(Some(ARGUMENTS));
    let mut found: BTreeSet<_> =
        body.match_indices(['$', '{']).filter_map(|(at, _)| variable(&body[at..])).collect();
    found.retain(|word| word.starts_with("${CLAUDE_") || count(&filled, word) < count(body, word));
    found
}

/// The `$word`, `${word}` or `{word}` that a text starts with.
fn variable(text: &str) -> Option<&str> {
    let opening = ["${", "{", "$"].into_iter().find(|opening| text.starts_with(opening))?;
    let name = &text[opening.len()..];
    let length = name.find(|c| !is_word(c)).unwrap_or(name.len());
    match opening {
        _ if length == 0 => None,
        "$" => Some(&text[..=length]),
        _ => name[length..].starts_with('}').then(|| &text[..=opening.len() + length]),
    }
}

/// Whether `new` has most of the other words of `old`, but not its placeholder.
fn fills_in(new: &str, old: &str, placeholder: &str) -> bool {
    let rest = old.replace(placeholder, " ");
    let others = words(&rest);
    let shared = others.intersection(&words(new)).count();
    !new.contains(placeholder) && 3 * shared > 2 * others.len()
}

fn words(text: &str) -> HashSet<&str> {
    text.split(|c| !is_word(c)).filter(|word| !word.is_empty()).collect()
}

fn lines(text: &str) -> HashSet<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn count(text: &str, part: &str) -> usize {
    text.matches(part).count()
}
