//! Wraps other people's text in tags that it cannot close.

use skills_core::{
    Entry,
    text::{defuse, defuse_markdown, escape_xml, one_line, printable, tokens},
};

/// The sections that a skill's body can stand in.
const AROUND_BODIES: [&str; 4] = ["skill", "constraint", "recalled_skills", "always_on_skills"];
/// Without it, a model would copy the escape into the files that it writes.
const ON_ESCAPES: &str = "\n(Above, `&lt;` before a tag's name stands for `<`.)";

/// Markdown with nothing in it that could end the `enclosing` sections, or hide from someone who
/// reads it.
pub(crate) fn inert(text: &str, enclosing: &[&str]) -> String {
    let text = printable(text);
    let safe = defuse_markdown(&text, enclosing);
    if safe == text { safe } else { safe + ON_ESCAPES }
}

/// Like [`inert`], on one line, so that it cannot forge a second entry either.
pub(crate) fn inert_line(text: &str) -> String {
    defuse(&one_line(text)).into_owned()
}

/// `inside` must be inert already, and end its last line.
pub(crate) fn wrap(tag: &str, inside: &str) -> String {
    format!("<{tag}>\n{inside}</{tag}>\n")
}

/// A skill's whole body. An anti-pattern is marked as a constraint.
pub(crate) fn body(entry: &Entry, arguments: Option<&str>) -> String {
    let tag = if entry.is_anti_pattern() { "constraint" } else { "skill" };
    let attribute =
        |name: &str, value: &str| format!(" {name}=\"{}\"", escape_xml(&one_line(value)));
    let name = attribute("name", &entry.label());
    let folder = entry.folder().map(|folder| attribute("folder", &folder.to_string_lossy()));
    let body = inert(&entry.instructions(arguments), &AROUND_BODIES);
    format!("<{tag}{name}{}>\n{body}\n</{tag}>\n", folder.unwrap_or_default())
}

/// Tokens that are still to be spent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Room(pub(crate) usize);

impl Room {
    /// Spends what `text` costs, if there is that much left.
    pub(crate) fn take(&mut self, text: &str) -> bool {
        self.take_tokens(tokens(text))
    }

    pub(crate) fn take_tokens(&mut self, cost: usize) -> bool {
        self.0.checked_sub(cost).map(|left| self.0 = left).is_some()
    }
}
