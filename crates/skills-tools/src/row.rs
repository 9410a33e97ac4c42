//! One skill as a line of a tool's answer.

use skills_core::{
    Entry,
    text::{defuse, one_line, shorten},
};

const DESCRIPTION_CHARS: usize = 300;

/// `- name (remarks): description`, with what is missing added to the remarks.
pub(crate) fn row(entry: &Entry, mut remarks: Vec<String>) -> String {
    remarks.extend(entry.availability.missing().map(|needs| format!("unavailable: needs {needs}")));
    let remarks =
        if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join("; ")) };
    let description = shorten(entry.description(), DESCRIPTION_CHARS);
    defuse(&one_line(&format!("- {}{remarks}: {description}", entry.label()))).into_owned()
}

/// How many of the lower-case `words` the skill's name or description contains.
pub(crate) fn words_found(entry: &Entry, words: &[String]) -> usize {
    let text = format!("{} {}", entry.qualified_name(), entry.description()).to_lowercase();
    words.iter().filter(|word| text.contains(word.as_str())).count()
}

/// The first words of a query, which are enough to filter by.
pub(crate) fn words(query: &str) -> Vec<String> {
    query.split_whitespace().take(32).map(str::to_lowercase).collect()
}
