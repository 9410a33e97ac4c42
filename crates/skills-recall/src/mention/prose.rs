//! Finds the skills that a message names in words, as in "use the code review skill".

use std::ops::Range;

use skills_core::{Catalog, Entry};

use super::{MAX_NAMES, Mention, intent::Form};

/// The most words that a name is spelled in.
const MAX_WORDS: usize = 4;
const WORD: &str = "skill";

/// Such a request is made of the model, so a skill that only a person may call is never found.
pub(super) fn mentions<'c>(
    catalog: &'c Catalog,
    text: &str,
    is_quoted: impl Fn(usize) -> bool,
) -> Vec<Mention<'c>> {
    let mut found = Vec::new();
    for word in places_of_word(text).take(MAX_NAMES) {
        let named = name_before(catalog, text, &word).or_else(|| name_after(catalog, text, &word));
        if let Some((place, entry)) = named
            && entry.is_visible()
            && !is_quoted(word.start)
        {
            found.push(Mention { place, form: Form::Prose, entry });
        }
    }
    found
}

/// Where "skill" stands as a word of its own.
fn places_of_word(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_the_word = |place: &Range<usize>| {
        text.get(place.clone()).is_some_and(|word| word.eq_ignore_ascii_case(WORD))
            && !text[place.end..].starts_with(is_in_name)
    };
    let starts = text.match_indices(' ').map(|(space, _)| space + 1);
    starts.map(|start| start..start + WORD.len()).filter(is_the_word)
}

/// The longest name that ends before the word: "the systematic debugging skill".
fn name_before<'c>(
    catalog: &'c Catalog,
    text: &str,
    word: &Range<usize>,
) -> Option<(Range<usize>, &'c Entry)> {
    let before = &text[..word.start - 1];
    let spaces = before.rmatch_indices([' ', '\n']).map(|(space, _)| space + 1);
    let starts: Vec<usize> = spaces.chain([0]).take(MAX_WORDS).collect();
    for start in starts.into_iter().rev() {
        if let Some(entry) = spelled(catalog, &before[start..]) {
            return Some((start..word.end, entry));
        }
    }
    None
}

/// The name that follows the word: "load skill deploy".
fn name_after<'c>(
    catalog: &'c Catalog,
    text: &str,
    word: &Range<usize>,
) -> Option<(Range<usize>, &'c Entry)> {
    let rest = text[word.end..].trim_start_matches([' ', ':']);
    let rest = rest.strip_prefix("called ").or(rest.strip_prefix("named ")).unwrap_or(rest);
    let name = rest.split_whitespace().next()?.trim_end_matches(['.', ',', ';', ':', '!', '?']);
    let end = text.len() - rest.len() + name.len();
    // A name on the next line does not start where `rest` does.
    let entry = spelled(catalog, name).filter(|_| rest.starts_with(name))?;
    Some((word.start..end, entry))
}

fn spelled<'c>(catalog: &'c Catalog, words: &str) -> Option<&'c Entry> {
    let words = words.trim_matches(['`', '*', '"', '\'', '“', '”']);
    catalog.get(words).or_else(|| catalog.get(&words.to_lowercase().replace(' ', "-")))
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '/')
}
