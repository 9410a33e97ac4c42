//! Lints on descriptions, which are all that a model sees when it chooses a skill.

use std::collections::{BTreeSet, HashMap};

use skills_core::{Entry, Problem, format};
use unicode_segmentation::UnicodeSegmentation;

use super::{on_key, place};

const HELP: &str = "say when to use it, in the words of someone who needs it: \"Use when …\"";
/// Words that could stand in any skill's description.
const FILLER: &str = "a an and any are as assist assistant assists be can description do does for \
    general goes help helper helpful helps here i in is it my need needed needs of on or skill \
    skills some stuff task tasks that the things this to tool use used useful user various when \
    with you";
const PLACEHOLDERS: [&str; 3] = ["TODO", "TBD", "FIXME"];

pub(super) fn weak(entry: &Entry, text: &str) -> Option<Problem> {
    let description = entry.description();
    let problem = if description.is_empty() {
        Problem::error("missing-description", "the skill has no description", HELP)
    } else if entry.meta().description_inferred {
        let message = "the skill has no description, so a line of its body stands in";
        Problem::warning("missing-description", message, HELP)
    } else if is_placeholder(description) {
        Problem::warning("vague-description", "the description is a placeholder", HELP)
    } else if words(description).difference(&words(entry.name())).count() < 2 {
        Problem::warning("vague-description", "the description says little beyond the name", HELP)
    } else {
        return None;
    };
    Some(on_key(problem, text, &["description"]))
}

/// Descriptions with the same words, in any order, case or punctuation.
pub(super) fn repeated(entries: &[&Entry]) -> Vec<Problem> {
    let mut first_with = HashMap::new();
    let mut problems = Vec::new();
    for &entry in entries.iter().filter(|entry| !entry.meta().description_inferred) {
        let words = words(entry.description());
        if words.is_empty() {
            continue;
        }
        let first = *first_with.entry(words).or_insert(entry);
        if first.name() != entry.name() {
            let message = format!("the description does not tell it from `{}`", first.label());
            let help = "say when to use this one and not the other, or merge them";
            let problem = Problem::warning("duplicate-description", message, help).at(place(entry));
            let bytes = entry.source().unwrap_or_default();
            problems.push(on_key(problem, &format::decode(&bytes).0, &["description"]));
        }
    }
    problems
}

fn is_placeholder(description: &str) -> bool {
    let start = description.trim_start_matches(['[', '<', '(']);
    let mut rests = PLACEHOLDERS.iter().filter_map(|mark| start.strip_prefix(mark));
    // "TODO: describe" is one, and "TODO lists for teams" is not.
    rests.any(|rest| !rest.starts_with(|c: char| c == ' ' || c.is_alphanumeric()))
        || start.starts_with("Lorem ipsum")
}

/// The telling words. `+` and `#` count, since C, C++ and C# differ.
fn words(text: &str) -> BTreeSet<String> {
    let text = text.to_lowercase().replace(['_', '.'], " ");
    let is_word = |word: &&str| word.contains(|c: char| c.is_alphanumeric() || "+#".contains(c));
    let is_telling = |word: &&str| !FILLER.split(' ').any(|filler| filler == *word);
    text.split_word_bounds().filter(is_word).filter(is_telling).map(str::to_owned).collect()
}
